//! Serves the tools of a Sound Suite backend, which speaks HTTP, to MCP clients.

mod backend;
mod body;
mod bridge;
mod catalogue;
mod config;
mod events;
mod headers;
mod job;
mod listing;
mod params;
mod shell;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use cli2mcp::McpTools;

use crate::bridge::Bridge;
use crate::config::Config;

/// Serve the tools of Sound Suite, or of a backend with the same HTTP API, to MCP clients
///
/// With no command it serves MCP on stdio.
#[derive(Parser, McpTools)]
#[command(name = "sound-suite-bridge", version)]
struct Cli {
    #[command(flatten)]
    #[mcp(config)]
    config: Config,
    #[command(subcommand)]
    command: Option<Command>,
}

/// These are for the shell alone: clients get the backend's catalogue and nothing else.
#[derive(Subcommand, McpTools)]
enum Command {
    /// Print the tools that are ready, as JSON
    #[mcp(skip, handler = shell::tools)]
    Tools,
    /// Call one tool, and print its result
    #[mcp(skip, handler = shell::call)]
    Call(shell::CallArgs),
    /// Report that the backend is healthy, or why it is not (status 1)
    #[mcp(skip, handler = shell::probe)]
    Probe,
}

fn main() -> ExitCode {
    Cli::app().state(Bridge::new).toolbox(|bridge| bridge).serve_by_default().parse_or_serve();
    ExitCode::SUCCESS
}
