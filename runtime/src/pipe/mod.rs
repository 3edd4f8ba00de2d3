//! Filters for a call's output, in a shell's words.
//!
//! A pipe gives what the GNU tools give in the C locale, and what jq gives, or it says why not.

mod arguments;
mod ends;
mod flow;
mod grep;
#[cfg(feature = "jq")]
pub(crate) mod jq;
mod sort;
mod stages;
mod uniq;
mod wc;
mod words;

pub(crate) use stages::{DESCRIPTION, Flowing, Pipe};
