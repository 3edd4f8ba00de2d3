//! Tells secrets by their names and shapes, and masks them.

mod names;
mod text;

#[cfg(feature = "wrap")]
pub(crate) use names::{is_suspect_name, is_suspect_variable, password_in_url};
pub(crate) use names::{may_name_a_secret, names_a_secret, shows_a_secret};
pub(crate) use text::{mask_text, mask_words};
#[cfg(feature = "wrap")]
pub(crate) use text::{offset_in, replace_all};

/// What stands in a secret's place.
pub(crate) const MASK: &str = "[redacted]";
