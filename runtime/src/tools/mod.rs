//! Serves a command model as tools: their names and schemas, the listing, search, and the way of a call.

mod builtin;
mod catalog;
mod commands;
mod description;
mod execute;
mod first_listing;
mod kept_listing;
mod learning;
mod listing;
mod lookup;
mod names;
mod plan;
mod request;
mod room;
mod schema;
mod search;
mod served_program;
mod serving;
mod set;
mod toolset;

pub(crate) use builtin::{BuiltIn, BuiltInNames};
pub(crate) use catalog::{Catalog, CommandTool};
pub(crate) use commands::Commands;
pub(crate) use learning::Progress;
#[cfg(feature = "wrap")]
pub(crate) use names::is_named_after;
pub(crate) use names::tool_name;
pub(crate) use request::ToolRequest;
pub(crate) use room::json_size;
pub(crate) use served_program::{InProcess, Invocation, Membership, ServedProgram, Style};
pub(crate) use set::{Absent, LEFT_OUT, Member, ProgramSet, Programs};
pub(crate) use toolset::Toolset;
