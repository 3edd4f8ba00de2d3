//! Tells from its files whether a program may be Python or Node, and how to start it so that it
//! heeds the environment.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::process::{Launcher, is_python_launcher};

/// How much of a script is read. Shims and trampolines are far shorter.
const HEAD_BYTES: u64 = 8192;

/// How to start a program with the reader in it.
#[derive(Debug, PartialEq)]
pub(super) enum Start {
    /// As every call does.
    Launcher,
    /// Through its interpreter, without the flags that make Python ignore `PYTHONPATH`.
    Unisolated {
        python: PathBuf,
        args: Vec<String>,
        /// As under `-I`, it imports nothing from the current folder.
        has_safe_path: bool,
    },
}

/// `None` if nothing suggests that Python or Node will run.
pub(super) fn how_to_start(launcher: &Launcher, fixed_args: &[String]) -> Option<Start> {
    if launcher.is_remote() {
        return None;
    }
    let executable = launcher.executable.to_string_lossy().into_owned();
    let head = head(&launcher.executable).unwrap_or_default();
    let interpreter = trampoline(&head).or_else(|| shebang_of(&head)).unwrap_or_default();
    let words = [interpreter, vec![executable], launcher.args.clone()].concat();
    if is_python(&words[0]) {
        // With nothing to run, the interpreter itself is the program.
        let has_script = words.len() > 1 || !fixed_args.is_empty();
        return has_script.then(|| unisolated(&words).unwrap_or(Start::Launcher));
    }
    let is_likely = if is_node(&words[0]) {
        words.len() > 1 || !fixed_args.is_empty()
    } else {
        !launcher.args.is_empty() || is_shim(&launcher.executable)
    };
    is_likely.then_some(Start::Launcher)
}

/// Whether the launcher is this interpreter, in any version.
pub(super) fn is_interpreter(launcher: &Launcher, interpreter: &str) -> bool {
    is_version_of(&launcher.executable.to_string_lossy(), interpreter)
}

/// Whether it is that, or a script of that.
pub(super) fn runs_under(launcher: &Launcher, interpreter: &str) -> bool {
    let is_script = || {
        let words = shebang(&launcher.executable).unwrap_or_default();
        words.first().is_some_and(|path| is_version_of(path, interpreter))
    };
    !launcher.is_remote() && (is_interpreter(launcher, interpreter) || is_script())
}

fn is_version_of(path: &str, interpreter: &str) -> bool {
    let name = file_name(path);
    name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        == interpreter
}

/// The words of a script's `#!` line, without `env` and its own arguments.
pub(crate) fn shebang(script: &Path) -> Option<Vec<String>> {
    shebang_of(&head(script)?)
}

fn head(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    bytes.starts_with(b"#!").then(|| String::from_utf8_lossy(&bytes).into_owned())
}

fn shebang_of(head: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(head.lines().next()?.strip_prefix("#!")?)?;
    if file_name(words.first()?) == "env" {
        let is_program = |word: &String| !word.starts_with('-') && !word.contains('=');
        words.drain(..=words[1..].iter().position(is_program)?);
    }
    Some(words)
}

/// The interpreter on the `'''exec' PYTHON "$0" "$@"` line, which installers write where a path
/// does not fit a `#!` line.
fn trampoline(head: &str) -> Option<Vec<String>> {
    let words = shlex::split(head.lines().nth(1)?.strip_prefix("'''exec'")?)?;
    let interpreter: Vec<_> = words.into_iter().take_while(|word| word != "$0").collect();
    (!interpreter.first()?.contains('$')).then_some(interpreter)
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_python(path: &str) -> bool {
    let name = file_name(path);
    let version = name.strip_prefix("python").or_else(|| name.strip_prefix("pypy"));
    version.is_some_and(|rest| !rest.starts_with(['-', '_']))
}

fn is_node(path: &str) -> bool {
    matches!(file_name(path).trim_end_matches(".exe"), "node" | "nodejs" | "tsx" | "ts-node")
}

/// Whether it hands its arguments to another program: a script that says so, a version manager's
/// shim, or a launcher that pip or npm wrote on Windows.
pub(crate) fn is_shim(executable: &Path) -> bool {
    let head = &head(executable).unwrap_or_default();
    let folder = executable.parent().and_then(Path::file_name).unwrap_or_default();
    let hands_over = |line: &str| {
        passes_arguments(line)
            && ["exec", "python", "node", " run "].iter().any(|w| line.contains(w))
    };
    let target = executable.read_link().unwrap_or_default();
    let runs_through = shebang_of(head).is_some_and(|words| words.iter().any(|w| w == "run"));
    head.lines().any(hands_over)
        || runs_through
        || folder == "shims"
        || target.to_string_lossy().ends_with("-shim")
        || is_python_launcher(executable)
        || executable.extension().is_some_and(|end| end.eq_ignore_ascii_case("cmd"))
}

fn passes_arguments(line: &str) -> bool {
    line.contains("\"$@\"") || line.contains("\"${@}\"")
}

/// The words of each line on which a script hands on its arguments.
pub(crate) fn handovers(script: &Path) -> Vec<Vec<String>> {
    let head = head(script).unwrap_or_default().replace("\\\n", "");
    head.lines().filter(|line| passes_arguments(line)).filter_map(shlex::split).collect()
}

/// The same Python command line without `-E`, `-I` and `-S`, if it has any of them.
fn unisolated(words: &[String]) -> Option<Start> {
    let is_switches = |word: &&String| {
        word.strip_prefix('-').is_some_and(|rest| rest.chars().all(|c| "bBEIOPqsSu".contains(c)))
    };
    let (switches, rest) = words[1..].split_at(words[1..].iter().take_while(is_switches).count());
    let letters = switches.concat();
    letters.contains(['E', 'I', 'S']).then(|| {
        let kept = letters.replace('I', "s").replace(['-', 'E', 'S'], "");
        let kept = (!kept.is_empty()).then(|| format!("-{kept}"));
        let args = kept.into_iter().chain(rest.iter().cloned()).collect();
        Start::Unisolated {
            python: words[0].clone().into(),
            args,
            has_safe_path: letters.contains('I'),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start_of(script: &str) -> (Option<Start>, String) {
        let folder = tempfile::tempdir().unwrap();
        let executable = folder.path().join("tool");
        std::fs::write(&executable, script).unwrap();
        let path = executable.to_string_lossy().into_owned();
        (how_to_start(&Launcher { executable, ..Launcher::default() }, &[]), path)
    }

    #[test]
    fn scripts_and_shims_are_worth_a_probe() {
        for script in [
            "#!/opt/env/bin/python3.12\n",
            "#!/usr/bin/env -S NAME=1 node --no-warnings\r\n",
            "#!/usr/bin/env -S uv run --script\n",
            "#!/bin/sh\n'''exec' '/a b/python' \"$0\" \"$@\"\n' '''\n",
            "#!/usr/bin/env bash\nset -e\nexec manager exec tool \"$@\"\n",
        ] {
            assert_eq!(start_of(script).0, Some(Start::Launcher), "{script}");
        }
    }

    #[test]
    fn other_programs_cost_no_probe() {
        for script in ["\x7fELF", "", "#!\n", "#!/usr/bin/env\n", "#!/bin/sh\necho $1\n"] {
            assert_eq!(start_of(script).0, None, "{script}");
        }
    }

    #[test]
    fn an_isolated_python_is_started_without_isolation() {
        let (start, script) = start_of("#!/env/python -Es\n");
        let args = vec!["-s".to_owned(), script];
        assert_eq!(
            start,
            Some(Start::Unisolated { python: "/env/python".into(), args, has_safe_path: false })
        );
    }
}
