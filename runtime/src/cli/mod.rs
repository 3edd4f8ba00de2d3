//! The verbs that `cli2mcp` and `mycli mcp` share.

mod app;
mod call;
mod completions;
#[cfg(feature = "wrap")]
mod doctor;
mod extras;
mod inspect;
mod install;
#[cfg(feature = "wrap")]
mod items;
mod print;
mod project;
mod request;
mod served;
mod skill;
mod spec;
mod understanding;
#[cfg(feature = "wrap")]
mod wrap;

pub(crate) use app::{AppFront, app_verbs, run_app};
pub use print::print_reply;
pub(crate) use served::Served;
#[cfg(feature = "wrap")]
pub use wrap::main;
