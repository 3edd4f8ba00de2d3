//! Claude Code as MCP tools, and as the same commands in a shell.

mod ask;
mod changes;
mod claude;
mod config;
mod files;
mod git;
mod patches;
mod piped;
mod process;
mod redact;
mod report;
mod sessions;
mod tools;

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use cli2mcp::{Context, Error, McpTools, Queue};
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::sessions::Sessions;
use crate::tools::{list_sessions, ping, query, review, search, structured};

/// Ask Claude Code from any MCP client. With no command, this serves MCP on stdio.
///
/// From a shell, text that is piped into a command joins its prompt.
#[derive(Parser, McpTools)]
#[command(name = "claude-mcp-bridge", version, after_help = config::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// The tools that ask Claude are not read-only, since the CLI saves each conversation.
#[derive(Subcommand, McpTools)]
enum Command {
    /// Ask Claude, with text files or images as context
    ///
    /// Claude can read and search the working directory, but cannot change it or run commands.
    /// Unless set otherwise: sonnet, with 60 s to answer, or 120 s with images.
    #[mcp(handler = query, read_only = false, destructive = false, idempotent = false, open_world)]
    Query(query::Args),
    /// Have Claude produce JSON that fits a JSON Schema
    ///
    /// The first block of the result is the JSON alone. Unless set otherwise: sonnet, with 60 s to
    /// answer.
    #[mcp(handler = structured, read_only = false, destructive = false, idempotent = false, open_world)]
    Structured(structured::Args),
    /// Have Claude review the changes in a git repository
    ///
    /// Claude gets the diff and explores the code around it, but cannot change anything. Unless set
    /// otherwise: opus at high effort, with 300 s to answer, or 120 s for a quick review.
    #[mcp(handler = review, read_only = false, destructive = false, idempotent = false, open_world)]
    Review(review::Args),
    /// Have Claude search the web, and answer with sources
    ///
    /// Unless set otherwise: sonnet at medium effort, with 120 s to answer.
    #[mcp(handler = search, read_only = false, destructive = false, idempotent, open_world)]
    Search(search::Args),
    /// List this server's conversations of the last 24 hours, with their turns and total cost
    #[command(alias = "listSessions")]
    #[mcp(handler = list_sessions, read_only, destructive = false, idempotent, open_world = false)]
    ListSessions,
    /// Check, at no cost, that Claude Code is installed and logged in, and show the settings
    #[mcp(handler = ping, read_only, destructive = false, idempotent, open_world = false)]
    Ping,
}

/// What all calls share.
struct Bridge {
    config: Config,
    queue: Queue,
    sessions: Sessions,
}

impl Bridge {
    fn from_env() -> anyhow::Result<Self> {
        let config = Config::from_env()?;
        warn_of_billing(&config)?;
        Ok(Self {
            queue: Queue::new(config.max_concurrent.into(), None),
            sessions: Sessions::default(),
            config,
        })
    }
}

/// The start waits for this, so that the warning comes before anything is spent.
fn warn_of_billing(config: &Config) -> std::io::Result<()> {
    const LIMIT: Duration = Duration::from_secs(5);
    let check = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let context = Context::terminal(CancellationToken::new());
        if let Some(warning) = runtime.block_on(claude::login::outranked(config, LIMIT, &context)) {
            eprintln!("warning: {warning}");
        }
        Ok(())
    };
    // The state may be built inside the server's runtime, where a second one cannot run.
    std::thread::scope(|scope| scope.spawn(check).join().expect("the check does not panic"))
}

type Call = cli2mcp::Call<Bridge>;

fn main() -> ExitCode {
    Cli::app()
        .state(|()| Bridge::from_env())
        .bare_tool_names()
        .camel_case()
        .no_hatches()
        .instructions(
            "These tools put a question to Claude Code, which takes time and may cost money. \
             To follow up on an answer, pass the sessionId that came with it.",
        )
        .serve_by_default()
        .parse_or_serve();
    Error::new("no command was given").hint("see claude-mcp-bridge --help").report()
}
