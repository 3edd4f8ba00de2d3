//! Text to model, with no I/O: help pages, their usage lines, and manuals. Any text gives a result.
mod brackets;
mod commands;
mod context;
mod definitions;
mod dialect;
mod entries;
mod examples;
mod further_pages;
mod groups;
mod hints;
mod labels;
mod layout;
mod loose_commands;
pub(crate) mod manual;
mod modes;
mod notation;
mod option_entry;
mod option_head;
mod options;
mod page;
mod phrases;
mod placement;
mod pointer;
mod positionals;
mod prose;
mod rows;
mod sections;
mod tags;
#[cfg(test)]
mod tests;
mod topic;
mod usage;
mod value_lists;
mod values;
mod write;

pub(crate) use brackets::{
    chunks, enclosed, has_any, is_command_name, is_upper, split_at_gap, split_outside,
    strip_ellipsis, unquote,
};
pub(crate) use commands::stub;
pub(crate) use context::PageContext;
pub(crate) use dialect::{CommandRows, Dialect, DotsApart, HelpRoute, OptionsInProse, PageFacts};
pub(crate) use examples::split_caption;
pub(crate) use labels::{
    bare, closed_choices, guessed_kind, named_kind, names_a_command, plain_choices,
    stands_for_command, stands_for_options, type_name,
};
pub(crate) use layout::tidy;
pub(crate) use manual::{Documented, documented, documented_commands, overlap};
pub(crate) use notation::Notation;
pub(crate) use option_entry::read_placeholders;
pub(crate) use option_head::Head;
pub(crate) use page::{Page, PageText};
pub(crate) use phrases::act_alone;
pub(crate) use pointer::Pointer;
pub(crate) use prose::SHORTCUT_LABEL;
pub(crate) use tags::{Tags, is_range, note_items};
pub(crate) use topic::Topic;
pub(crate) use write::help_text;
