//! A source that applies a spec file to what another source learns.

use std::sync::Arc;

use super::command::Scope;
use super::error::SpecError;
use super::file::Spec;
use crate::Error;
use crate::config::Options;
use crate::help::help_text;
use crate::model::{CommandPath, PathSet, Program};
use crate::policy::{HelpPath, check_rule};
use crate::source::{Check, Demand, Focus, Foreknown, Learned, Source};

struct SpecSource {
    spec: Arc<Spec>,
    learner: Arc<dyn Source>,
    name: String,
    excluded: PathSet,
}

impl Spec {
    /// The source that applies this file to what `learner` learns of the program called `name`.
    /// That one never probes the `excluded`.
    pub fn over(
        self: &Arc<Self>,
        learner: Arc<dyn Source>,
        name: &str,
        excluded: PathSet,
    ) -> Arc<dyn Source> {
        Arc::new(SpecSource { spec: Arc::clone(self), learner, name: name.to_owned(), excluded })
    }
}

impl Source for SpecSource {
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error> {
        if self.spec.file.complete {
            let mut program = self.spec.model()?;
            program.root.name.clone_from(&self.name);
            publish(Learned::Complete(self.checked(program)?));
            return Ok(());
        }

        let mut verdict = Ok(());
        demand.set_first(self.with_entries(&demand.first()));
        self.learner.learn(demand, &mut |learned| match learned {
            Learned::OnDemand(Foreknown { everyday, summary }) => {
                let own = self.spec.foreknown();
                publish(Learned::OnDemand(Foreknown {
                    everyday: own.everyday.or(everyday),
                    summary: own.summary.or(summary),
                }));
            }
            Learned::Summary(summary) => {
                publish(Learned::Summary(
                    self.spec.foreknown().summary.as_deref().unwrap_or(summary),
                ));
            }
            Learned::Partial(program) => {
                if let Some(amended) = self.amended_early(program) {
                    publish(Learned::Partial(&amended));
                }
            }
            Learned::Outline(program, is_enough) => {
                if let Some(amended) = self.amended_early(program) {
                    publish(Learned::Outline(&amended, is_enough));
                }
            }
            Learned::Complete(program) => {
                let amended = self.amended(&program).and_then(|it| self.checked(it));
                verdict = amended.map(|program| publish(Learned::Complete(program)));
            }
        })?;
        verdict
    }

    fn learn_part(&self, focus: &Focus) -> Option<Program> {
        // Every entry, so that no pin or exclusion is missing. The whole model shows any mistake.
        self.amended(&self.learner.learn_part(&self.with_entries(focus))?).ok()
    }

    fn learn_outline(&self, focus: &Focus) -> Option<Program> {
        self.amended(&self.learner.learn_outline(&self.with_entries(focus))?).ok()
    }

    fn can_keep_listing(&self) -> bool {
        !self.spec.file.complete && self.learner.can_keep_listing()
    }

    fn kept_listing(&self, key: &str) -> Option<String> {
        self.learner.kept_listing(&[key, self.spec.document.raw()].concat())
    }

    fn keep_listing(&self, key: &str, listing: &str) {
        self.learner.keep_listing(&[key, self.spec.document.raw()].concat(), listing);
    }

    fn is_current(&self, check: &Check) -> bool {
        match check {
            // The learner has never been asked.
            _ if self.spec.file.complete => true,
            Check::Rules(focus, moment) => {
                self.learner.is_current(&Check::Rules(self.with_entries(focus), *moment))
            }
            _ => self.learner.is_current(check),
        }
    }

    fn must_probe_for(&self, check: &Check) -> bool {
        self.learner.must_probe_for(check)
    }

    fn follows_project(&self) -> bool {
        !self.spec.file.complete && self.learner.follows_project()
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        let described = || {
            let command =
                program.root.find(path).ok_or_else(|| Error::new("there is no such command"))?;
            Ok(help_text(
                &[std::slice::from_ref(&self.name), &path[..]].concat().join(" "),
                command,
            ))
        };
        if self.spec.file.complete {
            return described();
        }
        let is_added = |entry: &super::format::CommandEntry| {
            entry.add && *CommandPath::parse(&entry.path) == **path
        };
        match self.learner.help(program, path) {
            Err(_) if self.spec.file.commands.iter().any(is_added) => described(),
            help => help,
        }
    }

    fn confines_help(&self) -> bool {
        self.spec.file.complete || self.learner.confines_help()
    }
}

impl SpecSource {
    fn with_entries(&self, focus: &Focus) -> Focus {
        focus.clone().and(self.spec.file.commands.iter().map(|entry| &entry.path))
    }

    fn amended(&self, learned: &Program) -> Result<Program, Error> {
        let prefix = learned.prefix(&self.name);
        let scope =
            Scope { complete: false, is_profile: false, prefix: &prefix, excluded: &self.excluded };
        let mut program = learned.clone();
        self.spec.apply(&mut program, &scope).map_err(|error| self.spec.report(&error))?;
        Ok(program)
    }

    /// `None` until every command that the file changes has been learned, so that no pin comes late.
    fn amended_early(&self, program: &Program) -> Option<Program> {
        let is_covered = self.spec.file.commands.iter().all(|entry| {
            let command = program.root.find(&CommandPath::parse(&entry.path));
            command.is_some_and(|command| !command.unexplored || entry.skip == Some(true))
        });
        is_covered.then(|| self.amended(program).ok())?
    }

    /// Checks the file's own rules here, where a mistake can still be given its line.
    fn checked(&self, program: Program) -> Result<Arc<Program>, Error> {
        let prefix = program.prefix(&self.name);
        self.spec.check_names(&program, &prefix).map_err(|error| self.spec.report(&error))?;
        let Options { groups, exclude, confirm, deny_option, reads, .. } =
            &self.spec.file.options.serve;
        for (key, rules) in [
            ("groups", groups),
            ("exclude", exclude),
            ("confirm", confirm),
            ("reads", reads),
            ("deny-option", deny_option),
        ] {
            for (index, rule) in rules.iter().enumerate() {
                check_rule(&program.root, &prefix, key, rule, &|path| {
                    self.excluded.covers(&program.root, path)
                })
                .map_err(|error| {
                    self.spec.report(&SpecError::in_option(key, index, error.to_string()))
                })?;
            }
        }
        Ok(Arc::new(program))
    }
}
