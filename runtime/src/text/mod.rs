//! Plain text: what a terminal would show of some bytes, short forms, and suggestions.
mod boundary;
mod case;
mod clean;
mod pattern;
mod prose;
mod quoting;
mod suggest;

pub(crate) use boundary::CharBoundary;
pub(crate) use case::{camel_case, snake_case};
pub use clean::clean;
pub(crate) use clean::{Cleaner, continues_character};
pub(crate) use pattern::is_matched;
pub(crate) use prose::{append, shorten};
pub(crate) use quoting::{between_percents, quote, quoted, visible};
pub(crate) use suggest::{did_you_mean, nearest};
