//! The verbs that `cli2mcp` and `mycli mcp` share.

#[cfg(feature = "wrap")]
mod adapter;
mod app;
mod call;
mod completions;
#[cfg(feature = "wrap")]
mod doctor;
#[cfg(any(feature = "completions", feature = "man", feature = "skill", feature = "spec"))]
mod extras;
mod inspect;
#[cfg(feature = "install")]
mod install;
#[cfg(feature = "wrap")]
mod items;
mod own_verbs;
mod print;
mod progress;
mod project;
mod request;
mod served;
#[cfg(feature = "skill")]
mod skill;
#[cfg(feature = "spec")]
mod spec;
#[cfg(feature = "wrap")]
mod tool_words;
mod understanding;
#[cfg(feature = "wrap")]
mod wrap;

pub(crate) use app::{AppFront, app_verbs, run_app};
pub use print::print_reply;
pub(crate) use served::Served;
#[cfg(feature = "wrap")]
pub use wrap::main;
