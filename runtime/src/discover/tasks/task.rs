//! What the readers of all notations share.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::model::{Command, CommandPath};

/// The tasks of one file.
#[derive(Clone, Default)]
pub(super) struct Tasks {
    /// What each runs is named from their group on.
    pub commands: Vec<Command>,
    /// The one that runs when none is named.
    pub default: Option<String>,
    /// Several may be named in one line.
    pub chain: bool,
    /// The runner's options may follow a task's name too.
    pub take_options: bool,
    /// The other files that they came from, or would if those existed.
    pub sources: Vec<PathBuf>,
}

pub(super) fn task(name: &str, summary: &str) -> Command {
    let mut command = Command { summary: summary.trim().to_owned(), ..Command::named(name) };
    command.settings.is_task = true;
    command
}

/// Those of `names` that a line of a task's script may give to the `runner`, as in `$(MAKE) -s deploy`.
pub(super) fn started_by(line: &str, runner: &str, names: &HashSet<&str>) -> Vec<CommandPath> {
    let Some(start) = line.to_ascii_lowercase().find(runner) else { return Vec::new() };
    let line = line[start..].replace("::", " ");
    let words = line.split(|c: char| c.is_whitespace() || "\"';&|()".contains(c));
    words
        .filter(|word| names.contains(word))
        .map(|name| CommandPath::default().child(name))
        .collect()
}
