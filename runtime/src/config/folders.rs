//! The folders that a server starts from and keeps things in.

use std::path::PathBuf;

use crate::Error;

/// Names the project for a client that starts servers elsewhere.
pub(crate) const PROJECT_VARIABLE: &str = "CLI2MCP_PROJECT_DIR";
/// Names the entry's own file, from whose project its relative paths start.
pub(crate) const ENTRY_FILE_VARIABLE: &str = "CLI2MCP_ENTRY_FILE";

pub(crate) fn current_folder() -> Result<PathBuf, Error> {
    std::env::current_dir().map_err(|error| Error::new(format!("no current folder: {error}")))
}

/// Where all that can be learned again is kept; `None` where there is no home folder.
/// `XDG_CACHE_HOME` counts on Windows too, so that a trial can be given its own.
#[cfg(feature = "install")]
pub(crate) fn cache_folder() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let chosen =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(
        chosen
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir()))?
            .join("cli2mcp"),
    )
}
