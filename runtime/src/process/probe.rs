//! Running a program in order to learn about it, in a way that can do no harm.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::active_probes::{ActiveProbe, EXITING, STOP};
use super::credentials;
use super::isolation;
use super::launcher::{Launcher, Start};
use super::run::{Cleanup, Ending, Process, Wanted};
use super::scratch::{Scratch, temporary_variables};
use super::stream::Stream;
use crate::Error;
use crate::log::log;
use crate::sandbox::{Purpose, Rules, Sandbox, real_places};
use crate::secrets::without_value;
use crate::text::quote;
use crate::toolbox::Context;

/// How long a probe that has answered may be silent, beyond twice the time that its answer took.
const SILENCE: Duration = Duration::from_secs(4);
/// The same, once the program has shown that it lingers, and does not merely pause.
const SILENCE_OF_LINGERER: Duration = Duration::from_secs(1);
const SILENCE_IN_HASTE: Duration = Duration::from_millis(10);

/// Help is read in English. Where the C locale has a UTF-8 form, some programs start only in that.
const LOCALE: &str = if cfg!(target_os = "linux") { "C.UTF-8" } else { "C" };
/// Where sockets cannot be barred, these keep most HTTP libraries off the network. No port is numbered 0.
const DEAD_PROXIES: [(&str, &str); 4] = [
    ("HTTP_PROXY", "http://127.0.0.1:0"),
    ("HTTPS_PROXY", "http://127.0.0.1:0"),
    ("ALL_PROXY", "http://127.0.0.1:0"),
    ("NO_PROXY", ""),
];
/// One run of a program.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    /// The words after the launcher.
    pub args: Vec<String>,
    /// Variables to set, over the launcher's.
    pub env: Vec<(OsString, OsString)>,
    /// A local program to run in place of the launcher and its arguments.
    pub executable: Option<PathBuf>,
    /// Files to put in the scratch folder first, by relative path and contents.
    pub files: Vec<(String, String)>,
    /// `HOME` is the scratch folder too, for a program that must write there or start a daemon.
    pub scratch_home: bool,
    /// Variables to add when it is [run again](Prober::run_or_retry_in_scratch_home).
    pub retry_env: Vec<(OsString, OsString)>,
    /// It starts in an empty folder, where a command that runs by mistake finds nothing to do.
    pub in_empty_folder: bool,
    /// In the project's folder it is kept from credentials, as a read is, since a project's settings
    /// may choose the code that runs.
    pub distrusts_project: bool,
    /// It runs as on a machine without the user: with a scratch home and folder, next to no
    /// variables, and able to read only beneath these paths and the system's own.
    pub isolated: Option<Arc<[PathBuf]>>,
    /// The time after which it is killed.
    pub timeout: Duration,
    /// The caller can do without the answer, so running out of time is no failure.
    pub may_time_out: bool,
    /// Nobody waits for it, so it gives way to other processes.
    pub low_priority: bool,
    /// Whether a stream holds a whole answer. A probe that then falls silent is ended.
    pub is_answer: Option<fn(&[u8]) -> bool>,
    /// The caller can tell whether the answer is whole, so hardly any silence is waited for.
    pub is_hasty: bool,
    /// It is killed once either stream is longer than this.
    pub max_bytes: usize,
}

impl Probe {
    /// Stands for the scratch folder in `args` and in the values of `env`. No real argument can
    /// contain it.
    pub const SCRATCH: &str = "\0scratch\0";

    /// A probe with these arguments, and the default limits: ten seconds and 2 MiB.
    pub fn new(args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { args: args.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            args: Vec::new(),
            env: Vec::new(),
            executable: None,
            files: Vec::new(),
            scratch_home: false,
            retry_env: Vec::new(),
            in_empty_folder: false,
            distrusts_project: false,
            isolated: None,
            timeout: Duration::from_secs(10),
            may_time_out: false,
            low_priority: false,
            is_answer: None,
            is_hasty: false,
            max_bytes: 2 << 20,
        }
    }
}

/// What a probe printed, and how it ended.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// Its output.
    pub stdout: Vec<u8>,
    /// Its diagnostics.
    pub stderr: Vec<u8>,
    /// Its exit status, unless it was killed.
    pub code: Option<i32>,
    /// It ran out of time.
    pub timed_out: bool,
    /// It printed more than was kept.
    pub cut: bool,
    /// Where its scratch folder was.
    pub scratch: PathBuf,
}

/// What a probe's answer shows about the home that it was given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attempt {
    Succeeded,
    /// It may have failed for want of a home that it can write to.
    MayNeedHome,
    Failed,
}

/// Runs probes of one program. A probe can write only to its scratch folder, which is also its
/// `TMPDIR` and `XDG_CACHE_HOME`; it reaches no socket, and leaves no process behind.
#[derive(Debug)]
pub(crate) struct Prober {
    launcher: Launcher,
    trusted: bool,
    sandboxed: bool,
    /// Why probes cannot be confined, if nobody vouched for them either.
    unconfined: Option<String>,
    failures: AtomicUsize,
    spent_millis: AtomicU64,
    /// The program has shown that it answers only with a home that it can write to.
    needs_home: AtomicBool,
    /// One of its probes went on after its answer until it was ended.
    lingers: AtomicBool,
    /// If there are any, probes start in a scratch folder that holds these files.
    folder_files: Vec<(String, String)>,
    /// The words that the owner gave. Nothing is known yet of which are secret, so the log shows no value among them.
    owners_words: Vec<String>,
}

impl Prober {
    /// With `trust_help`, or on a system that has no sandbox, probes are bounded but not confined.
    pub fn new(launcher: &Launcher, fixed_args: &[String], trust_help: bool) -> Self {
        let unconfined = (!trust_help).then(why_unconfined).flatten();
        Self {
            launcher: launcher.clone(),
            trusted: trust_help,
            sandboxed: !trust_help && unconfined.is_none(),
            unconfined,
            failures: AtomicUsize::new(0),
            needs_home: AtomicBool::new(false),
            lingers: AtomicBool::new(false),
            spent_millis: AtomicU64::new(0),
            folder_files: Vec::new(),
            owners_words: [&launcher.args, fixed_args].concat(),
        }
    }

    /// Starts probes among these files, by relative path and contents; with none, in our own folder.
    pub(crate) fn in_folder(self, folder_files: Vec<(String, String)>) -> Self {
        Self { folder_files, ..self }
    }

    pub(crate) fn folder_files(&self) -> &[(String, String)] {
        &self.folder_files
    }

    /// How many probes so far ran out of time, could not start, or were stopped.
    pub fn failures(&self) -> usize {
        self.failures.load(Ordering::Relaxed)
    }

    /// The times of all its probes so far, added up.
    pub fn time_spent(&self) -> Duration {
        Duration::from_millis(self.spent_millis.load(Ordering::Relaxed))
    }

    /// Whether the program may be asked when nothing shows that it will only print help.
    pub fn may_experiment(&self) -> bool {
        self.sandboxed || self.trusted
    }

    /// How the program is started.
    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    /// Whether a probe can do no harm, even if it does more than print help.
    pub fn is_sandboxed(&self) -> bool {
        self.sandboxed && Sandbox::BARS_SOCKETS
    }

    /// Whether a probe can write only to its scratch folder.
    pub fn confines_writes(&self) -> bool {
        self.sandboxed
    }

    /// Why probes are not confined, unless they are or the owner lifted that.
    pub(crate) fn unconfined(&self) -> Option<&str> {
        self.unconfined.as_deref()
    }

    /// Runs one probe to its end. It blocks, so it must not be called from async code.
    ///
    /// # Errors
    /// Why it could not be run.
    pub fn run(&self, probe: &Probe) -> Result<Answer, Error> {
        let started = Instant::now();
        let outcome = self.attempt(probe);
        self.spent_millis.fetch_add(started.elapsed().as_millis() as u64, Ordering::Relaxed);
        log(|| describe(probe, &self.owners_words, &outcome, started.elapsed()));
        if !outcome.as_ref().is_ok_and(|answer| !answer.timed_out || probe.may_time_out) {
            self.failures.fetch_add(1, Ordering::Relaxed);
        }
        outcome
    }

    /// Like [`run`](Self::run), but a probe that may need a scratch home is tried again with one. If
    /// it then succeeds, later ones get it at once.
    pub fn run_or_retry_in_scratch_home(
        &self,
        probe: &Probe,
        judge: impl Fn(&Answer) -> Attempt,
    ) -> Result<Answer, Error> {
        let scratch_home = self.needs_home.load(Ordering::Relaxed);
        let first = self.run(&Probe { scratch_home, ..probe.clone() })?;
        if scratch_home || judge(&first) != Attempt::MayNeedHome {
            return Ok(first);
        }
        let env = [&probe.env[..], &probe.retry_env].concat();
        let second = self.run(&Probe { scratch_home: true, env, ..probe.clone() })?;
        self.needs_home.fetch_or(judge(&second) == Attempt::Succeeded, Ordering::Relaxed);
        Ok(second)
    }

    fn attempt(&self, probe: &Probe) -> Result<Answer, Error> {
        let _running = ActiveProbe::begin().ok_or_else(|| Error::new(EXITING))?;
        let launcher = match &probe.executable {
            _ if probe.isolated.is_some() => &isolation::launcher(&self.launcher),
            Some(executable) => &Launcher {
                executable: executable.clone(),
                args: Vec::new(),
                remote: None,
                ..self.launcher.clone()
            },
            None => &self.launcher,
        };
        if launcher.is_remote() && !self.trusted {
            return Err(Error::new(
                "no sandbox reaches a remote program; pass --trust-help to ask it for help \
                        anyway, or describe it with --spec",
            ));
        }
        let answer = self.run_in_scratch(launcher, probe).map_err(|error| {
            Error::new(format!("cannot run {}: {error}", launcher.executable.display()))
        })?;
        // A probe that was cut short must not be taken for the program's answer.
        if STOP.is_cancelled() { Err(Error::new(EXITING)) } else { Ok(answer) }
    }

    fn run_in_scratch(&self, launcher: &Launcher, probe: &Probe) -> io::Result<Answer> {
        let scratch = Scratch::new()?;
        let folder = scratch.path();
        let is_moved =
            (probe.in_empty_folder || probe.isolated.is_some() || !self.folder_files.is_empty())
                && !launcher.is_remote();
        let work = folder.join("work");
        if is_moved {
            fs::create_dir(&work)?;
        }
        let files = probe.files.iter().map(|(name, contents)| (folder.join(name), contents));
        for (path, contents) in files
            .chain(self.folder_files.iter().map(|(name, contents)| (work.join(name), contents)))
        {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, contents)?;
        }
        let mut rules = Rules {
            readable: probe.isolated.as_deref().map(isolation::readable),
            hidden: real_places(&launcher.hidden_in(launcher.directory.as_deref())),
            own_sockets: probe.scratch_home,
            ..Rules::new(Purpose::Probe, vec![folder.to_owned()])
        };
        let is_exposed = probe.distrusts_project && self.sandboxed && !is_moved;
        let withheld = if is_exposed {
            credentials::keep_from_probe(&mut rules, launcher)
        } else {
            Vec::new()
        };
        let sandbox = self.sandboxed.then(|| Sandbox::new(rules)).transpose()?;
        let args: Vec<String> = probe.args.iter().map(|arg| with_scratch(arg, folder)).collect();
        let mut env = environment(probe, folder, launcher.is_remote());
        if self.sandboxed && !Sandbox::BARS_SOCKETS {
            env.extend(DEAD_PROXIES.map(|(name, value)| (name.into(), value.into())));
        }
        let working_dir = is_moved.then_some(work.as_path());
        let start = Start {
            args: &args,
            env: &env,
            withheld: &withheld,
            sandbox: sandbox.as_ref(),
            working_dir,
            ..Start::default()
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let process = Process::launch(launcher, &start, Cleanup::Kill)?;
            if probe.low_priority {
                process.lower_priority();
            }
            Ok(Answer {
                scratch: folder.to_owned(),
                ..collect(process, probe, &self.lingers).await
            })
        })
    }
}

/// Why no probe can be confined on this system, if none can.
pub(crate) fn why_unconfined() -> Option<String> {
    Sandbox::check(Purpose::Probe).err().map(|error| error.to_string())
}

fn with_scratch(text: &str, folder: &Path) -> String {
    // Node reads a backslash inside quotes as an escape.
    text.replace(Probe::SCRATCH, &folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn environment(probe: &Probe, folder: &Path, remote: bool) -> Vec<(OsString, OsString)> {
    let home: &[&str] =
        if cfg!(windows) { &["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"] } else { &["HOME"] };
    let home = home.iter().filter(|_| probe.scratch_home || probe.isolated.is_some());
    let in_scratch = ["XDG_CACHE_HOME"].iter().chain(home).map(|name| (name.into(), folder.into()));
    let in_scratch = temporary_variables(folder).chain(in_scratch).filter(|_| !remote);
    let asked = probe.env.iter().map(|(name, value)| {
        let expanded = value.to_str().map(|value| with_scratch(value, folder).into());
        (name.clone(), expanded.unwrap_or_else(|| value.clone()))
    });
    // Otherwise Python lists a set in another order each time, and the model seems to change.
    let repeatable = ("PYTHONHASHSEED".into(), "0".into());
    let untranslated = [("LC_ALL", LOCALE), ("LANG", LOCALE), ("LANGUAGE", "C")];
    let untranslated = untranslated.map(|(name, value)| (name.into(), value.into()));
    in_scratch.chain([repeatable]).chain(untranslated).chain(asked).collect()
}

async fn collect(process: Process, probe: &Probe, lingers: &AtomicBool) -> Answer {
    let (mut answer, started) = (Answer::default(), tokio::time::Instant::now());
    let mut has_answered = false;
    let silence = match (probe.is_hasty, lingers.load(Ordering::Relaxed)) {
        (true, _) => SILENCE_IN_HASTE,
        (false, true) => SILENCE_OF_LINGERER,
        (false, false) => SILENCE,
    };
    let keep = |stream, bytes: &[u8]| {
        let kept = match stream {
            Stream::Stdout => &mut answer.stdout,
            Stream::Stderr => &mut answer.stderr,
        };
        let room = probe.max_bytes - kept.len();
        kept.extend_from_slice(&bytes[..bytes.len().min(room)]);
        answer.cut |= bytes.len() > room;
        has_answered = has_answered || probe.is_answer.is_some_and(|is_answer| is_answer(kept));
        match (answer.cut, has_answered) {
            (true, _) => Wanted::NoMore,
            (false, true) => Wanted::Until(started + started.elapsed() * 3 + silence),
            (false, false) => Wanted::More,
        }
    };
    match process.run(Some(probe.timeout), &Context::terminal(STOP.clone()), keep).await {
        Ending::Exited(code) => Answer { code: Some(code), ..answer },
        Ending::Stopped if !answer.cut => {
            lingers.fetch_or(!probe.is_hasty, Ordering::Relaxed);
            answer
        }
        ending => Answer { timed_out: matches!(ending, Ending::TimedOut(_)), ..answer },
    }
}

/// One line of the log.
fn describe(
    probe: &Probe,
    owners_words: &[String],
    outcome: &Result<Answer, Error>,
    took: Duration,
) -> String {
    let shown =
        |word: &String| if owners_words.contains(word) { without_value(word) } else { quote(word) };
    let words: Vec<_> = probe.args.iter().map(shown).collect();
    let ending = match outcome {
        Ok(Answer { code: Some(code), .. }) => format!("exit status {code}"),
        Ok(Answer { timed_out: true, .. }) => "timed out".into(),
        Ok(_) => "ended".into(),
        Err(error) => error.to_string(),
    };
    let manner = match probe {
        Probe { isolated: Some(_), .. } => " without the user's files",
        Probe { scratch_home: true, .. } => " with a scratch home",
        _ => "",
    };
    format!("probe{manner}: {} ({ending}, {} ms)", words.join(" "), took.as_millis())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::config::Environment;

    fn run(script: &str, probe: Probe) -> Answer {
        let shell = Launcher::find("sh", None, &Environment::default()).unwrap();
        let probe = Probe { args: vec!["-c".into(), script.into()], ..probe };
        Prober::new(&shell, &[], false).run(&probe).unwrap()
    }

    #[test]
    fn the_scratch_folder_is_usable_and_then_removed() {
        let files = vec![("bin/tool".into(), "#!/bin/sh\necho $TMPDIR".into())];
        let tool = format!("{}/bin/tool", Probe::SCRATCH);
        let answer =
            run(&format!("chmod +x {tool} && {tool}"), Probe { files, ..Probe::default() });
        assert_eq!(answer.code, Some(0), "{}", String::from_utf8_lossy(&answer.stderr));
        let folder = String::from_utf8(answer.stdout).unwrap();
        assert!(folder.contains("cli2mcp-") && !Path::new(folder.trim()).exists());
    }

    #[test]
    fn output_and_time_are_bounded() {
        let endless = run("yes", Probe { max_bytes: 1000, ..Probe::default() });
        assert_eq!((endless.stdout.len(), endless.cut, endless.timed_out), (1000, true, false));
        let hung =
            run("sleep 60", Probe { timeout: Duration::from_millis(50), ..Probe::default() });
        assert_eq!((hung.code, hung.timed_out), (None, true));
    }
}
