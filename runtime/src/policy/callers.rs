//! Makes what holds for a command hold for the commands that run it.

use std::sync::Arc;

use super::admit::any_below;
use crate::model::{Command, CommandPath, Note, Program};

#[derive(Clone, Copy)]
struct Guards {
    skip: bool,
    confirm: bool,
    destructive: bool,
}

/// `prefix` holds the words that lead to the root.
pub(super) fn cover(program: &mut Arc<Program>, prefix: &[String]) {
    let is_caller = |command: &Command| !command.runs.is_empty();
    if !any_below(&program.root, &is_caller) {
        return;
    }
    let mut calls = Vec::new();
    program.root.visit(&mut |path, command| {
        let called = command.runs.iter().filter_map(|written| called(program, prefix, written));
        calls.extend(called.map(|called| (path.to_vec(), called)));
    });
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (caller, called) in &calls {
            let (theirs, own) = (guards(&program.root, called), guards(&program.root, caller));
            let effect = match theirs {
                Guards { skip: true, .. } if !own.skip => "is excluded",
                Guards { confirm: true, .. } if !own.confirm => "needs approval",
                Guards { destructive: true, .. } if !own.destructive => "is destructive",
                _ => continue,
            };
            let program = Arc::make_mut(program);
            let Some(Command { settings, .. }) = program.root.find_mut(caller) else { continue };
            settings.skip |= theirs.skip;
            settings.confirm |= theirs.confirm;
            if theirs.destructive {
                (settings.annotations.destructive, settings.annotations.read_only) =
                    (Some(true), None);
            }
            let message = format!("it runs `{called}`, so it {effect} too");
            program.notes.push(Note { path: caller.clone(), message });
            is_settled = false;
        }
    }
}

/// The command that `written` names, or else the unread group that may hold it.
fn called(program: &Program, prefix: &[String], written: &CommandPath) -> Option<CommandPath> {
    let root = &program.root;
    if root.find(written).is_some() {
        return Some(written.clone());
    }
    // Tasks come from the project's file, so one that is missing does not exist.
    let holds_tasks = |group: &CommandPath| {
        let mut places = program.tasks.iter().flat_map(|list| &list.under);
        places.any(|place| CommandPath::resolve(root, prefix, place).as_ref() == Some(group))
    };
    let written = written.to_string();
    CommandPath::resolve(root, prefix, &written).or_else(|| {
        CommandPath::resolve_unread(root, prefix, &written).filter(|it| !holds_tasks(it))
    })
}

fn guards(root: &Command, path: &[String]) -> Guards {
    let chain = root.chain(path);
    Guards {
        skip: chain.iter().any(|it| it.settings.skip),
        confirm: chain.iter().any(|it| it.settings.confirm),
        destructive: chain.last().is_some_and(|it| it.settings.is_destructive()),
    }
}
