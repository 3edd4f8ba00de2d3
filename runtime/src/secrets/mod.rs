//! Tells secrets by their names and shapes, and masks them.

mod help;
mod names;
pub(crate) mod parser;
mod redactor;
mod text;

pub(crate) use help::{HELP_MASK, OwnDefaults, Secrets, find_defaults};
pub(crate) use names::{may_name_a_secret, names_a_secret, shows_a_secret};
pub(crate) use parser::{PLACEHOLDER, is_ambient, text_of, without_withheld_defaults};
pub(crate) use redactor::{Masking, Redactor};
pub(crate) use text::{mask_text, mask_words};

/// What stands in a secret's place.
pub(crate) const MASK: &str = "[redacted]";
