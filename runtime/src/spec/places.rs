//! Finds and adds commands by path in constant time, so that a long file loads in linear time.

use std::collections::HashMap;

use crate::model::Command;

/// The index of each command among its siblings, by its group's place and its own name.
#[derive(Default)]
pub(super) struct Places(HashMap<Vec<usize>, HashMap<String, usize>>);

impl Places {
    /// The place of the command that `path` selects, by names or aliases.
    pub fn find(&mut self, root: &Command, path: &[String]) -> Option<Vec<usize>> {
        let (mut command, mut place) = (root, Vec::new());
        for word in path {
            let by_name = self.names(command, &place).get(word).copied();
            let index = by_name.or_else(|| command.subcommand_index(word))?;
            command = &command.subcommands[index];
            place.push(index);
        }
        Some(place)
    }

    /// Adds each command on `path` that is missing, with the syntax of its parent.
    pub fn add(&mut self, root: &mut Command, path: &[String]) {
        let (mut command, mut place) = (root, Vec::new());
        for word in path {
            let index = *self.names(command, &place).entry(word.clone()).or_insert_with(|| {
                let added = Command { syntax: command.syntax.clone(), ..Command::named(word) };
                command.subcommands.push(added);
                command.subcommands.len() - 1
            });
            command = &mut command.subcommands[index];
            place.push(index);
        }
    }

    fn names(&mut self, group: &Command, place: &[usize]) -> &mut HashMap<String, usize> {
        // Backwards, so that the first of two namesakes stays.
        let named = || {
            group
                .subcommands
                .iter()
                .enumerate()
                .rev()
                .map(|(at, sub)| (sub.name.clone(), at))
                .collect()
        };
        self.0.entry(place.to_vec()).or_insert_with(named)
    }
}
