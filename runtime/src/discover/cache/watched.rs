//! The files whose change makes a model stale, as far as can be told without running anything.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::discover::readers::{handovers, shebang};
use crate::process::Launcher;

const SOURCE_EXTENSIONS: &[&str] = &["cjs", "js", "mjs", "pl", "pm", "py", "rb", "sh"];
const ARCHIVE_EXTENSIONS: &[&str] = &["jar", "phar", "pyz"];
const DATA_EXTENSIONS: &[&str] =
    &["csv", "db", "duckdb", "jsonl", "log", "ndjson", "sqlite", "sqlite3", "tsv", "txt"];
const MAX_NEIGHBOURS: usize = 1000;

/// The program's executable, its interpreter, and any script that it is told to run.
pub(crate) fn starting_files(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let interpreter = shebang(&launcher.executable).and_then(|words| {
        which::which_in(words.first()?, launcher.variable("PATH"), env::current_dir().ok()?).ok()
    });
    let executables = [Some(launcher.executable.clone()), interpreter];
    executables.into_iter().flatten().chain(named_scripts(launcher, fixed_args)).collect()
}

/// The programs that a wrapper names, as in `exec /opt/tool/bin/tool "$@"` or `exec node "$dir/cli.js" "$@"`.
/// It is a guess, fit only for noticing a change.
pub(crate) fn wrapped_programs(launcher: &Launcher) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for words in handovers(&launcher.executable) {
        // Further on stand an option's value and a log, which some file systems call executable.
        let programs =
            words.iter().take_while(|word| !word.contains('>') && !word.starts_with('-'));
        let programs = programs.filter(|word| !word.contains('=')).filter_map(|word| {
            let name = path_in(word, &launcher.executable).unwrap_or_else(|| word.into());
            which::which_in(name, launcher.variable("PATH"), "/").ok().filter(|it| !is_data(it))
        });
        let is_code = |path: &PathBuf| is_source(path) || has_extension(path, ARCHIVE_EXTENSIONS);
        let paths = words.iter().filter_map(|word| path_in(word, &launcher.executable));
        files.extend(programs.chain(paths.filter(is_code)));
    }
    files
}

/// The absolute path that a `word` of a shell `script` stands for.
fn path_in(word: &str, script: &Path) -> Option<PathBuf> {
    let Some(variable) = word.strip_prefix(['$', '~']) else {
        return Some(PathBuf::from(word)).filter(|path| path.is_absolute());
    };
    let end = variable.rfind(['}', ')']).map_or_else(|| variable.find('/'), |at| Some(at + 1))?;
    let rest = variable[end..].strip_prefix('/')?;
    match &variable[..end] {
        "" | "HOME" | "{HOME}" => Some(env::home_dir()?.join(rest)),
        // Any other is nearly always the script's own folder.
        _ => Some(fs::canonicalize(script).ok()?.with_file_name(rest)),
    }
}

/// What a script may import, for when its interpreter has not told: the source files beside it, and
/// the package folder of its Python environment, which changes with each installation. `name` is
/// what the program is called, which may be its package.
pub(crate) fn likely_imports(
    launcher: &Launcher,
    name: Option<&str>,
    fixed_args: &[String],
) -> Vec<PathBuf> {
    let own = shebang(&launcher.executable).map(|_| launcher.executable.clone());
    let scripts = own
        .into_iter()
        .chain(named_scripts(launcher, fixed_args).into_iter().filter(|file| is_source(file)));
    let mut files = Vec::new();
    for script in scripts.filter_map(|script| fs::canonicalize(script).ok()) {
        let Some(folder) = script.parent() else { continue };
        files.extend(children(folder).filter(|file| is_source(file)).take(MAX_NEIGHBOURS));
        files.extend(package_folders(folder));
    }
    // As in `python -m mycli`, and for an entry point.
    let module = launcher.args.windows(2).find_map(|pair| match pair[0].as_str() {
        "-m" => pair[1].split('.').next(),
        "-c" => name,
        _ => None,
    });
    if let Some(module) = module {
        let places = launcher.directory.clone().into_iter().chain(env::current_dir());
        for package in places.flat_map(|place| [place.join(module), place.join("src").join(module)])
        {
            files.push(package.with_extension("py"));
            add_sources(&package, &mut files);
        }
        files.extend(launcher.executable.parent().into_iter().flat_map(package_folders));
    }
    files
}

/// Those of the Python environment whose scripts are in `scripts`.
fn package_folders(scripts: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let versions = children(&scripts.with_file_name("lib"));
    versions.map(|python| python.join("site-packages")).filter(|packages| packages.is_dir())
}

fn add_sources(package: &Path, files: &mut Vec<PathBuf>) {
    for child in children(package) {
        if files.len() >= MAX_NEIGHBOURS {
            return;
        } else if is_source(&child) {
            files.push(child);
        } else if !child.is_symlink() && child.join("__init__.py").exists() {
            add_sources(&child, files);
        }
    }
}

fn named_scripts(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let words = launcher.args.iter().chain(fixed_args.first()).map(Path::new);
    words
        .filter(|path| path.is_file() && !is_data(path))
        .filter_map(|path| std::path::absolute(path).ok())
        .collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A log or a database that the program is given changes all the time.
fn is_data(path: &Path) -> bool {
    has_extension(path, DATA_EXTENSIONS) || path.starts_with("/var/log")
}

fn is_source(file: &Path) -> bool {
    has_extension(file, SOURCE_EXTENSIONS)
}

fn has_extension(file: &Path, known: &[&str]) -> bool {
    file.extension().is_some_and(|own| known.iter().any(|known| own == *known))
}
