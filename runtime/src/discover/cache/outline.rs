//! The first few names of a large model and its everyday commands, from which it can be listed before the rest is read.

use crate::model::{Command, Program};

/// More than a listing can name.
const MAX_COMMANDS: usize = 1000;

pub(super) fn is_large(program: &Program) -> bool {
    program.root.offered().nth(MAX_COMMANDS).is_some()
}

/// The commands nearest to the root, each `unexplored`, and the everyday ones in full.
pub(crate) fn outline_of(program: &Program) -> Program {
    let mut root = stub(&program.root);
    let (mut room, mut level) = (MAX_COMMANDS, vec![(&program.root, &mut root)]);
    while !level.is_empty() {
        let mut below = Vec::new();
        for (command, outline) in level {
            let shown = || command.subcommands.iter().filter(|sub| !sub.hidden);
            outline.subcommands = shown().take(room).map(stub).collect();
            room -= outline.subcommands.len();
            below.extend(shown().zip(&mut outline.subcommands));
        }
        level = below;
    }
    fill(&mut root, &program.root);
    for path in program.everyday_commands() {
        program.root.chain(&path)[1..].iter().fold(&mut root, |group, command| {
            let index = group.subcommand_index(&command.name).unwrap_or_else(|| {
                group.subcommands.push(stub(command));
                group.subcommands.len() - 1
            });
            fill(&mut group.subcommands[index], command);
            &mut group.subcommands[index]
        });
    }
    Program { notes: Vec::new(), ..program.with_root(root) }
}

/// Gives `outline` all of `command` but its subcommands.
fn fill(outline: &mut Command, command: &Command) {
    *outline = command.with_subcommands(std::mem::take(&mut outline.subcommands));
}

pub(super) fn stub(command: &Command) -> Command {
    Command {
        aliases: command.aliases.clone(),
        summary: command.summary.clone(),
        settings: command.settings.clone(),
        unexplored: true,
        ..Command::named(&command.name)
    }
}
