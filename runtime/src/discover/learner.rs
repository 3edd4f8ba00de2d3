//! Chooses what a program is learned from: its parser objects, else its help and whatever fills the gaps in that.

use std::path::PathBuf;
use std::sync::Arc;

use super::cache::likely_imports;
use super::enrichment;
use super::readers::{self, ParserModel};
use super::walk::HelpWalk;
use crate::frameworks::{self, Marks};
use crate::log::log;
use crate::model::{Command, CommandPath, Note, PathSet, Program};
use crate::pool;
use crate::process::{Launcher, Probe, Prober};
use crate::spec::Profile;
use crate::text::clean;

/// All that shapes a model, apart from the contents of files. It is the cache's key.
#[derive(Debug, Hash)]
pub(crate) struct Learner {
    pub launcher: Launcher,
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

/// A model, and the further files that it came from.
pub(super) struct Model {
    pub program: Program,
    pub files: Vec<PathBuf>,
}

impl Learner {
    pub fn prober(&self) -> Prober {
        Prober::new(&self.launcher, &self.fixed_args, self.trust_help)
    }

    /// The profile whose name and mark both match.
    pub fn profile(&self, prober: &Prober) -> Option<Profile> {
        let profile = Profile::for_name(&self.name).filter(|_| !self.no_profile)?;
        let answer = prober.run(&Probe::new(&profile.ask)).ok()?;
        let is_meant = profile.matches(&clean(&[answer.stdout, answer.stderr].concat()));
        log(|| {
            format!(
                "profile {}: the program {} its mark",
                profile.name,
                if is_meant { "has" } else { "lacks" }
            )
        });
        is_meant.then_some(profile)
    }

    pub fn probe_files(&self, profile: Option<&Profile>) -> Vec<(String, String)> {
        match profile {
            Some(profile) if self.probe_files.is_empty() => profile.probe_files(),
            _ => self.probe_files.clone(),
        }
    }

    pub fn learn(&self, prober: &Arc<Prober>, partial: &mut dyn FnMut(&Program)) -> Model {
        if self.help_only {
            log(|| "source: help alone, as --source says".into());
            return self.learn_from_help(prober, partial);
        }
        let Self { name, fixed_args, excluded, .. } = self;
        let failure = match readers::learn(prober, name, fixed_args, excluded) {
            Ok(Some(ParserModel { mut program, files })) => {
                log(|| format!("source: {}, whose objects answered", program.root.origins[0]));
                self.explore_the_rest(prober, &mut program);
                return Model { program, files };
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
        let mut model = self.learn_from_help(prober, partial);
        if let Some(why) = failure {
            let message = format!("learned from help, because {why}");
            model.program.notes.insert(0, Note { path: Vec::new(), message });
        }
        enrichment::enrich(&mut model.program, prober, fixed_args, excluded);
        model
    }

    fn learn_from_help(&self, prober: &Arc<Prober>, partial: &mut dyn FnMut(&Program)) -> Model {
        let program = self.walk(prober).learn(partial);
        log(|| match frameworks::of(&program.root).map(|it| (it.name, &it.marks)) {
            Some((name, Marks::Words(_))) => {
                format!("framework: {name}, by the fixed words in its help")
            }
            Some((name, Marks::Notation(_))) => {
                format!("framework: {name}, by the notation of its help")
            }
            None => "framework: none, since its help has the marks of no known one".into(),
        });
        Model { program, files: likely_imports(&self.launcher, &self.fixed_args) }
    }

    pub fn walk(&self, prober: &Arc<Prober>) -> HelpWalk {
        HelpWalk::new(
            Arc::clone(prober),
            &self.name,
            self.fixed_args.clone(),
            self.excluded.clone(),
        )
    }

    /// Asks for the help of the commands whose parser objects could not be read.
    fn explore_the_rest(&self, prober: &Arc<Prober>, program: &mut Program) {
        let mut paths: Vec<CommandPath> = Vec::new();
        program.root.visit(&mut |path, command| {
            if command.unexplored && !command.hidden && !self.excluded.touches(&program.root, path)
            {
                paths.push(path.into());
            }
        });
        let walks = pool::map(&paths, |path| {
            let words = [&self.fixed_args[..], path].concat();
            HelpWalk::new(Arc::clone(prober), &self.name, words, PathSet::default())
                .learn(&mut |_| {})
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
