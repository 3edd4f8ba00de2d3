//! Tells a program's own files from its user's, whose contents must not reach a model.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::cache::{likely_imports, starting_files};
use crate::process::Launcher;

const PACKAGE_FOLDERS: [&str; 3] = ["site-packages", "dist-packages", "node_modules"];
/// What an installation keeps beside its `bin`, apart from settings.
const BESIDE_BIN: [&str; 4] = ["lib", "lib64", "libexec", "pyvenv.cfg"];
/// Outside a package, a file with one of these in its name holds its user's settings.
const SETTINGS_WORDS: &[&str] = &[
    ".cfg",
    ".env",
    ".ini",
    ".json",
    ".properties",
    ".toml",
    ".yaml",
    ".yml",
    "conf",
    "credential",
    "local",
    "rc.",
    "secret",
    "settings",
];
const MAX_NEIGHBOURS: usize = 2000;

/// Whether `file` came with an installed package.
pub(super) fn is_packaged(file: &Path) -> bool {
    file.components().any(|part| PACKAGE_FOLDERS.iter().any(|folder| part.as_os_str() == *folder))
}

/// Whether a module that the program loaded is its own code, and not a settings file.
pub(super) fn is_own_module(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let in_home = env::home_dir().and_then(|home| Some(file.strip_prefix(home).ok()?.to_owned()));
    let is_hidden = name.starts_with('.')
        || in_home.is_some_and(|path| {
            path.to_string_lossy().starts_with('.')
                && !path.parent().is_some_and(|it| it.ends_with("bin"))
        });
    is_packaged(file) || !(is_hidden || SETTINGS_WORDS.iter().any(|word| name.contains(word)))
}

/// The files and folders that the program needs in order to start.
pub(super) fn installed_paths(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let (home, here) = (env::home_dir(), env::current_dir().ok());
    let holds_user_files =
        |folder: &Path| home.iter().chain(&here).any(|user| user.starts_with(folder));
    let mut paths = likely_imports(launcher, None, fixed_args);
    paths.retain(|file| is_own_module(file));
    let started = starting_files(launcher, fixed_args);
    let mut folders: Vec<_> =
        env::split_paths(&launcher.variable("PATH").unwrap_or_default()).collect();
    for file in
        started.iter().flat_map(|file| [Some(file.clone()), fs::canonicalize(file).ok()]).flatten()
    {
        let Some(folder) = file.parent() else { continue };
        paths.extend(file.ancestors().map(|above| above.join("node_modules")));
        if folder.ends_with("bin") {
            paths.extend(BESIDE_BIN.map(|name| folder.with_file_name(name)));
            paths.extend(
                Some(folder.with_file_name("share")).filter(|it| !it.ends_with(".local/share")),
            );
        }
        // A `.env` beside a script is its user's.
        folders.retain(|other| other != folder);
        if !holds_user_files(folder) && !folder.starts_with("/usr") {
            let beside =
                fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            paths
                .extend(beside.take(MAX_NEIGHBOURS).filter(|it| it.is_file() && is_own_module(it)));
        } else if folder.starts_with("/usr") {
            paths.push(folder.to_owned());
        }
        paths.push(file);
    }
    folders.retain(|folder| folder.is_absolute() && !holds_user_files(folder));
    paths.extend(
        folders
            .iter()
            .filter(|folder| folder.ends_with("bin"))
            .map(|bin| bin.with_file_name("lib")),
    );
    paths.extend(folders);
    paths.sort();
    paths.dedup();
    paths
}
