//! Keeps secrets, and the user's own settings, out of what a parser's objects tell.
pub(crate) mod defaults;
mod help_page;

pub(crate) use defaults::{PLACEHOLDER, is_ambient, items, text_of};
pub(crate) use help_page::without_withheld_defaults;
