//! The first few names of a large model, from which it can be listed before the rest is read.

use crate::model::{Command, Program};

/// More than a listing can name.
const MAX_COMMANDS: usize = 1000;

/// The commands nearest to the root, each `unexplored`. `None` if those are all.
pub(super) fn of(program: &Program) -> Option<Program> {
    program.root.offered().nth(MAX_COMMANDS)?;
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
    let Program { fixed_path_len, fixed_path, .. } = program;
    root.options.clone_from(&program.root.options);
    Some(Program {
        root,
        fixed_path_len: *fixed_path_len,
        fixed_path: fixed_path.clone(),
        ..Program::default()
    })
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
