//! `jq`.
//!
//! jaq parses and runs the filter. Its own values and part of its library differ from jq's, as in
//! `4 / 2` or `{} | .a.b = 1`, so it gets values and functions that behave as jq's do.

mod arithmetic;
mod child;
mod compile;
mod formats;
mod functions;
mod limits;
mod number;
mod paths;
mod read;
mod regex;
mod request;
mod rewrite;
mod stage;
mod time;
mod traits;
mod value;
mod write;

pub(super) use stage::Jq;
pub(crate) use stage::enter;
