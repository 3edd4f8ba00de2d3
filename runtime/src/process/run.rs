//! Sees a process through to its end. Calls, probes, `install` and the bridges all use this.

use std::future::pending;
use std::pin::pin;
use std::process::Command;
use std::time::Duration;
use std::{fmt, io};

use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::child::Child;
use super::launcher::{Input, Launcher, Start};
use super::pump::Pump;
use super::stream::Stream;
use crate::sandbox::Sandbox;
use crate::toolbox::Context;

/// How long a remote launcher has to tell the far side that the call is over.
const REMOTE_HANG_UP: Duration = Duration::from_millis(700);

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// By itself, with this status.
    Exited(i32),
    /// It died of a signal, or its status was lost; in the system's own words.
    Died(String),
    /// It was ended at this limit.
    TimedOut(Duration),
    /// It was ended with its call.
    Cancelled,
    /// It was ended because no more of it was wanted.
    Stopped,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exit status {code}"),
            Self::Died(how) => write!(f, "ended by {how}"),
            Self::TimedOut(limit) => {
                write!(f, "timed out after {} s, and was ended", limit.as_secs_f64())
            }
            Self::Cancelled => f.write_str("cancelled"),
            Self::Stopped => f.write_str("stopped on request"),
        }
    }
}

/// What the reader of a process's output says after each piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wanted {
    /// All the rest.
    More,
    /// What comes before this moment, unless a later piece says otherwise.
    Until(Instant),
    /// Nothing. The process is ended.
    NoMore,
}

/// What becomes of a process's tree once the process has exited, or is to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cleanup {
    /// It gets SIGTERM, and SIGKILL a few seconds later.
    Terminate,
    /// The same, but what a process that exits leaves behind may go on, as a daemon must.
    TerminateUnlessExited,
    Kill,
}

/// A running process that has no terminal. Its whole tree ends when it is dropped, and on Unix
/// when this process dies.
pub struct Process {
    child: Child,
    pump: Pump,
    cleanup: Cleanup,
    /// For one that leaves when its input closes: how long it gets to do so.
    hang_up: Option<Duration>,
}

impl Process {
    /// Starts `command`, with `input` as all of its standard input. It needs a tokio runtime.
    ///
    /// # Errors
    /// The system could not start it.
    pub fn spawn(command: Command, input: &str) -> io::Result<Self> {
        let (child, pump) = Pump::start(command, Input::Text(input.to_owned()), false)?;
        Ok(Self { child, pump, cleanup: Cleanup::Terminate, hang_up: None })
    }

    /// Starts a server, whose input stays open after `requests` until it is to leave.
    pub(crate) fn spawn_server(
        command: Command,
        requests: String,
        hang_up: Duration,
    ) -> io::Result<Self> {
        let (child, pump) = Pump::start(command, Input::Lifeline(requests), false)?;
        Ok(Self { child, pump, cleanup: Cleanup::Terminate, hang_up: Some(hang_up) })
    }

    pub(crate) fn launch(
        launcher: &Launcher,
        start: &Start<'_>,
        cleanup: Cleanup,
    ) -> io::Result<Self> {
        let (command, input) = launcher.prepare(start)?;
        let (child, pump) =
            Pump::start(command, input, start.sandbox.is_some_and(Sandbox::is_sealed))?;
        // A local program's input stays open: its end would pass for the end of the data.
        Ok(Self { child, pump, cleanup, hang_up: launcher.is_remote().then_some(REMOTE_HANG_UP) })
    }

    #[cfg(feature = "wrap")]
    pub(super) fn lower_priority(&self) {
        self.child.lower_priority();
    }

    /// Hands its output to `read` until it exits, runs out of time, is cancelled through `context`
    /// or is no longer wanted. Nothing of it is left running.
    pub async fn run(
        self,
        time_limit: Option<Duration>,
        context: &Context,
        read: impl FnMut(Stream, &[u8]) -> Wanted,
    ) -> Ending {
        self.run_until(pending(), watch::channel(false).1, time_limit, context, read).await
    }

    /// The same, and it is also stopped when `stop` resolves. While the reader `is_behind`, the
    /// process is left to wait with its output.
    pub(crate) async fn run_until(
        self,
        stop: impl Future<Output = ()>,
        mut is_behind: watch::Receiver<bool>,
        time_limit: Option<Duration>,
        context: &Context,
        mut read: impl FnMut(Stream, &[u8]) -> Wanted,
    ) -> Ending {
        let Self { mut child, mut pump, cleanup, hang_up } = self;
        let (wishes, wanted) = watch::channel(Wanted::More);
        let mut sink = |stream, bytes: &[u8]| {
            if !bytes.is_empty() {
                let now = read(stream, bytes);
                wishes.send_if_modified(|was| {
                    *was != Wanted::NoMore && std::mem::replace(was, now) != now
                });
            }
        };
        let out_of_time = async {
            let Some(limit) = time_limit else { return pending().await };
            sleep(limit).await;
            Ending::TimedOut(limit)
        };
        let first = async {
            tokio::select! {
                biased;
                status = child.wait() => match status {
                    Ok(status) => status.code().map_or_else(|| Ending::Died(status.to_string()), Ending::Exited),
                    Err(error) => Ending::Died(format!("an unknown cause ({error})")),
                },
                () = stop => Ending::Stopped,
                () = context.cancelled() => Ending::Cancelled,
                ending = out_of_time => ending,
                () = until_unwanted(wanted) => Ending::Stopped,
            }
        };
        let ending = pump_until(&mut pump, &mut sink, &mut is_behind, first).await;
        let has_exited = matches!(ending, Ending::Exited(_) | Ending::Died(_));
        if let Some(wait) = hang_up.filter(|_| !has_exited && cleanup != Cleanup::Kill) {
            pump.close_input();
            pump_until(&mut pump, &mut sink, &mut is_behind, timeout(wait, child.wait()))
                .await
                .ok();
        }
        match cleanup {
            Cleanup::TerminateUnlessExited if has_exited => child.release(),
            Cleanup::Terminate | Cleanup::TerminateUnlessExited => {
                pump_until(&mut pump, &mut sink, &mut is_behind, child.end(context)).await
            }
            Cleanup::Kill => child.kill().await,
        }
        pump.finish(&mut sink).await;
        ending
    }
}

async fn pump_until<T>(
    pump: &mut Pump,
    sink: &mut impl FnMut(Stream, &[u8]),
    is_behind: &mut watch::Receiver<bool>,
    until: impl Future<Output = T>,
) -> T {
    let mut until = pin!(until);
    let mut while_behind_is = async |now: bool| {
        let changed = async { is_behind.wait_for(|it| *it != now).await.is_ok() };
        tokio::select! {
            outcome = &mut until => Some(outcome),
            true = changed => None,
        }
    };
    loop {
        if let Some(outcome) = pump.run(sink, while_behind_is(false)).await {
            return outcome;
        }
        if let Some(outcome) = while_behind_is(true).await {
            return outcome;
        }
    }
}

async fn until_unwanted(mut wanted: watch::Receiver<Wanted>) {
    loop {
        let wish = *wanted.borrow_and_update();
        let expiry = async {
            match wish {
                Wanted::More => pending().await,
                Wanted::Until(moment) => sleep_until(moment).await,
                Wanted::NoMore => {}
            }
        };
        tokio::select! {
            biased;
            () = expiry => return,
            Ok(()) = wanted.changed() => {}
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use tokio_util::sync::CancellationToken;

    use super::*;

    async fn run(
        script: &str,
        limit: Option<Duration>,
        wish: impl Fn() -> Wanted,
    ) -> (Ending, String) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut printed = String::new();
        let read = |_, bytes: &[u8]| {
            printed += &String::from_utf8_lossy(bytes);
            wish()
        };
        let context = Context::terminal(CancellationToken::new());
        (Process::spawn(command, "sent").unwrap().run(limit, &context, read).await, printed)
    }

    #[tokio::test]
    async fn each_way_to_end_is_told_with_what_was_printed() {
        let (soon, endless) = (Duration::from_millis(20), "cat; exec sleep 600");
        assert_eq!(
            run("cat; exit 3", None, || Wanted::More).await,
            (Ending::Exited(3), "sent".into())
        );
        assert_eq!(run(endless, Some(soon), || Wanted::More).await.0, Ending::TimedOut(soon));
        assert_eq!(run(endless, None, || Wanted::NoMore).await, (Ending::Stopped, "sent".into()));
        assert_eq!(
            run(endless, None, || Wanted::Until(Instant::now() + soon)).await,
            (Ending::Stopped, "sent".into())
        );
    }
}
