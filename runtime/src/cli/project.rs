//! Moves a server to its project before anything is read, so that an entry's relative paths hold.

use std::env;
use std::path::PathBuf;

use crate::install::{ENTRY_FILE_VARIABLE, PROJECT_VARIABLE};

/// Those with which clients, and our own entries, name the project.
const VARIABLES: [&str; 3] = [PROJECT_VARIABLE, "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

/// Some clients start a server in the home folder, and others in a folder below the project's.
pub(super) fn enter() {
    let here = env::current_dir().unwrap_or_default();
    let named = VARIABLES
        .iter()
        .filter_map(env::var_os)
        .flat_map(|it| PathBuf::from(it).canonicalize())
        .find(|it| it.is_dir());
    let start = named.filter(|project| !here.starts_with(project)).unwrap_or(here);
    let entry_file = env::var_os(ENTRY_FILE_VARIABLE);
    let top =
        entry_file.and_then(|file| start.ancestors().find(|folder| folder.join(&file).is_file()));
    env::set_current_dir(top.unwrap_or(&start)).ok();
}
