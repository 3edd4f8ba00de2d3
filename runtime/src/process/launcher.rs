//! Finding a program, and the environment in which it starts.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::locate::locate;
use super::python::{self, EntryPoint};
use super::remote::{self, Remote};
use crate::Error;
use crate::config::Environment;
use crate::sandbox::Sandbox;
use crate::secrets::TOKEN_VARIABLE;
use crate::text::quote;
use crate::toolbox::anchored;

/// Asks for plain output as it is written, with no pager.
const PLAIN_OUTPUT: [(&str, &str); 7] = [
    ("NO_COLOR", "1"),
    ("TERM", "dumb"),
    ("PYTHONIOENCODING", "utf-8"),
    ("PYTHONUNBUFFERED", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
];

/// These would outrank `NO_COLOR`.
const FORCED_COLOUR: [&str; 2] = ["FORCE_COLOR", "CLICOLOR_FORCE"];

/// What `--clear-env` keeps, because programs cannot start without it.
const ESSENTIAL: &[&str] = if cfg!(windows) {
    &["PATH", "PATHEXT", "SystemRoot", "ComSpec", "ProgramData"]
} else {
    &["PATH"]
};

/// How a program is started.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Launcher {
    /// The absolute path of the executable, with symlinks left as they are.
    pub executable: PathBuf,
    /// The launcher's own arguments, such as `-m mycli`.
    pub args: Vec<String>,
    /// Variables to set.
    pub env: Vec<(OsString, OsString)>,
    /// The program inherits none of our variables.
    pub clear_env: bool,
    pub(crate) remote: Option<Remote>,
    /// The name that it is told it has, if not its path. On Windows a link's own path is the executable.
    pub(crate) called: Option<String>,
    /// It is `docker run` or the like.
    pub(crate) starts_container: bool,
    /// The program that the executable starts, if that is one of macOS's stubs.
    pub(crate) behind_stub: Option<PathBuf>,
    /// The folder that the owner chose. What it holds may shape the program's help.
    pub(crate) directory: Option<PathBuf>,
    /// What it may not read, even when it is asked for help.
    pub(crate) hidden: Vec<PathBuf>,
    /// More of those, which start from the project.
    pub(crate) hidden_in_project: Vec<PathBuf>,
    /// The variables whose values its help must not show.
    pub(crate) masked_variables: Vec<String>,
}

/// What differs between two starts of one program.
#[derive(Default)]
pub(crate) struct Start<'a> {
    pub args: &'a [String],
    pub env: &'a [(OsString, OsString)],
    /// Variables of ours that it does not inherit.
    pub withheld: &'a [OsString],
    pub stdin: Option<&'a str>,
    /// Its input in place of `stdin`, if it is local.
    pub stdin_file: Option<&'a File>,
    pub working_dir: Option<&'a Path>,
    pub sandbox: Option<&'a Sandbox>,
}

/// What is written to a process.
pub(super) enum Input {
    Nothing,
    Text(String),
    File(File),
    /// Text after which the input stays open, for a process that leaves when it closes.
    Lifeline(String),
}

impl Launcher {
    /// Finds `program`, or the first word of `launcher`, as a shell would.
    ///
    /// # Errors
    /// The executable is missing, or the launcher or the environment options are malformed.
    pub fn find(
        program: &str,
        launcher: Option<&str>,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let mut words = launcher.map_or_else(|| Ok(vec![program.to_owned()]), split_launcher)?;
        let mut found = Self::with_environment(environment)?;
        anchor_arguments(&std::env::current_dir().unwrap_or_default(), &mut words);
        found.remote = Remote::recognise(&mut words, program)?;
        found.starts_container = remote::starts_container(&words);
        if let Some(remote) = &mut found.remote {
            // The variables are meant for the program, and `PATH` or `HOME` would mislead the client.
            remote.env =
                passed(&environment.passed).chain(assigned(&environment.assigned)?).collect();
            found.env.truncate(found.env.len() - environment.assigned.len());
            found.env.extend(passed(remote::CLIENT_VARIABLES).filter(|_| environment.clear));
        }
        let search_path =
            if found.is_remote() { std::env::var_os("PATH") } else { found.variable("PATH") };
        found.args = words.split_off(1);
        found.executable =
            match (locate(&words[0], search_path.clone()), EntryPoint::read(&words[0])) {
                (Err(_), Some(entry_point)) if launcher.is_none() => {
                    found.args = entry_point.interpreter_args();
                    python::interpreter(search_path)?
                }
                (Err(missing), _) => python::beside_us(&words[0]).ok_or(missing)?,
                (Ok(executable), _) => executable,
            };
        Ok(found)
    }

    /// The running executable.
    ///
    /// # Errors
    /// The system cannot name it, or the environment options are malformed.
    pub fn current_exe(environment: &Environment) -> Result<Self, Error> {
        let executable = std::env::current_exe()
            .map_err(|error| Error::new(format!("cannot find the running executable: {error}")))?;
        Ok(Self { executable, ..Self::with_environment(environment)? })
    }

    fn with_environment(environment: &Environment) -> Result<Self, Error> {
        #[cfg(windows)]
        super::windows_variables::complete();
        if let Some(name) = environment.passed.iter().find(|name| !is_variable_name(name)) {
            return Err(Error::new(format!("--pass-env takes a variable's name, not `{name}`"))
                .hint("to give it a value, use --env NAME=VALUE"));
        }
        let mut env: Vec<_> = passed(ESSENTIAL).filter(|_| environment.clear).collect();
        env.extend(passed(&environment.passed).chain(assigned(&environment.assigned)?));
        if env.iter().any(|(name, _)| name == TOKEN_VARIABLE) {
            return Err(Error::new(format!("{TOKEN_VARIABLE} is never given to a program"))
                .hint("it holds this server's own token; use a variable of another name"));
        }
        Ok(Self { env, clear_env: environment.clear, ..Self::default() })
    }

    /// Whether the program runs on another machine or in a container.
    pub fn is_remote(&self) -> bool {
        self.remote.is_some()
    }

    /// The command line with `args`, as a person would type it into a POSIX shell.
    pub fn command_line(&self, args: &[String]) -> String {
        let quoted_twice = self.remote.as_ref().is_some_and(Remote::joins_arguments);
        let args = args.iter().map(|arg| if quoted_twice { quote(arg) } else { arg.clone() });
        let executable =
            self.called.clone().unwrap_or_else(|| self.executable.to_string_lossy().into_owned());
        let words = [executable].into_iter().chain(self.args.iter().cloned()).chain(args);
        words.map(|word| quote(&word)).collect::<Vec<_>>().join(" ")
    }

    /// What it may not read when it is asked about `project`.
    pub(crate) fn hidden_in(&self, project: Option<&Path>) -> Vec<PathBuf> {
        let moved = self.hidden_in_project.iter().filter_map(|path| Some(project?.join(path)));
        self.hidden.iter().cloned().chain(moved).collect()
    }

    /// The value that was set for a variable, or else ours.
    pub(crate) fn variable(&self, name: &str) -> Option<OsString> {
        self.assigned(name).or_else(|| std::env::var_os(name))
    }

    /// Whether a call has this variable, whatever else it is given.
    #[cfg(windows)]
    pub(crate) fn has_variable(&self, name: &str) -> bool {
        let ours =
            PLAIN_OUTPUT.iter().map(|(name, _)| *name).chain(["PWD", super::tree::MARK_VARIABLE]);
        self.variable(name).is_some() || ours.into_iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// The same without a stub in between, which keeps a cache and so fails in a sandbox.
    pub(crate) fn without_stub(&self) -> Cow<'_, Self> {
        match &self.behind_stub {
            Some(real) => {
                Cow::Owned(Self { executable: real.clone(), behind_stub: None, ..self.clone() })
            }
            None => Cow::Borrowed(self),
        }
    }

    /// The value that the owner's options give a variable.
    pub(crate) fn assigned(&self, name: &str) -> Option<OsString> {
        let far = self.remote.iter().flat_map(|remote| &remote.env);
        let set = self.env.iter().chain(far).rfind(|(key, _)| is_same_variable(key, name));
        set.map(|(_, value)| value.clone())
    }

    pub(super) fn prepare(&self, start: &Start<'_>) -> io::Result<(Command, Input)> {
        let mut command = match start.sandbox {
            Some(sandbox) => sandbox.command(&self.executable)?,
            None => Command::new(&self.executable),
        };
        #[cfg(unix)]
        if let Some(called) = &self.called {
            std::os::unix::process::CommandExt::arg0(&mut command, called);
        }
        if self.clear_env {
            command.env_clear();
        }
        for name in FORCED_COLOUR
            .iter()
            .map(OsStr::new)
            .chain(start.withheld.iter().map(OsString::as_os_str))
        {
            command.env_remove(name);
        }
        command.envs(PLAIN_OUTPUT).envs(self.env.iter().map(|(name, value)| (name, value)));
        if let Some(remote) = &self.remote {
            let script = remote.script(start, &PLAIN_OUTPUT)?;
            command.args(remote.client_args(&script));
            return Ok((command, Input::Lifeline(script)));
        }
        command
            .args(&self.args)
            .args(start.args)
            .envs(start.env.iter().map(|(name, value)| (name, value)));
        if let Some(folder) = start.working_dir.or(self.directory.as_deref()) {
            command.current_dir(folder).env("PWD", folder);
        }
        if let Some(file) = start.stdin_file {
            return Ok((command, Input::File(file.try_clone()?)));
        }
        Ok((command, start.stdin.map_or(Input::Nothing, |text| Input::Text(text.to_owned()))))
    }
}

pub(crate) fn split_launcher(launcher: &str) -> Result<Vec<String>, Error> {
    // On Windows a backslash separates folders and escapes nothing.
    let text = if cfg!(windows) { launcher.replace('\\', r"\\") } else { launcher.to_owned() };
    shlex::split(&text).filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::new(format!("--launcher `{launcher}` is empty or has an unclosed quote"))
            .hint("write it as in a shell, such as --launcher 'python -m mycli'")
    })
}

fn is_same_variable(one: &OsStr, other: &str) -> bool {
    if cfg!(windows) { one.eq_ignore_ascii_case(other) } else { one == other }
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn passed(names: &[impl AsRef<OsStr>]) -> impl Iterator<Item = (OsString, OsString)> {
    names.iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?)))
}

fn assigned(assignments: &[String]) -> Result<Vec<(OsString, OsString)>, Error> {
    let read = |assignment: &String| match assignment.split_once('=') {
        Some((name, value)) if is_variable_name(name) => Ok((name.into(), value.into())),
        _ => Err(Error::new(format!("--env takes NAME=VALUE, not `{assignment}`"))
            .hint("to hand on one of our own variables, use --pass-env NAME")),
    };
    assignments.iter().map(read).collect()
}

/// Makes the `app.py` of `python app.py` start from `folder`, so that `working_dir` cannot select
/// another. The words of a launcher that runs the program elsewhere name files there.
pub(crate) fn anchor_arguments(folder: &Path, launcher: &mut [String]) {
    if remote::runs_elsewhere(launcher) {
        return;
    }
    for word in launcher[1..].iter_mut().filter(|word| word.contains(['.', '/'])) {
        let path = anchored(folder, Path::new(word));
        if (path.is_file() || (word.starts_with('.') && path.exists()))
            && let Some(path) = path.to_str()
        {
            *word = path.to_owned();
        }
    }
}

/// The reverse of [`split_launcher`].
pub(crate) fn join_launcher(words: &[String]) -> Result<String, Error> {
    let text = shlex::try_join(words.iter().map(String::as_str))
        .map_err(|error| Error::new(format!("the launcher cannot be used: {error}")))?;
    Ok(if cfg!(windows) { text.replace(r"\\", "\\") } else { text })
}
