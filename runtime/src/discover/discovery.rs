//! Serves a wrapped program's model from the cache, or learns it, and tells when it is out of date.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{env, mem, thread};

use super::answers::Answers;
use super::cache::{
    Cache, Stamp, StoredModel, digest, likely_imports, outline_of, starting_files, wrapped_programs,
};
use super::finishing::{complete, note_missing_path};
use super::help_page::help_page;
use super::knowledge::{Knowledge, PartsFrom};
use super::learner::{Extent, HelpSource, Learner};
use super::observations::Observation;
use super::parts::PartSource;
use super::timeout::ProbeTimeout;
use super::walk::is_bound_to_folder;
use crate::Error;
use crate::config::{SourceChoice, WrapOptions};
use crate::log::log;
use crate::model::{PathSet, Program};
use crate::policy::HelpPath;
use crate::process::{Launcher, probes_stopped, why_unconfined};
use crate::source::{Check, Demand, Focus, Foreknown, Learned, Source};
use crate::spec::Profile;

/// How long a listing from a kept outline has the machine to itself.
const OUTLINE_HEAD_START: Duration = Duration::from_millis(20);

/// The model of another program: from the cache, else from its parser objects, else from its help
/// and whatever fills the gaps in that.
pub(crate) struct Discovery {
    learner: Learner,
    refresh: bool,
    /// Of the latest call to [`Source::learn`].
    knowledge: Mutex<Arc<Knowledge>>,
}

impl Discovery {
    /// Runs nothing yet. `excluded` holds the paths of commands that must never be probed.
    pub fn new(
        launcher: &Launcher,
        name: impl Into<String>,
        fixed_args: Vec<String>,
        options: &WrapOptions,
        excluded: PathSet,
    ) -> Self {
        let learner = Learner {
            build: digest(&Stamp::of(env::current_exe().into_iter().collect())),
            files: [starting_files(launcher, &fixed_args), wrapped_programs(launcher)].concat(),
            folder: (!launcher.is_remote() && is_bound_to_folder(launcher, &fixed_args))
                .then(|| env::current_dir().unwrap_or_default()),
            launcher: launcher.clone(),
            name: name.into(),
            fixed_args,
            excluded,
            help_only: options.source == Some(SourceChoice::Help),
            trust_help: options.trust_help,
            no_profile: options.no_profile,
            probe_files: Vec::new(),
        };
        Self { learner, refresh: options.refresh, knowledge: Mutex::default() }
    }

    /// Asks for help in a scratch folder that holds these files, if there are any.
    pub(crate) fn with_probe_files(mut self, files: Vec<(String, String)>) -> Self {
        self.learner.probe_files = files;
        self
    }

    /// Whether the folder that the program starts in may decide what runs.
    pub(super) fn depends_on_folder(&self) -> bool {
        self.learner.folder.is_some()
    }

    /// One that learns the same program as it is in `folder`.
    pub(super) fn in_folder(&self, folder: PathBuf) -> Self {
        let mut learner = self.learner.clone();
        (learner.launcher.directory, learner.folder) = (Some(folder.clone()), Some(folder));
        Self { learner, refresh: self.refresh, knowledge: Mutex::default() }
    }

    /// Makes the work that is still under way run out, and keeps it from the cache.
    pub(super) fn abandon(&self) {
        self.replace_knowledge(Arc::default());
    }

    /// Returns the earlier one, which is abandoned.
    fn replace_knowledge(&self, next: Arc<Knowledge>) -> Arc<Knowledge> {
        let earlier =
            mem::replace(&mut *self.knowledge.lock().unwrap_or_else(PoisonError::into_inner), next);
        earlier.abandon();
        earlier
    }

    fn knowledge(&self) -> Arc<Knowledge> {
        Arc::clone(&self.knowledge.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Learns the program and, if the result is sound, stores it.
    fn learn_afresh(
        &self,
        [knowledge, earlier]: [&Arc<Knowledge>; 2],
        cache: Option<&Cache>,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Program {
        let (learner, started, asked) = (&self.learner, SystemTime::now(), Some(Instant::now()));
        let with_own = |files| [files, learner.files.clone()].concat();
        let likely =
            with_own(likely_imports(&learner.launcher, Some(&learner.name), &learner.fixed_args));
        knowledge.watch(Stamp::of(learner.files.clone()));
        // A brief server may never finish the walk, so what settled its listing is kept meanwhile.
        let outline = cache.and_then(|cache| cache.outlines().load(&mut |_| {})?.model.parse(None));
        let mut is_listed = false;
        if let Some(outline) = outline {
            publish(Learned::Outline(&outline, &mut is_listed));
        }
        if is_listed {
            thread::sleep(OUTLINE_HEAD_START);
        }
        let settled = Stamp::of_settled(likely.clone(), started);
        let journal =
            cache.zip(settled.as_ref()).and_then(|(cache, stamp)| cache.journal(stamp).ok());
        knowledge.set_stored(cache.cloned().zip(settled));
        let answers = Arc::new(Answers::new(journal));
        let first = learner.printer(None, Arc::clone(&answers));
        let profile = learner.profile(&first);
        if let Some(profile) = &profile {
            knowledge.profile.get_or_init(|| profile.name.to_owned());
        }
        let prober = Arc::new(learner.prober(profile.as_ref()));
        let foreknown = profile.as_ref().map(Profile::foreknown).unwrap_or_default();
        let mut show = |learned: Option<&Program>| {
            publish(learned.map_or_else(|| Learned::OnDemand(foreknown.clone()), Learned::Partial))
        };
        let whole = Extent::Whole(demand);
        let (mut program, files, is_answered) =
            match learner.read_parser(&prober, profile.as_ref(), &knowledge.observations) {
                Ok(model) => {
                    for (path, subject, digest) in model.subjects() {
                        let (timeout, digest) = (ProbeTimeout::Long, Some(digest));
                        let circumstances = Default::default();
                        let observed =
                            Observation { subject, timeout, digest, circumstances, asked };
                        knowledge.observations.record(&path, vec![observed]);
                    }
                    knowledge.watch_more(&model.files, started);
                    let (program, files) = if model.parts.is_empty() {
                        (model.program, model.files)
                    } else {
                        let source = Arc::new(PartSource::new(Arc::clone(&prober), answers, model));
                        knowledge.set_parts_from(Some(PartsFrom::Parser(Arc::clone(&source))));
                        show(None);
                        let (program, files) =
                            source.learn(learner, whole, &mut |so_far| show(Some(so_far)));
                        knowledge.watch_more(&files, started);
                        (program, files)
                    };
                    (program, with_own(files), true)
                }
                Err(reader_failure) => {
                    knowledge.watch_more(&likely, started);
                    // A fault in one of the modules that it had may be why no parser answers now.
                    knowledge.watch_more(&earlier.files(), started);
                    let printer = learner.printer(profile.as_ref(), Arc::clone(&answers));
                    let source = Arc::new(HelpSource { printer, answers, reader_failure });
                    knowledge.set_parts_from(Some(PartsFrom::Help(Arc::clone(&source))));
                    show(None);
                    let (program, is_answered) = learner.read_help(
                        (&source, profile.as_ref()),
                        whole,
                        &knowledge.observations,
                        &mut |so_far| show(Some(so_far)),
                    );
                    (program, likely, is_answered)
                }
            };
        knowledge.set_parts_from(None);
        complete(&mut program, profile.as_ref(), &prober);
        note_missing_path(&mut program, learner);
        let is_sound = is_answered && first.prober.failures() + prober.failures() == 0;
        let is_wanted = !probes_stopped()
            && !knowledge.is_refuted()
            && Arc::ptr_eq(knowledge, &self.knowledge());
        knowledge.set_stored(None);
        if let Some(cache) = cache.filter(|_| is_wanted) {
            if program.root.unexplored {
                cache.set_apart();
            } else if let Some(stamp) = Stamp::of_settled(files, started).filter(|_| is_sound) {
                // Without a cache the next start is slower, and that is all.
                let _ = cache.store(&program, &stamp, &knowledge.observations.to_json());
                knowledge.set_stored(Some((cache.clone(), stamp)));
            }
        }
        program
    }

    fn learn_some(&self, part: Extent<'_>) -> Option<Program> {
        let knowledge = self.knowledge();
        let profile = knowledge.profile();
        let (mut program, prober) = match knowledge.parts_from()? {
            PartsFrom::Help(source) => {
                let (program, _) = self.learner.read_help(
                    (&source, profile.as_ref()),
                    part,
                    &knowledge.observations,
                    &mut |_| {},
                );
                (program, Arc::clone(&source.printer.prober))
            }
            PartsFrom::Parser(source) => {
                let (program, files) = source.learn(&self.learner, part, &mut |_| {});
                knowledge.watch_more(&files, source.started);
                (program, Arc::clone(&source.prober))
            }
            PartsFrom::Cache(model) => return model.parse(part.focus()),
        };
        if let (Extent::Outline(_), Some(profile)) = (part, &profile) {
            profile.outline(&mut program);
        }
        complete(&mut program, profile.as_ref(), &prober);
        Some(program)
    }
}

impl Source for Discovery {
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error> {
        let knowledge = Arc::<Knowledge>::default();
        let earlier = self.replace_knowledge(Arc::clone(&knowledge));
        let usual = Cache::open(&self.learner);
        // What is learned without a sandbox is poorer, and must not be served where there is one.
        let poorer = LazyCell::new(|| {
            let is_unconfined = !self.learner.trust_help && why_unconfined().is_some();
            is_unconfined.then(|| Cache::open(&(&self.learner, "unconfined")))?
        });
        let mut load = |cache: &Option<Cache>| {
            let hit = cache.as_ref()?.load(&mut |it| publish(Learned::Outline(it, &mut false)))?;
            knowledge.set_stored(cache.clone().zip(Some(hit.stamp.clone())));
            Some(hit)
        };
        if self.refresh || earlier.is_refuted() {
            usual.iter().chain(&*poorer).for_each(Cache::forget);
        } else if let Some(hit) = load(&usual).or_else(|| load(&poorer)) {
            log(|| "source: the cache, since none of the program's files has changed".into());
            publish(Learned::Summary(&hit.model.top.root.summary));
            knowledge.watch(hit.stamp);
            knowledge.observations.load(hit.observations);
            if let Some(profile) = &hit.model.top.profile {
                knowledge.profile.get_or_init(|| profile.clone());
            }
            if let Some(program) = parse_when_needed(hit.model, &knowledge, demand, publish) {
                publish(Learned::Complete(Arc::new(program)));
                return Ok(());
            }
        }
        let program = self.learn_afresh(
            [&knowledge, &earlier],
            poorer.as_ref().or(usual.as_ref()),
            demand,
            publish,
        );
        publish(Learned::Complete(Arc::new(program)));
        Ok(())
    }

    fn learn_part(&self, focus: &Focus) -> Option<Program> {
        self.learn_some(Extent::Part(focus))
    }

    fn learn_outline(&self, focus: &Focus) -> Option<Program> {
        let (knowledge, part) = (self.knowledge(), self.learn_some(Extent::Outline(focus))?);
        let is_unfinished = !matches!(knowledge.parts_from(), None | Some(PartsFrom::Cache(_)));
        if let Some((cache, stamp)) =
            knowledge.stored().filter(|_| is_unfinished && !probes_stopped())
        {
            let _ = cache.outlines().store(&outline_of(&part), &stamp, "");
        }
        Some(part)
    }

    fn can_keep_listing(&self) -> bool {
        true
    }

    fn kept_listing(&self, key: &str) -> Option<String> {
        Cache::open(&self.learner).filter(|_| !self.refresh)?.listing(key)
    }

    fn keep_listing(&self, key: &str, listing: &str) {
        let knowledge = self.knowledge();
        if let Some((cache, stamp)) =
            knowledge.stored().filter(|_| !knowledge.is_refuted() && !probes_stopped())
        {
            let _ = cache.store_listing(key, listing, &stamp);
        }
    }

    fn is_current(&self, check: &Check) -> bool {
        self.knowledge().holds(&self.learner, check)
    }

    fn must_probe_for(&self, check: &Check) -> bool {
        self.knowledge().observations.has_due(check)
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        help_page(&self.learner, program, path)
    }

    fn confines_help(&self) -> bool {
        self.learner.prober(None).is_sandboxed()
    }
}

/// The whole of a cached model. Until someone waits for that, a large one is served a group at a time.
fn parse_when_needed(
    model: StoredModel,
    knowledge: &Knowledge,
    demand: &Arc<Demand>,
    publish: &mut dyn FnMut(Learned<'_>),
) -> Option<Program> {
    if model.is_parsed() {
        return Some(model.top);
    }
    let model = Arc::new(model);
    knowledge.set_parts_from(Some(PartsFrom::Cache(Arc::clone(&model))));
    let everyday = model
        .top
        .everyday
        .as_ref()
        .map(|paths| Focus::default().and(paths.iter().map(ToString::to_string)));
    publish(Learned::OnDemand(Foreknown {
        everyday,
        summary: Some(model.top.root.summary.clone()),
    }));
    let _turn = demand.turn();
    let program = model.parse(None);
    knowledge.set_parts_from(None);
    program
}
