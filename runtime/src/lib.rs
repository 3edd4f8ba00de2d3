//! Serve a clap app, or any command-line program, as typed MCP tools.

mod app;
pub mod cli;
pub mod commands;
mod error;
mod install;
pub mod model;
pub mod options;
pub mod output;
pub mod process;
mod sandbox;
mod secrets;
pub mod server;
mod skill;
pub mod sources;
#[doc(hidden)]
pub mod spec;
mod suggest;
pub mod toolbox;

#[doc(hidden)]
pub use app::__private;
pub use app::{App, Call, IntoReply, Json, McpTools, parse_json};
pub use cli2mcp_derive::McpTools;
pub use error::Error;
pub use schemars;
pub use toolbox::{Context, Reply, Toolbox};
