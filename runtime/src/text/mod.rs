//! Plain text: what a terminal would show of some bytes, short forms, and suggestions.
mod clean;
mod prose;
mod quoting;
mod suggest;

pub(crate) use clean::Cleaner;
pub use clean::clean;
pub(crate) use prose::{append, shorten};
pub(crate) use quoting::{quote, quoted, visible};
pub(crate) use suggest::{did_you_mean, nearest};
