//! Usage lines, read as a grammar.

mod form;
mod grammar;
mod lines;

pub(crate) use form::{Slot, UsageFlag, UsageLine};
pub(crate) use lines::{Block, after_any_name, arguments};
