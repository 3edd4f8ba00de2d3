//! Moves a server to its project before anything is read, so that an entry's relative paths hold.

use std::env;
use std::path::PathBuf;

use crate::Error;
use crate::config::{ENTRY_FILE_VARIABLE, PROJECT_VARIABLE};

/// Those with which clients, and our own entries, name the project.
const VARIABLES: [&str; 3] = [PROJECT_VARIABLE, "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"];

/// Some clients start a server in the home folder, and others in a folder below the project's.
/// `limit` is a flag with a relative path, which must not be taken from the wrong folder.
pub(super) fn enter(limit: Option<&str>) -> Result<(), Error> {
    let here = env::current_dir().unwrap_or_default();
    let named = VARIABLES
        .iter()
        .filter_map(env::var_os)
        .flat_map(|it| PathBuf::from(it).canonicalize())
        .find(|it| it.is_dir());
    let start = named.clone().filter(|project| !here.starts_with(project)).unwrap_or(here);
    let entry_file = env::var_os(ENTRY_FILE_VARIABLE).map(PathBuf::from);
    // In the home folder, a file of that name holds the user's own entries, which lack the variable.
    let holds_entry = |file: PathBuf| {
        std::fs::read_to_string(file).is_ok_and(|it| it.contains(ENTRY_FILE_VARIABLE))
    };
    let top = entry_file
        .as_ref()
        .and_then(|file| start.ancestors().find(|it| holds_entry(it.join(file))));
    if let (Some(flag), Some(file), None, None) = (limit, &entry_file, top, named) {
        let (file, start) = (file.display(), start.display());
        return Err(Error::new(format!(
            "{flag} starts from the project that holds {file}, but this is {start}"
        ))
        .hint(format!("start the client in that project, or set {PROJECT_VARIABLE} to it")));
    }
    env::set_current_dir(top.unwrap_or(&start)).ok();
    Ok(())
}
