//! Serve a clap app as typed [MCP](https://modelcontextprotocol.io) tools, so that an AI agent can use it.
//!
//! Derive [`McpTools`], and call `parse_or_serve` in place of `parse`:
//!
//! ```no_run
//! use clap::Parser;
//! use cli2mcp::McpTools;
//!
//! #[derive(Parser, McpTools)]
//! #[command(name = "notes")]
//! enum Cli {
//!     /// List the notes
//!     #[mcp(read_only)]
//!     List {
//!         #[arg(long, default_value_t = 20)]
//!         limit: u32,
//!     },
//!     /// Remove a note
//!     #[mcp(destructive)]
//!     Remove { id: String },
//! }
//!
//! match Cli::parse_or_serve() {
//!     Cli::List { limit } => println!("the first {limit} notes"),
//!     Cli::Remove { id } => println!("removed {id}"),
//! }
//! ```
//!
//! The app parses its own command lines as before, and gains an `mcp` command:
//!
//! ```sh
//! notes mcp inspect                          # the tools notes_list and notes_remove
//! notes mcp call notes_list '{"limit": 5}'
//! notes mcp install --client claude-code     # or have a client start `notes mcp serve`
//! ```
//!
//! Each call is checked with the app's own parser, and then runs the app as a subprocess. To run a
//! command inside the server and share state, give it a handler; see [`Call`]. [`App`] has the
//! other settings, and serves an app that uses clap's builder.
//!
//! # Features
//!
#![doc = include_str!("features.md")]
// What only the wrapper uses is still checked without it, and then left out of the executable.
#![cfg_attr(not(feature = "wrap"), allow(dead_code, unused_imports))]

#[macro_use]
mod frameworks;

mod argv;
mod clap_app;
pub mod cli;
mod config;
#[cfg(feature = "wrap")]
mod discover;
mod enrich;
mod error;

mod help;
#[cfg(feature = "install")]
mod install;
mod jobs;
mod log;
pub mod model;
mod output;
mod pipe;
mod policy;
mod pool;
pub mod process;
mod refusal;
mod sandbox;
mod secrets;
mod server;
mod server_config;
mod source;
#[cfg(feature = "spec")]
mod spec;
mod text;
pub mod toolbox;
mod tools;

pub use cli2mcp_derive::McpTools;
pub use schemars;

pub use clap_app::{App, Call, IntoReply, Json, McpTools, parse_json};
pub use error::Error;
pub use jobs::{NoTurn, Queue, Turn};
pub use secrets::Redactor;
pub use toolbox::{Context, Reply, Toolbox};

/// Where a model can come from.
pub mod sources {
    /// Reads the model from a `clap::Command`.
    pub mod clap {
        pub use crate::clap_app::walk;
    }
}

/// What generated code uses. It is no part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use inventory::submit;

    pub use crate::clap_app::handler::Handler;
    pub use crate::clap_app::metadata::{Grammar, Metadata, Pin};
    pub use crate::clap_app::missing_derive::{
        Declaring, shape_of_enum, shape_of_names, shape_of_struct,
    };
    pub use crate::clap_app::probe::{Derived, Foreign, Probe, WithSchema, WithoutSchema};
    pub use crate::clap_app::schema::{input_schema, output_schema};
}

/// What the fuzz targets call. It is no part of the public API.
#[cfg(feature = "wrap")]
#[doc(hidden)]
pub mod __fuzz {
    pub use crate::discover::read_command;
    pub use crate::spec::rewrite;
    pub use crate::text::clean;
}

pub use output::exact_json;
