//! Text to model, with no I/O: help pages, their usage lines, and manuals. Any text gives a result.
mod brackets;
mod commands;
mod entries;
mod framework;
mod fuller;
mod groups;
mod layout;
pub(crate) mod manual;
mod option_entry;
mod option_head;
mod options;
mod page;
mod phrases;
mod placement;
mod pointers;
mod positionals;
mod prose;
mod rows;
mod sections;
mod tags;
#[cfg(test)]
mod tests;
mod usage;
mod values;

pub(crate) use framework::Framework;
pub(crate) use layout::tidy;
pub(crate) use manual::documented_options;
pub(crate) use page::{Page, PageContext};
pub(crate) use pointers::Pointer;
