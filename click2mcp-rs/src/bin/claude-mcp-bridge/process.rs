//! Running a program with a deadline, and keeping its diagnostics.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, bail};
use cli2mcp::Context;
use cli2mcp::process::{Ending, Process, Stream, Wanted, find};
use tokio::time::Instant;

const MAX_STDERR_BYTES: usize = 16 << 10;
const MAX_OUTPUT_BYTES: usize = 32 << 20;

pub struct Finished {
    pub ending: Ending,
    pub stderr: String,
}

/// Finds `program` from our own directory, so that a call's working directory cannot supply it.
pub fn command(program: &str) -> Result<Command> {
    Ok(Command::new(find(program)?))
}

/// Runs `command` on `input` while `read` takes its standard output.
pub async fn run(
    command: Command,
    input: &str,
    deadline: Instant,
    context: &Context,
    mut read: impl FnMut(&[u8]) -> Wanted,
) -> Result<Finished> {
    let program = Path::new(command.get_program()).display().to_string();
    let process =
        Process::spawn(command, input).with_context(|| format!("cannot start {program}"))?;
    let (mut stderr, mut wanted) = (Vec::new(), Wanted::More);
    let take = |stream, bytes: &[u8]| {
        match stream {
            Stream::Stdout => wanted = read(bytes),
            Stream::Stderr => stderr.extend(bytes.iter().take(MAX_STDERR_BYTES - stderr.len())),
        }
        wanted
    };
    let ending = process.run(Some(deadline - Instant::now()), context, take).await;
    Ok(Finished { ending, stderr: String::from_utf8_lossy(&stderr).trim().into() })
}

#[derive(Debug, thiserror::Error)]
#[error("{0} timed out")]
pub struct TimedOut(String);

pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program that takes no input, and collects what it prints.
pub async fn output(command: Command, deadline: Instant, context: &Context) -> Result<Output> {
    let program = Path::new(command.get_program()).display().to_string();
    let mut stdout = Vec::new();
    let read = |bytes: &[u8]| {
        stdout.extend_from_slice(&bytes[..bytes.len().min(MAX_OUTPUT_BYTES - stdout.len())]);
        if stdout.len() < MAX_OUTPUT_BYTES { Wanted::More } else { Wanted::NoMore }
    };
    let Finished { ending, stderr } = run(command, "", deadline, context, read).await?;
    match ending {
        Ending::TimedOut(_) => Err(TimedOut(program).into()),
        Ending::Cancelled => bail!("The call was cancelled."),
        _ if stdout.len() == MAX_OUTPUT_BYTES => {
            bail!("{program} printed more than {} MB", MAX_OUTPUT_BYTES >> 20)
        }
        _ => Ok(Output {
            succeeded: ending == Ending::Exited(0),
            stdout: String::from_utf8_lossy(&stdout).into(),
            stderr,
        }),
    }
}
