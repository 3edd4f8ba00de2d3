//! A source that applies a spec file to what another source learns.

use std::sync::Arc;

use super::Spec;
use super::command::Scope;
use super::error::SpecError;
use crate::Error;
use crate::config::Options;
use crate::model::{Arity, Command, Program};
use crate::policy::{check_rules, split_path};
use crate::tools::{Learned, ServedProgram, Source, path_prefix};

struct SpecSource {
    spec: Arc<Spec>,
    learner: Arc<dyn Source>,
    name: String,

    excluded: Vec<Vec<String>>,
}

impl Spec {
    /// Puts this file between `served` and its source, which never probes the `excluded`.
    pub fn amend(self: &Arc<Self>, served: &mut ServedProgram, excluded: Vec<Vec<String>>) {
        super::set(&mut served.instructions, self.file.instructions.clone().map(Some));
        served.source = Arc::new(SpecSource {
            spec: Arc::clone(self),
            learner: Arc::clone(&served.source),
            name: served.name.clone(),

            excluded,
        });
    }
}

impl Source for SpecSource {
    fn learn(&self, publish: &mut dyn FnMut(Learned<'_>)) -> Result<(), Error> {
        if self.spec.file.complete {
            let mut program = self.spec.model()?;
            program.root.name.clone_from(&self.name);
            publish(Learned::Complete(self.checked(program)?));
            return Ok(());
        }
        // A cached model may lack what the file names, so only the last model's verdict counts.
        let mut verdict = Ok(());
        self.learner.learn(&mut |learned| match learned {
            Learned::Partial(program) => {
                if self.covers_entries(program)
                    && let Ok(amended) = self.amended(program)
                {
                    publish(Learned::Partial(&amended));
                }
            }
            Learned::Complete(program) => {
                let amended = self.amended(&program).and_then(|it| self.checked(it));
                verdict = amended.map(|program| publish(Learned::Complete(program)));
            }
        })?;
        verdict
    }

    fn help(&self, program: &Program, path: &[String]) -> Result<String, String> {
        let described = || {
            let command = program.root.find(path).ok_or("there is no such command")?;
            Ok(help_text(&[std::slice::from_ref(&self.name), path].concat().join(" "), command))
        };
        if self.spec.file.complete {
            return described();
        }
        let is_added =
            |entry: &super::format::CommandEntry| entry.add && split_path(&entry.path) == path;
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
    fn amended(&self, learned: &Program) -> Result<Program, Error> {
        let prefix = path_prefix(&self.name, learned);
        let scope =
            Scope { complete: false, is_profile: false, prefix: &prefix, excluded: &self.excluded };
        let mut program = learned.clone();
        self.spec.apply(&mut program, &scope).map_err(|error| self.spec.report(&error))?;
        Ok(program)
    }

    /// Whether every command that the file changes has been learned, so that no pin comes late.
    fn covers_entries(&self, program: &Program) -> bool {
        self.spec.file.commands.iter().all(|entry| {
            let command = program.root.find(&split_path(&entry.path));
            command.is_some_and(|command| !command.unexplored || entry.skip == Some(true))
        })
    }

    /// Checks the file's own rules here, where a mistake can still be given its line.
    fn checked(&self, program: Program) -> Result<Arc<Program>, Error> {
        type Field = fn(&mut Options) -> &mut Vec<String>;
        let fields: [(_, Field); 4] = [
            ("groups", |options| &mut options.groups),
            ("exclude", |options| &mut options.exclude),
            ("confirm", |options| &mut options.confirm),
            ("deny-option", |options| &mut options.deny_option),
        ];
        let prefix = path_prefix(&self.name, &program);
        let mut written = self.spec.file.options.serve.clone();
        for (key, field) in fields {
            for (index, rule) in field(&mut written).drain(..).enumerate() {
                let mut alone = Options::default();
                field(&mut alone).push(rule);
                check_rules(&program.root, &prefix, &alone).map_err(|error| {
                    self.spec.report(&SpecError::in_option(key, index, error.to_string()))
                })?;
            }
        }
        Ok(Arc::new(program))
    }
}

/// Help that is written from the model alone.
pub(crate) fn help_text(command_line: &str, command: &Command) -> String {
    let places = command.positionals.iter().filter(|place| !place.hidden && place.pinned.is_none());
    let options = command.options.iter().filter(|option| !option.hidden && option.pinned.is_none());
    let subcommands = command.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip);
    let options = options.map(|option| {
        let value = if option.arity == Arity::Switch { "" } else { " VALUE" };
        (
            option.spellings().collect::<Vec<_>>().join(", ") + value,
            option.description.as_ref().unwrap_or(&option.help),
        )
    });
    let places = places
        .map(|place| (place.label.clone(), place.description.as_ref().unwrap_or(&place.help)));
    let sections: [(_, Vec<_>); 3] = [
        ("Arguments", places.collect()),
        ("Options", options.collect()),
        ("Commands", subcommands.map(|sub| (sub.name.clone(), &sub.summary)).collect()),
    ];

    let mut paragraphs =
        vec![command_line.to_owned(), command.summary.clone(), command.description.clone()];
    for (heading, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        let rows =
            rows.iter().map(|(name, help)| format!("\n  {name}  {help}").trim_end().to_owned());
        paragraphs.push(format!("{heading}:{}", rows.collect::<String>()));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}
