//! Running a program to its end, with a deadline.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use cli2mcp::Context;
use cli2mcp::process::{Child, find};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

const MAX_STDERR: u64 = 16 << 10;
const MAX_OUTPUT: usize = 32 << 20;
/// How long the pipes may stay open once the process tree has ended.
const DRAIN: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Cancelled,
    /// The reader wanted no more.
    Stopped,
}

pub struct Finished {
    pub ending: Ending,
    pub stderr: String,
}

/// Finds `program` from our own directory, so that a call's working directory cannot supply it.
pub fn command(program: &str) -> Result<Command> {
    Ok(Command::new(find(program)?))
}

/// Runs `command` on `input` while `read` takes its output, and leaves nothing running.
/// If `read` breaks off, the process is ended.
pub async fn run<F: Future<Output = ControlFlow<()>>>(
    command: Command,
    input: &str,
    deadline: Instant,
    context: &Context,
    read: impl FnOnce(ChildStdout) -> F,
) -> Result<Finished> {
    let program = Path::new(command.get_program()).display().to_string();
    let mut child = Child::spawn(command).with_context(|| format!("cannot start {program}"))?;
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("a new child has all three streams");
    };

    let stop = CancellationToken::new();
    let mut diagnostics = Vec::new();
    // A pipe fails only when the process has gone, and its ending tells why.
    let streams = async {
        tokio::join!(
            async move { stdin.write_all(input.as_bytes()).await.ok() },
            async { read(stdout).await.map_break(|()| stop.cancel()) },
            async {
                (&mut stderr).take(MAX_STDERR).read_to_end(&mut diagnostics).await.ok();
                tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok()
            },
        )
    };
    let ended = CancellationToken::new();
    let supervise = async {
        let ending = tokio::select! {
            status = child.wait() => status.map(Ending::Exited),
            () = sleep_until(deadline) => Ok(Ending::TimedOut),
            () = context.cancelled() => Ok(Ending::Cancelled),
            () = stop.cancelled() => Ok(Ending::Stopped),
        };
        child.end(context).await;
        ended.cancel();
        ending
    };
    let drain = async {
        tokio::select! {
            _ = streams => {}
            () = async { ended.cancelled().await; sleep(DRAIN).await } => {}
        }
    };
    let (ending, ()) = tokio::join!(supervise, drain);
    Ok(Finished { ending: ending?, stderr: String::from_utf8_lossy(&diagnostics).trim().into() })
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program that takes no input, and collects what it prints.
pub async fn output(command: Command, deadline: Instant, context: &Context) -> Result<Output> {
    let program = Path::new(command.get_program()).display().to_string();
    let mut bytes = Vec::new();
    let buffer = &mut bytes;
    let read = |stdout: ChildStdout| async move {
        match stdout.take(MAX_OUTPUT as u64).read_to_end(buffer).await {
            Ok(..MAX_OUTPUT) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    };
    let Finished { ending, stderr } = run(command, "", deadline, context, read).await?;
    match ending {
        Ending::Exited(status) if bytes.len() < MAX_OUTPUT => {
            Ok(Output { status, stdout: String::from_utf8_lossy(&bytes).into(), stderr })
        }
        Ending::TimedOut => bail!("{program} timed out"),
        Ending::Cancelled => bail!("The call was cancelled."),
        _ => Err(anyhow!("{program} printed more than {} MB", MAX_OUTPUT >> 20)),
    }
}
