//! Where all that can be learned again is kept.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// `None` where there is no home folder. `XDG_CACHE_HOME` counts on Windows too, so that a trial can be given its own.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(
        chosen
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir()))?
            .join("cli2mcp"),
    )
}
