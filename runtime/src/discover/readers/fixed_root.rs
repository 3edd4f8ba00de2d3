//! Follows the fixed arguments down a parser's commands.

use crate::model::{Command, fixed_command};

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
    while let Some((sub, used)) = fixed_command(&rooted.command, &words[rooted.words_used..])
        && let Some(index) = rooted.command.subcommand_index(&sub.name)
    {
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
