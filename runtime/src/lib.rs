//! Serve a clap app, or any command-line program, as typed MCP tools.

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
mod source;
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
