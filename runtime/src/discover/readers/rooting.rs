//! Follows the fixed arguments down a parser's commands.

use crate::model::{Arity, Command, Opt};

/// The command that some words lead to.
pub(super) struct Rooted {
    /// It, with the options that it accepts on its ancestors' behalf.
    pub command: Command,
    /// The names on the way to it.
    pub path: Vec<String>,
    /// How many of the words it takes to get there.
    pub words_used: usize,
}

pub(super) fn follow(command: Command, words: &[String]) -> Rooted {
    let mut rooted = Rooted { command, path: Vec::new(), words_used: 0 };
    while let Some((used, index)) = next_command(&rooted.command, &words[rooted.words_used..]) {
        let mut sub = rooted.command.subcommands.swap_remove(index);
        let mut inherited = rooted.command.options;
        inherited.retain(|option| option.global && sub.option(option.key()).is_none());
        sub.options.append(&mut inherited);
        rooted.path.push(sub.name.clone());
        rooted.words_used += used;
        rooted.command = sub;
    }
    rooted
}

/// The number of words up to and including the one that names a subcommand, and that one's index.
fn next_command(group: &Command, words: &[String]) -> Option<(usize, usize)> {
    let mut own_places = group.positionals.iter().filter(|p| p.before_subcommand).count();
    let mut at = 0;
    while let Some(word) = words.get(at) {
        at += 1;
        if word.starts_with('-') {
            at += group.option(word).map_or(0, detached_values);
        } else if own_places > 0 {
            own_places -= 1;
        } else {
            return group.subcommand_index(word).map(|index| (at, index));
        }
    }
    None
}

fn detached_values(option: &Opt) -> usize {
    match option.arity {
        Arity::Switch | Arity::Optional => 0,
        Arity::One => 1,
        Arity::Fixed(count) | Arity::Many { min: count, .. } => count,
    }
}
