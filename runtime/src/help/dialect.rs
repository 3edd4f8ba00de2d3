//! The traits in which one framework's help differs from another's. Pages are read by these alone.

use super::labels::{
    choices_with_default, guessed_kind, named_kind, stands_for_command, stands_for_options,
};
use super::option_head::Head;
use super::pointer::Pointer;
use super::tags::Tags;
use super::topic::Topic;
use crate::model::{Arity, Choice, Command, Kind, Opt};

/// How a framework writes help. A framework starts from [`LIBRARY`](Self::LIBRARY) or
/// [`HANDWRITTEN`](Self::HANDWRITTEN), and states what differs.
#[derive(Debug)]
pub(crate) struct Dialect {
    /// People write these pages, so any notation may turn up, and nothing shows that `--help` is heeded.
    pub is_handwritten: bool,
    /// How a subcommand is asked for help.
    pub help_route: HelpRoute,
    /// The variable that sets the width of a page, where `COLUMNS` does not.
    pub width_variable: Option<&'static str>,
    /// What else to ask; `None` leaves that to the hints in the page.
    pub pointers: fn(&PageFacts<'_>) -> Option<Vec<Pointer>>,
    /// Reads the answer to [`Pointer::ValueCount`] for a flag.
    pub value_count: fn(&str, &str) -> Option<Arity>,
    /// Reads the answer to [`Pointer::Commands`], where that is no list.
    pub named_commands: Option<fn(&str) -> Vec<Command>>,

    /// Its usage lines come from the parser, so they show what is required.
    pub generates_usage: bool,
    /// The author's text comes first, and may have a usage of its own.
    pub usage_follows_prose: bool,
    /// Its usage line has no label, and may call the program by another name.
    pub usage_is_unlabelled: bool,
    /// Whatever stands before the usage is the author's text, not a list.
    pub lists_follow_usage: bool,
    /// Whether a placeholder in a usage line stands for the options.
    pub stands_for_options: fn(&str) -> bool,
    /// What dots mean that stand apart, as in `ARGS ...`.
    pub dots_apart: DotsApart,
    /// Its parser can fill an optional argument that follows a list.
    pub fills_optional_after_list: bool,
    /// Its usage may drop dots that its list of arguments shows.
    pub lists_argument_with_dots: bool,
    /// Whether a last placeholder without dots is a whole command line, given whether the page describes it.
    pub is_command_line: fn(&str, bool) -> bool,
    /// Its help does not show which last list takes every word after it.
    pub hides_trailing_list: bool,

    /// Only a line that ends in a colon is a heading.
    pub headings_end_in_colon: bool,
    /// Whether rows under no heading can be options.
    pub options_in_prose: OptionsInProse,
    /// Where arguments are described, beside a heading that says so.
    pub arguments_topic: Option<Topic>,
    /// Splits a row that the usual rules would misread, into a head and a description.
    pub split_entry: fn(&str) -> Option<(Head, &str)>,
    /// Sets an option's arity from its head and tags, and returns its placeholder.
    pub read_value: Option<fn(&mut Opt, &Head, &mut Tags) -> String>,
    /// Splits the inside of a pair of brackets, square or not, into its facts.
    pub split_note: fn(&str, bool) -> Vec<&str>,
    /// Takes one such fact into the tags; false if it is to stay in the description.
    pub read_note: fn(&mut Tags, &str, bool) -> bool,
    /// An argument's row may show its type in a column of its own.
    pub has_type_column: bool,
    /// The kind of value that a placeholder or a type's name stands for.
    pub kind: fn(&str) -> Kind,
    /// Its placeholders are by default the names of the types that it converts to.
    pub names_types: bool,
    /// The closed set that a placeholder spells out.
    pub choices_in_placeholder: fn(&str) -> Option<Vec<Choice>>,
    /// The closed set at the end of a description, given the default.
    pub choices_in_prose: fn(&str, Option<&str>) -> Option<Vec<Choice>>,

    /// How it lists commands.
    pub command_rows: CommandRows,
    /// Authors can put commands under headings of their own.
    pub has_custom_command_headings: bool,
    /// Each row of commands starts with the program, by any name.
    pub rows_repeat_program: bool,
    /// The default command's help is shown as the group's own.
    pub shows_default_command: bool,
    /// A group's own arguments stand after `[command]`.
    pub arguments_follow_command: bool,
    /// Whether a usage line that names no subcommand is a way to run the group, given whether it needs a flag.
    pub is_groups_line: fn(bool) -> bool,
    /// Whether a group that takes no argument does work of its own.
    pub runs_alone: fn(&GroupUsage) -> bool,
    /// It shows a group as runnable even if that only prints help.
    pub shows_every_group_runnable: bool,
    /// A command's help repeats, without saying so, options that its ancestors declare.
    pub repeats_global_options: bool,
    /// A group's options are refused, or ignored, when a subcommand runs, unless its help lists them.
    pub keeps_options_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HelpRoute {
    /// `PATH --help`
    Long,
    /// `PATH -h`
    Short,
    /// `help PATH`
    Command,
    /// `PARENT help NAME`
    ParentsCommand,
    /// `PATH help`
    Trailing,
    /// `PATH` alone.
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DotsApart {
    /// What precedes them repeats.
    Repeat,
    /// The same, but the library never writes them so: the placeholder is the author's.
    ByAuthor,
    /// They stand for all remaining words, and what precedes them may be the commands: `{build,clean} ...`.
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OptionsInProse {
    Always,
    UnlessOptionsHaveHeading,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CommandRows {
    /// A name, and perhaps its arguments.
    Synopses,
    /// A name alone, after which a single space may lead to the summary.
    Names,
    /// A whole path, as `cache clear`.
    Paths,
    /// Indented below the placeholder that stands for them, under any heading.
    BelowPlaceholder,
}

/// What a page has shown, for choosing what else to ask.
pub(crate) struct PageFacts<'a> {
    pub command: &'a Command,
    pub is_root: bool,
    /// Its usage shows that there are subcommands.
    pub expects_commands: bool,
    pub lists_commands: bool,
}

/// What a group's page shows of running it without a subcommand.
pub(crate) struct GroupUsage {
    /// The command is in brackets.
    pub may_omit_command: bool,
    /// Some line names no command.
    pub has_own_line: bool,
    /// Such a line shows a flag.
    pub own_line_has_flag: bool,
    pub has_options: bool,
}

impl Dialect {
    /// Help that a library generates, with no trait of its own.
    pub const LIBRARY: Self = Self {
        is_handwritten: false,
        help_route: HelpRoute::Long,
        width_variable: None,
        pointers: |_| None,
        value_count: |_, _| None,
        named_commands: None,
        generates_usage: false,
        usage_follows_prose: false,
        usage_is_unlabelled: false,
        lists_follow_usage: false,
        stands_for_options,
        dots_apart: DotsApart::Repeat,
        fills_optional_after_list: false,
        lists_argument_with_dots: false,
        is_command_line: |_, _| false,
        hides_trailing_list: false,
        headings_end_in_colon: false,
        options_in_prose: OptionsInProse::UnlessOptionsHaveHeading,
        arguments_topic: None,
        split_entry: |_| None,
        read_value: None,
        split_note: |inside, _| vec![inside],
        read_note: |_, _, _| false,
        has_type_column: false,
        kind: named_kind,
        names_types: false,
        choices_in_placeholder: |_| None,
        choices_in_prose: choices_with_default,
        command_rows: CommandRows::Synopses,
        has_custom_command_headings: false,
        rows_repeat_program: false,
        shows_default_command: false,
        arguments_follow_command: false,
        is_groups_line: |_| true,
        runs_alone: |_| false,
        shows_every_group_runnable: false,
        repeats_global_options: false,
        keeps_options_local: false,
    };

    /// Help that is written by hand, or by a library that we cannot tell.
    pub const HANDWRITTEN: Self = Self {
        is_handwritten: true,
        is_command_line: |label, _| stands_for_command(label),
        options_in_prose: OptionsInProse::Always,
        kind: guessed_kind,
        runs_alone: |group| group.own_line_has_flag && group.has_options,
        ..Self::LIBRARY
    };
}

impl Default for &Dialect {
    fn default() -> Self {
        &Dialect::HANDWRITTEN
    }
}
