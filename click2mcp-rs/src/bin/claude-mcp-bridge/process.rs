//! Running a program with a deadline, and keeping its diagnostics.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, bail, ensure};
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

/// All that a program prints, up to a limit.
#[derive(Default)]
pub struct Printed(Vec<u8>);

impl Printed {
    pub fn read(&mut self, bytes: &[u8]) -> Wanted {
        self.0.extend_from_slice(&bytes[..bytes.len().min(MAX_OUTPUT_BYTES - self.0.len())]);
        if self.0.len() < MAX_OUTPUT_BYTES { Wanted::More } else { Wanted::NoMore }
    }

    pub fn text(&self, program: &str) -> Result<String> {
        let limit = MAX_OUTPUT_BYTES >> 20;
        ensure!(self.0.len() < MAX_OUTPUT_BYTES, "{program} printed more than {limit} MB");
        Ok(String::from_utf8_lossy(&self.0).into())
    }
}

pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program that takes no input, and collects what it prints.
pub async fn output(command: Command, deadline: Instant, context: &Context) -> Result<Output> {
    let program = Path::new(command.get_program()).display().to_string();
    let mut printed = Printed::default();
    let Finished { ending, stderr } =
        run(command, "", deadline, context, |bytes| printed.read(bytes)).await?;
    match ending {
        Ending::TimedOut(_) => bail!("{program} timed out"),
        Ending::Cancelled => bail!("The call was cancelled."),
        _ => Ok(Output {
            succeeded: ending == Ending::Exited(0),
            stdout: printed.text(&program)?,
            stderr,
        }),
    }
}
