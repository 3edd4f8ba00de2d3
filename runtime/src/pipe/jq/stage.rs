//! Runs jq in a copy of this executable, since a filter cannot be interrupted and may take any
//! amount of memory or stack.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use super::super::flow::{Halt, Input, Output, PIECE_BYTES, Stage};
use super::request::Request;
use super::{child, compile, limits};
use crate::refusal::Refusal;

/// The words that make this executable act as jq. No parser sees them, so help and completions
/// lack them. They start with a verb, since an app may take any other word as a value of its own.
const ENTRY: [&str; 2] = ["call", "--as-pipe-filter"];
/// How often a silent jq is checked for being unwanted.
const STOP_PERIOD: Duration = Duration::from_millis(50);

/// The words that lead from this executable's name to its verbs.
static LEADING_WORDS: OnceLock<Vec<String>> = OnceLock::new();

/// Acts as jq if `args` say so. Otherwise notes how a copy of this executable gets here.
pub(crate) fn enter(leading_words: &[String], args: &[OsString]) -> Option<ExitCode> {
    LEADING_WORDS.get_or_init(|| leading_words.to_vec());
    let (_, words) = args.split_first_chunk::<2>().filter(|(entry, _)| **entry == ENTRY)?;
    Some(child::main(words.iter().map(|word| word.to_string_lossy().into_owned()).collect()))
}

pub(in crate::pipe) struct Jq {
    args: Vec<String>,
    /// As in a shell, only the last stage's status counts.
    is_last: bool,
}

impl Jq {
    pub fn parse(words: &[String], is_last: bool) -> Result<Self, Refusal> {
        let Some(leading) = LEADING_WORDS.get() else {
            return Err(Refusal::unavailable(
                "has jq, which needs a server that its `serve` verb started.",
            ));
        };
        if words.iter().any(|word| word.contains('\0')) {
            return Err(Refusal::invalid("gives jq a NUL character.").hint(r"Write \u0000."));
        }
        limits::on_deep_stack(|| compile::compile(&Request::parse(words)?).map(drop))
            .map_err(|error| Refusal::unavailable(format!("cannot be checked now: {error}.")))??;
        Ok(Self { args: [leading, &ENTRY.map(str::to_owned)[..], words].concat(), is_last })
    }

    fn spawn(&self) -> io::Result<Child> {
        // This still leads to what runs after an upgrade has replaced the file.
        let own = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(own);
        // A multicall app goes by the name that it is called.
        #[cfg(unix)]
        if let Some(called) = std::env::args_os().next() {
            std::os::unix::process::CommandExt::arg0(&mut command, called);
        }
        command.args(&self.args).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }

    fn verdict(&self, child: &mut Child) -> Result<(), Halt> {
        let mut said = Vec::new();
        child.stderr.take().map(|stderr| stderr.take(PIECE_BYTES as u64).read_to_end(&mut said));
        let (status, said) = (child.wait().map_err(failed)?, String::from_utf8_lossy(&said));
        Err(Halt::Failed(match status.code() {
            Some(0) => return Ok(()),
            Some(child::UNTRUE) if !self.is_last => return Ok(()),
            Some(child::UNTRUE) => "-e found no last output, or false or null".into(),
            Some(child::FAILED) => said.trim_end().into(),
            _ => limits::explain(status, &said),
        }))
    }
}

impl Stage for Jq {
    fn run(&self, input: Input, output: &mut Output) -> Result<(), Halt> {
        let mut child = self.spawn().map_err(failed)?;
        let outcome = exchange(&mut child, input, output).and_then(|()| self.verdict(&mut child));
        child.kill().ok();
        child.wait().ok();
        outcome
    }
}

/// Feeds the child and passes on what it prints, until it closes its stdout.
fn exchange(child: &mut Child, mut input: Input, output: &mut Output) -> Result<(), Halt> {
    let (mut stdin, mut stdout) =
        child.stdin.take().zip(child.stdout.take()).ok_or(Halt::Unwanted)?;
    let limits = input.limits.clone();
    let (halt, halted) = mpsc::channel();
    // Nobody waits for this thread, since jq may end while the program is silent.
    let feed = move || loop {
        match input.piece() {
            Ok(Some(piece)) if stdin.write_all(&piece).is_ok() => {}
            Ok(_) => return,
            Err(why) => return drop(halt.send(why)),
        }
    };
    thread::Builder::new().spawn(feed).map_err(failed)?;
    let (print, printed) = mpsc::sync_channel(1);
    let read = move || {
        let mut buffer = vec![0; PIECE_BYTES];
        while let Ok(size @ 1..) = stdout.read(&mut buffer)
            && print.send(buffer[..size].to_vec()).is_ok()
        {}
    };
    thread::Builder::new().spawn(read).map_err(failed)?;
    loop {
        match printed.recv_timeout(STOP_PERIOD) {
            Ok(piece) => output.write(&piece)?,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return halted.try_recv().map_or(Ok(()), Err);
            }
        }
        output.flush()?;
        limits.go_on()?;
    }
}

fn failed(error: io::Error) -> Halt {
    Halt::Failed(format!("it could not run: {error}"))
}
