//! The files whose change makes a model stale, as far as can be told without running anything.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::discover::readers::shebang;
use crate::process::Launcher;

const SOURCE_EXTENSIONS: &[&str] = &["cjs", "js", "mjs", "pl", "pm", "py", "rb", "sh"];
const MAX_NEIGHBOURS: usize = 1000;

/// The program's executable, its interpreter, and any script that it is told to run.
pub(crate) fn starting_files(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let interpreter = shebang(&launcher.executable).and_then(|words| {
        which::which_in(words.first()?, launcher.variable("PATH"), env::current_dir().ok()?).ok()
    });
    let executables = [Some(launcher.executable.clone()), interpreter];
    executables.into_iter().flatten().chain(named_scripts(launcher, fixed_args)).collect()
}

/// What a script may import, for when its interpreter has not told: the source files beside it, and
/// the package folder of its Python environment, which changes with each installation.
pub(crate) fn likely_imports(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let own = shebang(&launcher.executable).map(|_| launcher.executable.clone());
    let scripts = own
        .into_iter()
        .chain(named_scripts(launcher, fixed_args).into_iter().filter(|file| is_source(file)));
    let mut files = Vec::new();
    for script in scripts.filter_map(|script| fs::canonicalize(script).ok()) {
        let Some(folder) = script.parent() else { continue };
        files.extend(children(folder).filter(|file| is_source(file)).take(MAX_NEIGHBOURS));
        let packages =
            children(&folder.with_file_name("lib")).map(|python| python.join("site-packages"));
        files.extend(packages.filter(|packages| packages.is_dir()));
    }
    files
}

fn named_scripts(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let words = launcher.args.iter().chain(fixed_args.first()).map(Path::new);
    words.filter(|path| path.is_file()).filter_map(|path| std::path::absolute(path).ok()).collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|own| SOURCE_EXTENSIONS.iter().any(|known| own == *known))
}
