//! The ways to learn one program: from its parser objects, or from its help and whatever fills the gaps in that.

use std::path::PathBuf;
use std::sync::Arc;

use super::answers::Answers;
use super::observations::{Observation, Observations, Subject};
use super::pace::Pace;
use super::readers::{self, ParserModel};
use super::timeout::ProbeTimeout;
use super::walk::{HelpWalk, Printer};
use super::{comparison, enrichment};
use crate::frameworks::{self, Marks};
use crate::log::log;
use crate::model::{Command, CommandPath, Note, PathSet, Program};
use crate::pool;
use crate::process::{Launcher, Prober};
use crate::source::{Demand, Focus};
use crate::spec::Profile;

/// All that shapes a model, apart from the contents of the program's files. It is the cache's key.
#[derive(Clone, Debug, Hash)]
pub(super) struct Learner {
    /// Tells this build of cli2mcp from others.
    pub build: u64,
    pub launcher: Launcher,
    /// Where it starts, if that may decide what runs. No other folder then shares its model.
    pub folder: Option<PathBuf>,
    pub name: String,
    pub fixed_args: Vec<String>,
    pub excluded: PathSet,
    pub help_only: bool,
    pub trust_help: bool,
    pub no_profile: bool,
    /// The files of the folder in which it is asked, where the owner named any.
    pub probe_files: Vec<(String, String)>,
    /// The files that are known to matter before anything has run.
    pub files: Vec<PathBuf>,
}

/// What the walks through one program's help share, so that none repeats a probe.
pub(super) struct HelpSource {
    pub printer: Printer,
    pub answers: Arc<Answers>,
    /// Why its parser could not be read, if it has one.
    pub reader_failure: Option<String>,
}

/// How much of a program to learn.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    /// At full speed.
    Part(&'a Focus),
    /// The same, from pages alone. The questions that settle how a call is spelled cost many runs,
    /// and wait for a call.
    Outline(&'a Focus),
    Whole(&'a Arc<Demand>),
}

impl<'a> Extent<'a> {
    pub fn focus(self) -> Option<&'a Focus> {
        match self {
            Self::Part(focus) | Self::Outline(focus) => Some(focus),
            Self::Whole(_) => None,
        }
    }
}

impl Learner {
    /// `profile` may name files among which the program is to be asked.
    pub fn prober(&self, profile: Option<&Profile>) -> Prober {
        let files = match profile {
            Some(profile) if self.probe_files.is_empty() => profile.probe_files(),
            _ => self.probe_files.clone(),
        };
        Prober::new(&self.launcher, &self.fixed_args, self.trust_help).in_folder(files)
    }

    pub fn printer(&self, profile: Option<&Profile>, answers: Arc<Answers>) -> Printer {
        Printer::new(Arc::new(self.prober(profile)), self.fixed_args.clone(), answers)
    }

    /// The profile whose name and mark both match.
    pub fn profile(&self, printer: &Printer) -> Option<Profile> {
        let profile = Profile::for_name(&self.name).filter(|_| !self.no_profile)?;
        let is_meant = profile
            .matches(&printer.text((0, &profile.ask), ProbeTimeout::Long, Pace::Full).0.ok()?);
        log(|| {
            format!(
                "profile {}: the program {} its mark",
                profile.name,
                if is_meant { "has" } else { "lacks" }
            )
        });
        is_meant.then_some(profile)
    }

    /// Reads the program's parser objects.
    ///
    /// # Errors
    /// It must be learned from its help; with a reason if it has a parser that could not be read.
    pub fn read_parser(
        &self,
        prober: &Arc<Prober>,
        profile: Option<&Profile>,
        observations: &Observations,
    ) -> Result<ParserModel, Option<String>> {
        if self.help_only {
            log(|| "source: help alone, as --source says".into());
            return Err(None);
        }
        if profile.is_some_and(|it| it.has_own_parser) {
            log(|| "source: help, because its parser is of no known kind".into());
            return Err(None);
        }
        let failure = match readers::learn(prober, &self.name, &self.fixed_args, &self.excluded) {
            Ok(Some(mut model)) => {
                let parser = model.program.root.origins[0].clone();
                let Some(more) = self.what_help_adds(&model, profile) else {
                    log(|| format!("source: {parser}, whose objects answered"));
                    self.explore_the_rest(prober, &mut model, observations);
                    return Ok(model);
                };
                Some(format!("it lists {more} that its {parser} lacks"))
            }
            Ok(None) => None,
            Err(why) => Some(format!("its parser could not be read: {why}")),
        };
        log(|| {
            format!(
                "source: help, because {}",
                failure.as_deref().unwrap_or("it is neither a Python nor a Node program")
            )
        });
        Err(failure)
    }

    /// Help is asked for only where the parser leaves room for doubt, since that costs a further run.
    fn what_help_adds(&self, model: &ParserModel, profile: Option<&Profile>) -> Option<String> {
        if !comparison::is_doubtful(model, &self.fixed_args) {
            return None;
        }
        // Only names are compared, so no run is spent on finding out whose the defaults are.
        let printer = self.printer(profile, Arc::default()).with_all_defaults();
        let walk = HelpWalk::new(&printer, &self.name, self.excluded.clone(), Pace::Full);
        comparison::what_help_adds(model, &walk)
    }

    /// The model, and whether all that fills its gaps has answered.
    pub fn read_help(
        &self,
        (source, profile): (&HelpSource, Option<&Profile>),
        extent: Extent<'_>,
        observations: &Observations,
        progress: &mut dyn FnMut(&Program),
    ) -> (Program, bool) {
        let Self { name, fixed_args, excluded, .. } = self;
        let pace = match extent {
            Extent::Part(_) => Pace::Awaited,
            Extent::Outline(_) => Pace::Listing,
            Extent::Whole(demand) => Pace::Of(demand),
        };
        let walk = HelpWalk::new(&source.printer, name, excluded.clone(), pace);
        let mut program = walk.learn(extent.focus(), observations, progress);
        log(|| match frameworks::of(&program.root).map(|it| (it.name, &it.marks)) {
            Some((name, Marks::Words(_))) => {
                format!("framework: {name}, by the fixed words in its help")
            }
            Some((name, Marks::Notation(_))) => {
                format!("framework: {name}, by the notation of its help")
            }
            Some((_, Marks::None)) | None => {
                "framework: none, since its help has the marks of no known one".into()
            }
        });
        if let Some(why) = &source.reader_failure {
            let message = format!("learned from help, because {why}");
            program.notes.insert(0, Note { path: Vec::new(), message });
        }
        let is_answered = self.help_only
            || enrichment::enrich(
                &mut program,
                &self.prober(profile),
                (!matches!(extent, Extent::Outline(_))).then_some(&*source.answers),
                pace,
                fixed_args,
                excluded,
            );
        (program, is_answered)
    }

    /// The hash of what was observed `before`, as it is now.
    pub fn observe(&self, profile: Option<&Profile>, before: &Observation) -> Option<u64> {
        let of_parser = |read: &dyn Fn(&Prober) -> Option<u64>| {
            let prober = self.prober(profile);
            // A program that ran to its end and showed no parser has changed.
            read(&prober).or_else(|| (prober.failures() == 0).then_some(0))
        };
        match &before.subject {
            Subject::Help { fixed, args } => {
                self.printer(profile, Arc::default()).observe((*fixed, args), before)
            }
            Subject::Report => of_parser(&|prober| readers::observe(prober, &self.fixed_args)),
            Subject::Branch(name) => {
                of_parser(&|prober| readers::observe_branch(prober, &self.fixed_args, name))
            }
        }
    }

    /// Asks for the help of the commands whose parser objects could not be read.
    fn explore_the_rest(
        &self,
        prober: &Arc<Prober>,
        model: &mut ParserModel,
        observations: &Observations,
    ) {
        let ParserModel { program, parts, .. } = model;
        let mut paths: Vec<CommandPath> = Vec::new();
        program.root.visit(&mut |path, command| {
            if command.unexplored && !command.hidden && !self.excluded.touches(&program.root, path)
            {
                paths.push(path.into());
            }
        });
        paths.retain(|path| !parts.contains(path));
        let walks = pool::map(&paths, |path| {
            let words = [&self.fixed_args[..], path].concat();
            let printer = Printer::new(Arc::clone(prober), words, Arc::default());
            let own = Observations::default();
            let walk = HelpWalk::new(&printer, &self.name, PathSet::default(), Pace::Full);
            let learned = walk.learn(None, &own, &mut |_| {});
            observations.record_below(path, self.fixed_args.len(), &own);
            learned
        });
        for (path, walk) in paths.iter().zip(walks) {
            let is_reached =
                !walk.root.unexplored && walk.fixed_path_len == self.fixed_args.len() + path.len();
            if let Some(command) = program.root.find_mut(path).filter(|_| is_reached) {
                let Command { name, aliases, .. } = std::mem::take(command);
                *command = Command { name, aliases, ..walk.root };
                let below = |note: Note| Note { path: path.then(&note.path).to_vec(), ..note };
                program.notes.extend(walk.notes.into_iter().map(below));
            }
        }
    }
}
