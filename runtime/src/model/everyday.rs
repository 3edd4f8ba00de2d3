//! The commands that most work needs, which a program too large to list still gets tools for.

use std::cmp::Reverse;

use super::command::{Command, Program};
use super::path::CommandPath;

/// Without a declaration, as each one costs a listing a run of the program.
const MAX_GUESSED: usize = 8;
const ENOUGH_AT_TOP: usize = 3;
const MAX_TASKS: usize = 24;
const MAX_OF_ONE_GROUP: usize = 2;
/// What the commands that people run most are called in any program, the likeliest first.
const USUAL_NAMES: [&str; 22] = [
    "status", "list", "ls", "get", "show", "view", "run", "install", "add", "build", "test", "log",
    "logs", "diff", "commit", "push", "pull", "copy", "sync", "search", "info", "create",
];

impl Program {
    /// Its everyday commands, the most needed first, as far as they are known by name. One that is
    /// `unexplored` may yet turn out to be a group.
    pub(crate) fn everyday_commands(&self) -> Vec<CommandPath> {
        if let Some(declared) = &self.everyday {
            let known = |path: &CommandPath| CommandPath::of(&self.root.chain(path));
            let is_reachable = |path: &&CommandPath| {
                self.root.find(path).is_some()
                    || self.root.chain(path).iter().any(|it| it.unexplored)
            };
            let named = |path: &CommandPath| {
                Some(known(path))
                    .filter(|it| it.len() == path.len())
                    .unwrap_or_else(|| path.clone())
            };
            let mut paths = Vec::new();
            for path in declared.iter().filter(is_reachable).map(named) {
                let tasks = self
                    .root
                    .find(&path)
                    .into_iter()
                    .flat_map(shown)
                    .filter(|it| it.settings.is_task);
                paths.extend(
                    [path.clone()]
                        .into_iter()
                        .chain(tasks.take(MAX_GUESSED).map(|it| path.child(&it.name))),
                );
            }
            return paths;
        }
        if self.root.has_tasks() {
            let tasks = shown(&self.root).filter(|it| it.is_callable()).take(MAX_TASKS);
            return [CommandPath::default()]
                .into_iter()
                .chain(tasks.map(|it| CommandPath::default().child(&it.name)))
                .collect();
        }
        let mut paths = Vec::new();
        let mut hinted = hinted(&self.root);
        // Beside `ls`, `copy` and `sync`, a group called `test` is not worth a listing's wait.
        if hinted.iter().filter(|it| it.is_callable()).count() >= ENOUGH_AT_TOP {
            hinted.retain(|it| it.is_callable() || usual_rank(it).is_none());
        }
        for command in hinted.into_iter().take(MAX_GUESSED) {
            let path = CommandPath::default().child(&command.name);
            if command.is_callable() {
                paths.push(path);
                continue;
            }
            let mut usual: Vec<_> =
                shown(command).filter_map(|sub| Some((usual_rank(sub)?, sub))).collect();
            usual.sort_by_key(|(rank, _)| *rank);
            paths.extend(usual.iter().take(MAX_OF_ONE_GROUP).map(|(_, sub)| path.child(&sub.name)));
        }
        paths.truncate(MAX_GUESSED);
        paths
    }
}

/// The subcommands of `root` that its own page points to, by the strength of that.
fn hinted(root: &Command) -> Vec<&Command> {
    let commands: Vec<_> = shown(root).collect();
    // An author who does not sort a list puts the main things first.
    let breaks = commands.windows(2).filter(|pair| pair[0].name > pair[1].name).count();
    let is_ranked =
        breaks * 4 > commands.len() && commands.iter().all(|it| it.settings.everyday.is_none());
    let strength = |(index, command): (usize, &Command)| {
        let is_in = |example: &String| {
            example.split(' ').skip(1).find(|word| !word.starts_with('-')) == Some(&command.name)
        };
        let is_first =
            command.settings.everyday == Some(true) || (is_ranked && index < MAX_GUESSED);
        let is_shown = root.examples.iter().any(is_in)
            || root.default_subcommand.as_ref() == Some(&command.name);
        2 * usize::from(is_shown)
            + 2 * usize::from(is_first)
            + 3 * usize::from(usual_rank(command).is_some())
    };
    let mut hinted: Vec<_> =
        commands.into_iter().enumerate().map(|it| (strength(it), it.1)).collect();
    hinted.retain(|(strength, _)| *strength > 0);
    hinted.sort_by_key(|(strength, command)| (Reverse(*strength), usual_rank(command)));
    hinted.into_iter().map(|(_, command)| command).collect()
}

fn shown(group: &Command) -> impl Iterator<Item = &Command> {
    group.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip)
}

fn usual_rank(command: &Command) -> Option<usize> {
    USUAL_NAMES.iter().position(|name| *name == command.name)
}
