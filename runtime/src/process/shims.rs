//! What to start in place of a file that only leads to the program: npm's shims and scripts on
//! Windows, and the stubs of macOS's developer tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::launcher::Launcher;
use super::locate::locate;
use crate::Error;

/// A shim or a stub is far smaller.
const MAX_BYTES: u64 = 1 << 20;
/// Windows reads no `#!` line. The first interpreter that is found is used.
const INTERPRETERS: [(&[&str], &[&str]); 4] = [
    (&["py", "pyz"], &["python", "py", "python3"]),
    (&["js", "cjs", "mjs"], &["node"]),
    (&["rb"], &["ruby"]),
    (&["pl"], &["perl"]),
];

impl Launcher {
    /// The same program, started as directly as this system allows.
    ///
    /// # Errors
    /// It is a script whose interpreter is missing.
    pub(crate) fn direct(mut self) -> Result<Self, Error> {
        if cfg!(windows) && !self.is_remote() {
            self.skip_batch_file();
            self.add_interpreter()?;
        }
        if cfg!(target_os = "macos") && self.executable.starts_with("/usr/bin") {
            let mut xcrun = Command::new("/usr/bin/xcrun");
            xcrun.envs(self.env.iter().cloned());
            self.behind_stub = behind_stub(&self.executable, xcrun);
        }
        Ok(self)
    }

    /// cmd.exe can pass on no line end, and reads each word a second time.
    fn skip_batch_file(&mut self) {
        if !has_ending(&self.executable, &["cmd"]) {
            return;
        }
        let text = String::from_utf8_lossy(&contents(&self.executable)).into_owned();
        let Some((folder, shim)) = self.executable.parent().zip(Shim::read(&text)) else { return };
        let target = std::path::absolute(
            shim.target.split('\\').fold(folder.to_owned(), |path, name| path.join(name)),
        );
        let Some(target) = target.ok().filter(|it| it.is_file()) else { return };
        let Some(name) = shim.interpreter else {
            self.executable = target;
            return;
        };
        let beside = Some(folder.join(format!("{name}.exe"))).filter(|it| it.is_file());
        if let Some(interpreter) = beside.or_else(|| locate(name, self.variable("PATH")).ok()) {
            self.run_with(interpreter, &target);
        }
    }

    fn add_interpreter(&mut self) -> Result<(), Error> {
        let script = self.executable.clone();
        if has_ending(&script, &["exe", "com", "cmd", "bat"]) {
            return Ok(());
        }
        let names = INTERPRETERS.iter().find(|(endings, _)| has_ending(&script, endings));
        let names = names.into_iter().flat_map(|(_, names)| *names);
        // Until Python is installed from the Store, its name there only opens the Store.
        let is_from_store =
            |path: &PathBuf| path.parent().is_some_and(|it| it.ends_with("WindowsApps"));
        let interpreter =
            names.flat_map(|name| locate(name, self.variable("PATH"))).min_by_key(is_from_store);
        let interpreter = interpreter.ok_or_else(|| {
            Error::new(format!(
                "{} is a script, and no interpreter for it was found",
                script.display()
            ))
            .hint("name one, as in --launcher 'python tool.py'")
        })?;
        self.run_with(interpreter, &script);
        Ok(())
    }

    fn run_with(&mut self, interpreter: PathBuf, script: &Path) {
        self.args.insert(0, script.to_string_lossy().into_owned());
        self.executable = interpreter;
    }
}

/// What a batch file that npm wrote starts.
#[derive(Debug, PartialEq)]
struct Shim<'a> {
    interpreter: Option<&'a str>,
    /// From the batch file's folder.
    target: &'a str,
}

impl<'a> Shim<'a> {
    /// `None` for one that does more, such as set variables or pass options to the interpreter.
    fn read(text: &'a str) -> Option<Self> {
        let assigned = || {
            text.lines().filter_map(|line| line.trim().trim_start_matches('@').strip_prefix("SET "))
        };
        let is_usual =
            |it: &str| ["dp0=", "\"_prog=", "PATHEXT="].iter().any(|name| it.starts_with(name));
        let last = text.lines().rfind(|line| !line.trim().is_empty())?.trim();
        let (front, target) =
            last.strip_suffix("%*")?.trim_end().strip_suffix('"')?.rsplit_once("\"%dp0%\\")?;
        let interpreter = match front.trim_end() {
            "" => None,
            front if front.ends_with("\"%_prog%\"") => Some(
                assigned()
                    .filter_map(|it| it.strip_prefix("\"_prog="))
                    .next_back()?
                    .strip_suffix('"')?,
            ),
            _ => return None,
        };
        (assigned().all(is_usual) && !target.contains(['"', '%']))
            .then_some(Self { interpreter, target })
    }
}

/// The tool that `executable` starts, if it is a stub that asks `xcrun` for one of its name.
fn behind_stub(executable: &Path, mut xcrun: Command) -> Option<PathBuf> {
    memchr::memmem::find(&contents(executable), b"libxcselect")?;
    let found =
        xcrun.arg("--find").arg(executable.file_name()?).stdin(Stdio::null()).output().ok()?;
    let real = PathBuf::from(String::from_utf8(found.stdout).ok()?.trim_end());
    (real.is_file() && real != executable).then_some(real)
}

/// Whether it is one of the small programs with which pip, pipx and uv start a Python tool on Windows.
pub(crate) fn is_python_launcher(executable: &Path) -> bool {
    has_ending(executable, &["exe"])
        && memchr::memmem::find(&contents(executable), b"__main__.py").is_some()
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Nothing, for a file that is large or cannot be read.
fn contents(file: &Path) -> Vec<u8> {
    let small = fs::metadata(file).ok().filter(|it| it.len() <= MAX_BYTES);
    small.and_then(|_| fs::read(file).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETUP: &str =
        "@ECHO off\r\nSET dp0=%~dp0\r\n  SET \"_prog=%dp0%\\node.exe\"\r\n  SET \"_prog=node\"\r\n";

    #[test]
    fn a_shim_is_skipped_only_if_it_does_nothing_else() {
        for (rest, shim) in [
            (
                r#"title x & "%_prog%"  "%dp0%\..\a b\cli.js" %*"#,
                Some((Some("node"), r"..\a b\cli.js")),
            ),
            (r#""%dp0%\lib\tool.exe"   %*"#, Some((None, r"lib\tool.exe"))),
            (r#""%_prog%" --harmony "%dp0%\cli.js" %*"#, None),
            ("@SET NODE_PATH=x\n\"%_prog%\" \"%dp0%\\cli.js\" %*", None),
            (r#""%_prog%" "%dp0%\cli.js" "fixed" %*"#, None),
        ] {
            let shim = shim.map(|(interpreter, target)| Shim { interpreter, target });
            assert_eq!(Shim::read(&format!("{SETUP}{rest}\r\n")), shim, "{rest}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_stub_leads_to_what_xcrun_finds_and_any_other_program_to_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let (stub, real) = (file("tool", "\0/usr/lib/libxcselect.dylib\0"), file("real", ""));
        let xcrun = folder.path().join("xcrun");
        let script = format!("#!/bin/sh\n[ \"$*\" = '--find tool' ] && echo {}", real.display());
        // Written by a child, so that no fork of ours holds it open when it is run.
        let mut write = Command::new("sh");
        write
            .args(["-c", r#"printf %s "$1" > "$0"; chmod +x "$0""#])
            .arg(&xcrun)
            .arg(script)
            .status()
            .unwrap();
        assert_eq!(behind_stub(&stub, Command::new(&xcrun)), Some(real));
        assert_eq!(behind_stub(&file("other", "libxcselect"), Command::new(&xcrun)), None);
        assert_eq!(behind_stub(&file("tool", "a whole program"), Command::new(&xcrun)), None);
    }
}
