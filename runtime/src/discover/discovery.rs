//! Chooses what a wrapped program is learned from, and keeps the result current.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use super::cache::{Cache, Hit, Stamp, likely_imports, starting_files};
use super::walk::HelpSource;
use super::{enrichment, readers};
use crate::Error;
use crate::config::{SourceChoice, WrapOptions};
use crate::enrich::in_parallel;
use crate::model::{Command, Note, Program};
use crate::process::{Launcher, Probe, Prober, probes_stopped, why_unconfined};
use crate::secrets::without_withheld_defaults;
use crate::spec::{Profile, help_text};
use crate::text::clean;
use crate::tools::{Learned, Source, outgrows_listing, path_prefix};

/// How long the first listing and calls have the machine to themselves.
const RECHECK_DELAY: Duration = Duration::from_secs(1);

/// How long a listing from a cached outline has the machine to itself, before the probes begin.
const OUTLINE_HEAD_START: Duration = Duration::from_millis(50);

/// How old an entry may be for a process that will not live to check it.
const UNCHECKED_AGE: Duration = Duration::from_secs(60);

/// The model of another program: from the cache, else from its parser objects, else from its help
/// and whatever fills the gaps in that.
#[derive(Debug)]
pub struct Discovery {
    key: CacheKey,
    refresh: bool,
    one_use: bool,
}

/// All that shapes a model, apart from the contents of files. It is the cache's key.
#[derive(Debug, Hash)]
pub(crate) struct CacheKey {
    pub(crate) launcher: Launcher,
    pub(super) name: String,
    pub(super) fixed_args: Vec<String>,
    pub(crate) excluded: Vec<Vec<String>>,
    help_only: bool,
    trust_help: bool,
    no_profile: bool,
    /// The files of the folder in which it is asked, where the owner named any.
    probe_files: Vec<(String, String)>,
    /// The files that are known to matter before anything has run.
    files: Vec<PathBuf>,
}

impl Discovery {
    /// Runs nothing yet. `excluded` holds the paths of commands that must never be probed.
    pub fn new(
        launcher: &Launcher,
        name: impl Into<String>,
        fixed_args: Vec<String>,
        options: &WrapOptions,
        mut excluded: Vec<Vec<String>>,
    ) -> Self {
        excluded.sort();
        let key = CacheKey {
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
        Self { key, refresh: options.refresh, one_use: false }
    }

    /// For a process that exits after using the model once. Nothing is checked in the background,
    /// so only a model that was just learned in this working directory is taken from the cache.
    #[must_use]
    pub fn for_one_use(self) -> Self {
        Self { one_use: true, ..self }
    }

    /// Asks for help in a scratch folder that holds these files, if there are any.
    pub(crate) fn with_probe_files(mut self, files: Vec<(String, String)>) -> Self {
        self.key.probe_files = files;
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
    ) -> Result<(Arc<Program>, bool), Error> {
        let started = SystemTime::now();
        let profile = self.key.profile(&prober);
        let prober = Arc::new(prober.in_folder(self.key.probe_files(profile.as_ref())));
        let (mut program, mut files) = self.key.learn(&prober, partial)?;
        profile.iter().for_each(|profile| profile.apply(&mut program));
        if let Some(why) = prober.unconfined() {
            program.notes.insert(0, Note { path: Vec::new(), message: unconfined_notice(why) });
            program.unconfined = Some(why.to_owned());
        }
        let sound = prober.failures() == 0 && !program.root.unexplored;
        files.extend_from_slice(&self.key.files);
        if let Some(cache) = cache.filter(|_| sound)
            && let Some(stamp) = Stamp::of_settled(files, started)
        {
            // Without a cache the next start is slower, and that is all.
            let _ = cache.store(&program, &stamp);
        }
        Ok((Arc::new(program), sound))
    }

    /// Learns a program that is not in the cache. A large one takes long, and a brief session may
    /// end first, so the outline that settles its listing is kept in the meantime.
    fn learn_first(
        &self,
        cache: Option<&Cache>,
        partial: &mut dyn FnMut(&Program),
    ) -> Result<(Arc<Program>, bool), Error> {
        let (prober, started) = (self.key.prober(), SystemTime::now());
        let outlines = Cache::open(&(&self.key, "outline", prober.unconfined()));
        let mut awaited = outlines.as_ref().filter(|_| !self.one_use);
        if let Some(outline) = awaited.filter(|_| !self.refresh).and_then(Cache::load) {
            partial(&outline.program);
            thread::sleep(OUTLINE_HEAD_START);
        }
        let learned = self.learn_afresh(prober, cache, &mut |so_far| {
            if let Some(outlines) = awaited.take_if(|_| outgrows_listing(&so_far.root))
                && let Some(stamp) = Stamp::of_settled(self.key.files.clone(), started)
            {
                let _ = outlines.store(so_far, &stamp);
            }
            partial(so_far);
        })?;
        if learned.1 {
            outlines.iter().for_each(Cache::forget);
        }
        Ok(learned)
    }

    /// The model as it is now, for what no file's identity shows: shims, plugins, the environment.
    fn recheck(&self, cache: Option<&Cache>) -> Option<Arc<Program>> {
        thread::sleep(RECHECK_DELAY);
        let outcome = self.learn_afresh(self.key.prober().low_priority(), cache, &mut |_| {});
        let confirmed = outcome.ok().and_then(|(program, sound)| sound.then_some(program));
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
        let usual = load(&Cache::open(&self.key));
        // What is learned without a sandbox is poorer, and must not be served where there is one.
        let is_unconfined = LazyCell::new(|| !self.key.trust_help && why_unconfined().is_some());
        let cache = LazyCell::new(|| {
            if *is_unconfined {
                Cache::open(&(&self.key, "unconfined"))
            } else {
                Cache::open(&self.key)
            }
        });
        let hit = usual.or_else(|| is_unconfined.then(|| load(&cache)).flatten());
        let (served, confirmed) = match hit.filter(|hit| self.may_serve(hit)) {
            Some(hit) => (Arc::new(hit.program), false),
            None => {
                self.learn_first(cache.as_ref(), &mut |so_far| publish(Learned::Partial(so_far)))?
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

    fn help(&self, program: &Program, path: &[String]) -> Result<String, String> {
        let profile = program.profile.as_deref().and_then(Profile::for_name);
        let prober = self.key.prober().in_folder(self.key.probe_files(profile.as_ref()));
        let source = self.key.help_below(&Arc::new(prober), &[]);
        match program.root.find(path).filter(|command| command.is_exact()) {
            Some(command) => {
                let help = source.with_all_defaults().help(program, path)?;
                let line = [path_prefix(&self.key.name, program), path.to_vec()].concat().join(" ");
                Ok(without_withheld_defaults(&help, command)
                    .unwrap_or_else(|| help_text(&line, command)))
            }
            None => source.help(program, path),
        }
    }

    fn confines_help(&self) -> bool {
        self.key.prober().is_sandboxed()
    }
}

impl CacheKey {
    /// The profile whose name and mark both match.
    fn profile(&self, prober: &Prober) -> Option<Profile> {
        let profile = Profile::for_name(&self.name).filter(|_| !self.no_profile)?;
        let answer = prober.run(&Probe::new(&profile.ask)).ok()?;
        profile.matches(&clean(&[answer.stdout, answer.stderr].concat())).then_some(profile)
    }

    fn probe_files(&self, profile: Option<&Profile>) -> Vec<(String, String)> {
        match profile {
            Some(profile) if self.probe_files.is_empty() => profile.probe_files(),
            _ => self.probe_files.clone(),
        }
    }

    fn prober(&self) -> Prober {
        Prober::new(&self.launcher, self.trust_help)
    }

    /// The model, and the further files that it came from.
    fn learn(
        &self,
        prober: &Arc<Prober>,
        partial: &mut dyn FnMut(&Program),
    ) -> Result<(Program, Vec<PathBuf>), Error> {
        let imports = || likely_imports(&self.launcher, &self.fixed_args);
        if self.help_only {
            return Ok((self.walk_help(prober, &[], partial)?, imports()));
        }
        let failure = match readers::learn(
            prober,
            &self.launcher,
            &self.name,
            &self.fixed_args,
            &self.excluded,
        ) {
            Ok(Some(mut model)) => {
                self.explore_the_rest(prober, &mut model.program);
                return Ok((model.program, model.files));
            }
            Ok(None) => None,
            Err(why) => Some(why),
        };
        let mut program = self.walk_help(prober, &[], partial)?;
        if let Some(why) = failure {
            let message = format!("learned from help, because its parser could not be read: {why}");
            program.notes.insert(0, Note { path: Vec::new(), message });
        }
        enrichment::fill(&mut program, self, prober);
        Ok((program, imports()))
    }

    fn help_below(&self, prober: &Arc<Prober>, path: &[String]) -> HelpSource {
        let excluded = self.excluded.iter().filter_map(|excluded| excluded.strip_prefix(path));
        let excluded = excluded.map(<[String]>::to_vec).collect();
        HelpSource::new(Arc::clone(prober), &self.name, [&self.fixed_args, path].concat(), excluded)
    }

    fn walk_help(
        &self,
        prober: &Arc<Prober>,
        path: &[String],
        partial: &mut dyn FnMut(&Program),
    ) -> Result<Program, Error> {
        let mut whole = Arc::default();
        self.help_below(prober, path).learn(&mut |learned| match learned {
            Learned::Partial(so_far) => partial(so_far),
            Learned::Complete(program) => whole = program,
        })?;
        Ok(Arc::unwrap_or_clone(whole))
    }

    /// Asks for the help of the commands whose parser objects could not be read.
    fn explore_the_rest(&self, prober: &Arc<Prober>, program: &mut Program) {
        let mut paths = Vec::new();
        program.root.visit_mut(&mut |path, command| {
            if command.unexplored && !command.hidden {
                paths.push(path.to_vec());
            }
        });
        paths.retain(|path| !self.touches_exclusion(&program.root, path));
        let walks = in_parallel(&paths, |path| self.walk_help(prober, path, &mut |_| {}));
        for (path, walk) in paths.iter().zip(walks) {
            let reached = |walk: &Program| {
                !walk.root.unexplored && walk.fixed_path_len == self.fixed_args.len() + path.len()
            };
            if let Some(walk) = walk.ok().filter(reached)
                && let Some(command) = program.root.find_mut(path)
            {
                let Command { name, aliases, .. } = std::mem::take(command);
                *command = Command { name, aliases, ..walk.root };
                let below = |note: Note| Note { path: [&path[..], &note.path].concat(), ..note };
                program.notes.extend(walk.notes.into_iter().map(below));
            }
        }
    }

    /// Whether `path` is excluded, or lies above or below an exclusion, by any of its names.
    fn touches_exclusion(&self, root: &Command, path: &[String]) -> bool {
        self.excluded.iter().any(|excluded| {
            let mut words = excluded.iter().take(path.len()).enumerate();
            words.all(|(at, word)| root.find(&path[..=at]).is_some_and(|sub| sub.answers_to(word)))
        })
    }
}

/// What to tell the owner of a system on which probes cannot be confined.
pub(crate) fn unconfined_notice(why: &str) -> String {
    format!(
        "help is asked for without a sandbox, since {why}. Only requests that surely just print help \
         are made, so commands may lack parameters; --trust-help asks them all"
    )
}
