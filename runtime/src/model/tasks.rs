use serde::{Deserialize, Serialize};

/// Where a project keeps the tasks that a program runs by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaskList {
    pub notation: TaskNotation,
    /// The names of the file. The first that exists counts.
    pub files: Vec<String>,
    /// It is also looked for in the folders above.
    pub upward: bool,
    /// The commands after which a task is named, as written; none for the root.
    pub under: Vec<String>,
    /// The arguments that make the program print the list.
    pub ask: Vec<String>,
    /// The flags with which fixed arguments may name another file, and another folder.
    pub file_option: Option<String>,
    pub folder_option: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum TaskNotation {
    Makefile,
    Justfile,
    PackageJson,
}

/// Whether `word` sets a variable, as `CC=clang` does among the names of tasks.
pub(super) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    })
}
