//! The verbs that `cli2mcp` and `mycli mcp` share.

mod app;
mod call;
mod completions;
mod extras;
mod inspect;
mod install;
mod request;
mod served;
mod skill;
mod spec;
#[cfg(feature = "wrap")]
mod wrap;

use std::io::Write;

pub(crate) use app::{AppFront, app_verbs, run_app};
pub use call::print_reply;
pub(crate) use served::Served;
#[cfg(feature = "wrap")]
pub use wrap::{command, main};

/// Prints to standard output, where a reader that has left (`| head`) is no error.
fn print(text: &str) {
    let mut out = std::io::stdout().lock();
    let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}
