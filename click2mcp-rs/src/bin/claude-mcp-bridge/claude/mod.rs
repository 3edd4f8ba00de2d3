//! The Claude Code CLI: how it is started, and what it says.

mod capabilities;
pub mod environment;
pub mod login;
mod outcome;
mod toolset;
mod transcript;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use cli2mcp::Context;
use tokio::time::Instant;

pub use self::capabilities::Capabilities;
pub use self::outcome::Outcome;
pub use self::toolset::Toolset;
pub use self::transcript::Transcript;
use crate::config::{Config, Effort};
use crate::process;

const FIXED_FLAGS: [&str; 8] = [
    "-p",
    // Only the stream holds an answer that a timeout or the budget cuts short.
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    // No hooks, plugins or servers, and no path or `@path` outside the working directory.
    // `--bare` would not confine paths, and would ignore a subscription.
    "--safe-mode",
    "--restricted",
    "--strict-mcp-config",
    "--permission-mode=dontAsk",
];

/// One question for Claude, with everything resolved and checked.
pub struct Request {
    pub prompt: String,
    pub tools: Toolset,
    pub schema: Option<String>,
    pub model: String,
    pub effort: Option<Effort>,
    pub resume: Option<String>,
    pub persist: bool,
    pub directory: PathBuf,
    pub timeout: Duration,
    /// How much of the timeout went into preparing the prompt.
    pub time_used: Duration,
    pub budget_usd: Option<f64>,
    /// What the caller should be told beside the answer.
    pub notes: Vec<String>,
}

impl Request {
    /// Each value is joined to its flag, so that none can be read as another flag.
    fn flags(&self) -> impl Iterator<Item = String> {
        let flags = [
            Some(format!("--model={}", self.model)),
            self.effort.map(|effort| format!("--effort={effort}")),
            self.budget_usd.map(|amount| format!("--max-budget-usd={amount}")),
            self.schema.as_ref().map(|schema| format!("--json-schema={schema}")),
            self.resume.as_ref().map(|id| format!("--resume={id}")),
            (!self.persist).then(|| "--no-session-persistence".into()),
        ];
        self.tools.flags().chain(flags.into_iter().flatten())
    }
}

/// One run of the CLI.
pub struct Attempt {
    pub transcript: Transcript,
    pub outcome: Outcome,
}

/// The CLI, with only the variables that it may see.
pub fn command(config: &Config) -> Result<Command> {
    let mut command = process::command(&config.cli_path)
        .context("The Claude Code CLI (CLAUDE_CLI_PATH) was not found")?;
    command.env_clear().envs(environment::allowed(config));
    Ok(command)
}

pub async fn attempt(
    config: &Config,
    request: &Request,
    deadline: Instant,
    context: &Context,
) -> Result<Attempt> {
    let mut command = command(config)?;
    command.args(FIXED_FLAGS).args(request.flags()).current_dir(&request.directory);
    // Our own words come first, since a leading `/` would run a slash command.
    let input = format!("Request:\n\n{}", request.prompt);
    let mut transcript = Transcript::default();
    let finished =
        process::run(command, &input, deadline, context, |bytes| transcript.read(bytes)).await?;
    transcript.end_line();
    Ok(Attempt { outcome: Outcome::of(&transcript, &finished), transcript })
}
