//! Serves a wrapped program's model from the cache, or learns it, and keeps it current.

use std::cell::LazyCell;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use super::cache::{Cache, Hit, Stamp, starting_files};
use super::learner::{Learner, Model};
use crate::Error;
use crate::config::{SourceChoice, WrapOptions};
use crate::help::help_text;
use crate::log::log;
use crate::model::{Command, Note, PathSet, Program};
use crate::policy::HelpPath;
use crate::process::{Launcher, Prober, probes_stopped, why_unconfined};
use crate::secrets::without_withheld_defaults;
use crate::source::{Learned, Source};
use crate::spec::Profile;

/// How long the first listing and calls have the machine to themselves.
const RECHECK_DELAY: Duration = Duration::from_secs(1);

/// How long a listing from a cached outline has the machine to itself, before the probes begin.
const OUTLINE_HEAD_START: Duration = Duration::from_millis(50);

/// How old an entry may be for a process that will not live to check it.
const UNCHECKED_AGE: Duration = Duration::from_secs(60);

/// The model of another program: from the cache, else from its parser objects, else from its help
/// and whatever fills the gaps in that.
#[derive(Debug)]
pub(crate) struct Discovery {
    learner: Learner,
    refresh: bool,
    one_use: bool,
    /// Whether a model that is still being learned already settles the listing.
    settles_listing: fn(&Command) -> bool,
}

/// A model that is ready to serve.
struct Ready {
    program: Arc<Program>,
    /// It was learned just now, and every probe was answered.
    is_sound: bool,
}

impl Discovery {
    /// Runs nothing yet. `excluded` holds the paths of commands that must never be probed.
    pub fn new(
        launcher: &Launcher,
        name: impl Into<String>,
        fixed_args: Vec<String>,
        options: &WrapOptions,
        excluded: PathSet,
        settles_listing: fn(&Command) -> bool,
    ) -> Self {
        let learner = Learner {
            files: starting_files(launcher, &fixed_args),
            launcher: launcher.clone(),
            name: name.into(),
            fixed_args,
            excluded,
            help_only: options.source == Some(SourceChoice::Help),
            trust_help: options.trust_help,
            no_profile: options.no_profile,
            probe_files: Vec::new(),
        };
        Self { learner, refresh: options.refresh, one_use: false, settles_listing }
    }

    /// For a process that exits after using the model once. Nothing is checked in the background,
    /// so only a model that was just learned in this working directory is taken from the cache.
    #[must_use]
    pub fn for_one_use(self) -> Self {
        Self { one_use: true, ..self }
    }

    /// Asks for help in a scratch folder that holds these files, if there are any.
    pub(crate) fn with_probe_files(mut self, files: Vec<(String, String)>) -> Self {
        self.learner.probe_files = files;
        self
    }

    fn may_serve(&self, hit: &Hit) -> bool {
        !self.one_use || hit.age_here.is_some_and(|age| age < UNCHECKED_AGE)
    }

    /// Learns the program and, if the result is sound, stores it.
    fn learn_afresh(
        &self,
        prober: Prober,
        cache: Option<&Cache>,
        partial: &mut dyn FnMut(&Program),
    ) -> Ready {
        let started = SystemTime::now();
        let profile = self.learner.profile(&prober);
        let prober = Arc::new(prober.in_folder(self.learner.probe_files(profile.as_ref())));
        let Model { mut program, mut files } = self.learner.learn(&prober, partial);
        profile.iter().for_each(|profile| profile.apply(&mut program));
        if let Some(why) = prober.unconfined() {
            program.notes.insert(0, Note { path: Vec::new(), message: unconfined_notice(why) });
            program.unconfined = Some(why.to_owned());
        }
        let is_sound = prober.failures() == 0 && !program.root.unexplored;
        files.extend_from_slice(&self.learner.files);
        if let Some(cache) = cache.filter(|_| is_sound)
            && let Some(stamp) = Stamp::of_settled(files, started)
        {
            // Without a cache the next start is slower, and that is all.
            let _ = cache.store(&program, &stamp);
        }
        Ready { program: Arc::new(program), is_sound }
    }

    /// Learns a program that is not in the cache. A large one takes long, and a brief session may
    /// end first, so the outline that settles its listing is kept in the meantime.
    fn learn_first(&self, cache: Option<&Cache>, partial: &mut dyn FnMut(&Program)) -> Ready {
        let (prober, started) = (self.learner.prober(), SystemTime::now());
        let outlines = Cache::open(&(&self.learner, "outline", prober.unconfined()));
        let mut awaited = outlines.as_ref().filter(|_| !self.one_use);
        if let Some(outline) = awaited.filter(|_| !self.refresh).and_then(Cache::load) {
            partial(&outline.program);
            thread::sleep(OUTLINE_HEAD_START);
        }
        let learned = self.learn_afresh(prober, cache, &mut |so_far| {
            if let Some(outlines) = awaited.take_if(|_| (self.settles_listing)(&so_far.root))
                && let Some(stamp) = Stamp::of_settled(self.learner.files.clone(), started)
            {
                let _ = outlines.store(so_far, &stamp);
            }
            partial(so_far);
        });
        if learned.is_sound {
            outlines.iter().for_each(Cache::forget);
        }
        learned
    }

    /// The model as it is now, for what no file's identity shows: shims, plugins, the environment.
    fn recheck(&self, cache: Option<&Cache>) -> Option<Arc<Program>> {
        thread::sleep(RECHECK_DELAY);
        log(|| "cache: learning again, to check the cached model".into());
        let fresh = self.learn_afresh(self.learner.prober().low_priority(), cache, &mut |_| {});
        let confirmed = fresh.is_sound.then_some(fresh.program);
        // An entry that can no longer be confirmed would otherwise be served for ever.
        if let Some(cache) = cache.filter(|_| confirmed.is_none() && !probes_stopped()) {
            cache.forget();
        }
        confirmed
    }
}

impl Source for Discovery {
    fn learn(&self, publish: &mut dyn FnMut(Learned<'_>)) -> Result<(), Error> {
        let load =
            |cache: &Option<Cache>| cache.as_ref().filter(|_| !self.refresh).and_then(Cache::load);
        let usual = load(&Cache::open(&self.learner));
        // What is learned without a sandbox is poorer, and must not be served where there is one.
        let is_unconfined =
            LazyCell::new(|| !self.learner.trust_help && why_unconfined().is_some());
        let cache = LazyCell::new(|| {
            if *is_unconfined {
                Cache::open(&(&self.learner, "unconfined"))
            } else {
                Cache::open(&self.learner)
            }
        });
        let hit = usual.or_else(|| is_unconfined.then(|| load(&cache)).flatten());
        let Ready { program: served, is_sound: confirmed } = match hit
            .filter(|hit| self.may_serve(hit))
        {
            Some(hit) => {
                log(|| "source: the cache, since none of the program's files has changed".into());
                Ready { program: Arc::new(hit.program), is_sound: false }
            }
            None => {
                self.learn_first(cache.as_ref(), &mut |so_far| publish(Learned::Partial(so_far)))
            }
        };
        publish(Learned::Complete(Arc::clone(&served)));
        if !confirmed
            && !self.one_use
            && (served.unconfined.is_some() || !*is_unconfined)
            && let Some(current) = self.recheck(cache.as_ref()).filter(|current| *current != served)
        {
            publish(Learned::Complete(current));
        }
        Ok(())
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        let profile = program.profile.as_deref().and_then(Profile::for_name);
        let prober = self.learner.prober().in_folder(self.learner.probe_files(profile.as_ref()));
        let source = self.learner.walk(&Arc::new(prober));
        match program.root.find(path).filter(|command| command.is_exact()) {
            Some(command) => {
                let help = source.with_all_defaults().help(program, path)?;
                let line = [program.prefix(&self.learner.name), path.to_vec()].concat().join(" ");
                Ok(without_withheld_defaults(&help, command)
                    .unwrap_or_else(|| help_text(&line, command)))
            }
            None => source.help(program, path),
        }
    }

    fn confines_help(&self) -> bool {
        self.learner.prober().is_sandboxed()
    }
}

/// What to tell the owner of a system on which probes cannot be confined.
pub(crate) fn unconfined_notice(why: &str) -> String {
    format!(
        "help is asked for without a sandbox, since {why}. Only requests that surely just print help \
         are made, so commands may lack parameters; --trust-help asks them all"
    )
}
