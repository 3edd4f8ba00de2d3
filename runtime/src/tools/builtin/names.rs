//! Which tools of ours there are, and what they are called for one program.

use crate::model::Command;
use crate::tools::names::{built_in_name, joined, with_first_letter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Help,
    Run,
    FindCommand,
    CallCommand,
    ReadCommand,
    CallDestructive,
    ReadOutput,
}

impl BuiltIn {
    /// Whether it makes a typed call to the command that it is told.
    pub fn takes_command(self) -> bool {
        matches!(self, Self::CallCommand | Self::ReadCommand | Self::CallDestructive)
    }
}

const SUFFIXES: [(BuiltIn, &str); 7] = [
    (BuiltIn::Help, "help"),
    (BuiltIn::Run, "run"),
    (BuiltIn::FindCommand, "find_command"),
    (BuiltIn::CallCommand, "call_command"),
    (BuiltIn::ReadCommand, "read_command"),
    (BuiltIn::CallDestructive, "call_destructive"),
    (BuiltIn::ReadOutput, "read_output"),
];

/// The names of our own tools, for one program.
#[derive(Clone, Debug)]
pub(crate) struct BuiltInNames([String; 7]);

impl BuiltInNames {
    /// Where the program has a command of the same name, ours takes the suffix `_cli`.
    pub fn new(app: &str, root: &Command) -> Self {
        let mut theirs = Vec::new();
        for command in root.subcommands.iter().filter(|command| !command.hidden) {
            theirs.push(joined([command.name.as_str()]));
            theirs
                .extend(command.subcommands.iter().map(|sub| joined([&*command.name, &*sub.name])));
        }
        Self(SUFFIXES.map(|(_, suffix)| {
            let is_theirs = theirs.iter().any(|name| name == suffix);
            built_in_name(app, &if is_theirs { format!("{suffix}_cli") } else { suffix.to_owned() })
        }))
    }

    /// The tool of ours that may have this name, whatever commands the program turns out to have.
    pub fn guess(app: &str, name: &str) -> Option<BuiltIn> {
        let is_named = |suffix: &str| {
            [suffix, &format!("{suffix}_cli")]
                .iter()
                .any(|it| built_in_name(app, it) == with_first_letter(name))
        };
        SUFFIXES.iter().find(|(_, suffix)| is_named(suffix)).map(|(tool, _)| *tool)
    }

    pub fn of(&self, tool: BuiltIn) -> &str {
        &self.0[tool as usize]
    }

    pub fn all(&self) -> [&str; 7] {
        self.0.each_ref().map(String::as_str)
    }

    pub fn find(&self, name: &str) -> Option<BuiltIn> {
        SUFFIXES
            .iter()
            .map(|(tool, _)| *tool)
            .find(|tool| self.of(*tool) == with_first_letter(name))
    }
}
