//! The files whose change makes a model stale, as far as can be told without running anything.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::discover::readers::{handovers, shebang};
use crate::process::Launcher;

const SOURCE_EXTENSIONS: &[&str] = &["cjs", "js", "mjs", "pl", "pm", "py", "rb", "sh"];
const DATA_EXTENSIONS: &[&str] =
    &["csv", "db", "duckdb", "jsonl", "log", "ndjson", "sqlite", "sqlite3", "tsv", "txt"];
const MAX_NEIGHBOURS: usize = 1000;

/// The program's executable, its interpreter, what it wraps, and any script that it is told to run.
pub(crate) fn starting_files(launcher: &Launcher, fixed_args: &[String]) -> Vec<PathBuf> {
    let interpreter = shebang(&launcher.executable).and_then(|words| {
        which::which_in(words.first()?, launcher.variable("PATH"), env::current_dir().ok()?).ok()
    });
    let executables = [Some(launcher.executable.clone()), interpreter];
    let executables = executables.into_iter().flatten().chain(wrapped_programs(launcher));
    executables.chain(named_scripts(launcher, fixed_args)).collect()
}

/// The programs that a wrapper names, as in `exec /opt/tool/bin/tool "$@"` or `exec node "$dir/cli.js" "$@"`.
fn wrapped_programs(launcher: &Launcher) -> Vec<PathBuf> {
    let program = |word: &String| {
        let path = match word.strip_prefix(['$', '~']).and_then(|it| it.split_once('/')) {
            Some(("" | "HOME" | "{HOME}", rest)) => env::home_dir()?.join(rest),
            // Any other is nearly always the wrapper's own folder.
            Some((_, rest)) => fs::canonicalize(&launcher.executable).ok()?.with_file_name(rest),
            None => Some(PathBuf::from(word)).filter(|path| path.is_absolute())?,
        };
        let is_code = is_source(&path) || has_extension(&path, &["jar", "phar", "pyz"]);
        (is_code || which::which(&path).is_ok()).then_some(path)
    };
    let on_path = |words: &[String]| {
        let name = words.iter().skip_while(|word| *word != "exec").nth(1)?;
        which::which_in_global(name, launcher.variable("PATH")).ok()?.next()
    };
    let lines = handovers(&launcher.executable);
    lines.iter().flat_map(|words| words.iter().filter_map(program).chain(on_path(words))).collect()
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
    // A log or a database that the program is given changes all the time.
    let is_data =
        |path: &Path| has_extension(path, DATA_EXTENSIONS) || path.starts_with("/var/log");
    words
        .filter(|path| path.is_file() && !is_data(path))
        .filter_map(|path| std::path::absolute(path).ok())
        .collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_source(file: &Path) -> bool {
    has_extension(file, SOURCE_EXTENSIONS)
}

fn has_extension(file: &Path, known: &[&str]) -> bool {
    file.extension().is_some_and(|own| known.iter().any(|known| own == *known))
}
