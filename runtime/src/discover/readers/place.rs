//! A position in the command tree, with the exclusions that apply below it.

use std::mem;

use crate::model::Command;

const MAX_DEPTH: usize = 6;

/// Leaves an excluded command only what the policy needs to recognise it.
pub(super) fn forget(command: &mut Command) {
    let Command { name, aliases, summary, hidden, .. } = mem::take(command);
    *command = Command { name, aliases, summary, hidden, unexplored: true, ..Command::default() };
}

/// A command that is being completed.
pub(super) struct Cursor<'c> {
    pub command: &'c mut Command,
    /// From the served root.
    pub path: Vec<String>,
    /// Relative to `command`.
    excluded: Vec<Vec<String>>,
}

impl<'c> Cursor<'c> {
    /// The command at `below`, unless it is excluded. `top` is at `path`.
    pub fn find(
        top: &'c mut Command,
        path: &[String],
        below: &[String],
        excluded: &[Vec<String>],
    ) -> Option<Self> {
        let mut place = Self { command: top, path: path.to_vec(), excluded: excluded.to_vec() };
        for name in below {
            let excluded = place.excluded_below(name);
            place.path.push(name.clone());
            place = Self { command: place.command.find_mut(&[name])?, path: place.path, excluded };
        }
        (!place.excluded.iter().any(Vec::is_empty)).then_some(place)
    }

    pub fn excluded_below(&self, name: &str) -> Vec<Vec<String>> {
        let Some(sub) = self.command.subcommand(name) else { return Vec::new() };
        let through = self.excluded.iter().filter_map(|path| path.split_first());
        through.filter(|(first, _)| sub.answers_to(first)).map(|(_, rest)| rest.to_vec()).collect()
    }

    /// Those of `names` that are neither hidden, excluded nor too deep.
    pub fn worth_asking(&self, names: &[String]) -> Vec<String> {
        let is_wanted = |name: &&String| {
            self.path.len() < MAX_DEPTH
                && self.command.subcommand(name).is_some_and(|sub| !sub.hidden)
                && !self.excluded_below(name).iter().any(Vec::is_empty)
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
