//! A server's options: as they were typed, and resolved into the part that each consumer needs.
mod options;

pub(crate) use options::{Listing, Options, SourceChoice, WrapOptions};
