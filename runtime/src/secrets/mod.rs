//! Tells secrets by their names and shapes, and masks them.

mod help;
mod json;
mod line;
mod mask;
mod names;
pub(crate) mod parser;
#[cfg(feature = "wrap")]
mod prose;
mod random;
mod redactor;
mod text;

pub(crate) use help::{HelpSecrets, OwnDefaults, find_defaults};
pub(crate) use json::{mask_arguments, without_masked_values};
pub(crate) use line::{is_secret_option, is_secret_positional, mask_line, without_value};
pub(crate) use mask::{HELP_MASK, MASK};
pub(crate) use names::{TOKEN_VARIABLE, may_name_a_secret};
pub(crate) use parser::{PLACEHOLDER, is_ambient, items, text_of, without_withheld_defaults};
pub(crate) use random::random_word;
pub(crate) use redactor::Masking;
pub use redactor::Redactor;
pub(crate) use text::{holds_key, is_secret_variable, mask_text, mask_words};
