//! Where help is asked for: in an empty folder, so that it does not depend on where the server started.

use std::env;
use std::path::Path;

use crate::discover::readers::is_shim;
use crate::process::Launcher;

/// Whether the folder that we run in is part of how the program was named, or chooses its version.
pub(in crate::discover) fn is_bound_to_folder(launcher: &Launcher, fixed_args: &[String]) -> bool {
    let values = fixed_args.iter().map(|word| word.split_once('=').map_or(&**word, |(_, it)| it));
    let is_projects_own = env::current_dir().is_ok_and(|here| {
        launcher.executable.starts_with(&here)
            && here.parent().is_some()
            && env::home_dir() != Some(here)
    });
    launcher.directory.is_some()
        || is_projects_own
        || !launcher.args.is_empty()
        || values.map(Path::new).any(|path| path.is_relative() && path.exists())
        || is_shim(&launcher.executable)
}
