//! A position in the command tree, with the exclusions that apply below it.

use std::mem;

use crate::model::{Command, CommandPath, MAX_DEPTH, PathSet};

/// Leaves each excluded command only what the policy needs to recognise it.
pub(super) fn forget_each(root: &mut Command, excluded: &PathSet) {
    for exclusion in excluded.members() {
        if let Some(command) = root.find_mut(exclusion) {
            let Command { name, aliases, summary, hidden, .. } = mem::take(command);
            *command =
                Command { name, aliases, summary, hidden, unexplored: true, ..Command::default() };
        }
    }
}

/// A command that is being completed.
pub(super) struct Cursor<'c> {
    pub command: &'c mut Command,
    /// From the served root.
    pub path: CommandPath,
    /// Relative to `command`.
    excluded: PathSet,
}

impl<'c> Cursor<'c> {
    /// The command at `below`, unless it is excluded. `top` is at `path`.
    pub fn find(
        top: &'c mut Command,
        path: &CommandPath,
        below: &[String],
        excluded: &PathSet,
    ) -> Option<Self> {
        if excluded.covers(top, below) {
            return None;
        }
        Some(Self {
            excluded: excluded.below(top, below),
            path: path.then(below),
            command: top.find_mut(below)?,
        })
    }

    pub fn excluded_below(&self, name: &str) -> PathSet {
        self.excluded.below(self.command, &[name.to_owned()])
    }

    /// Those of `names` that are neither hidden, excluded nor too deep.
    pub fn worth_asking(&self, names: &[String]) -> Vec<String> {
        let is_wanted = |name: &&String| {
            self.path.len() < MAX_DEPTH
                && self.command.subcommand(name).is_some_and(|sub| !sub.hidden)
                && !self.excluded.covers(self.command, std::slice::from_ref(name))
        };
        names.iter().filter(is_wanted).cloned().collect()
    }

    pub fn add_unexplored(&mut self, listed: Vec<Command>) -> Vec<String> {
        let mark = |sub: Command| Command {
            unexplored: true,
            hidden: sub.hidden || sub.name == "help",
            ..sub
        };
        self.command.subcommands = listed.into_iter().map(mark).collect();
        self.command.subcommands.iter().map(|sub| sub.name.clone()).collect()
    }
}
