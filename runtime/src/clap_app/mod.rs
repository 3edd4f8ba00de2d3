//! Serves a clap app from inside itself.

mod builder;
mod declared;
mod definition;
mod derive;
mod dry_parser;
mod field_names;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod handler;
mod handler_threads;
mod in_process;
mod into_reply;
mod launch;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod metadata;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod missing_derive;
#[allow(missing_docs, reason = "public only for generated code")]
pub(crate) mod probe;
mod program_within;
pub(crate) mod schema;
#[cfg(test)]
mod tests;
mod verify;
mod walker;

pub use builder::App;
pub use derive::McpTools;
pub use handler::Call;
pub use into_reply::{IntoReply, Json};
pub use schema::parse_json;
pub use walker::walk;

/// Compiles the code in the guide.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/derive.md")]
struct Guide;

/// Compiles the code in the README.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
