//! clap, as its help shows it. An app's own `clap::Command` is read in `clap_app`.

mod completions;
mod samples;
mod zsh;

use super::framework::{Framework, Marks};
use crate::enrich::{Questions, find_types};
use crate::help::{
    Dialect, Head, Tags, guessed_kind, has_any, note_items, read_placeholders, type_name,
};
use crate::model::{Arity, DoubleDash, Kind, Opt, Program, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "clap",
    marks: Marks::Words(marks),
    syntax: || Syntax {
        takes_dashed_value: false,
        short_equals: true,
        optional_takes_next: true,
        double_dash: DoubleDash::EndsOptionsAndCommands,
        ..Syntax::standard()
    },
    dialect: Dialect {
        generates_usage: true,
        lists_follow_usage: true,
        // An argument may be called `options`.
        stands_for_options: |label| matches!(label, "OPTIONS" | "FLAGS"),
        fills_optional_after_list: true,
        // It drops them from an argument that is one of several alternatives.
        lists_argument_with_dots: true,
        // It lists no argument for an external subcommand.
        is_command_line: |label, is_described| label == "COMMAND" && !is_described,
        hides_trailing_list: true,
        read_value: Some(read_value),
        read_note,
        kind,
        has_custom_command_headings: true,
        // The author wrote a line that needs a flag, about some special mode.
        is_groups_line: |needs_flag| !needs_flag,
        runs_alone: |group| (group.may_omit_command || group.has_own_line) && group.has_options,
        repeats_global_options: true,
        ..Dialect::LIBRARY
    },
    enrich: Some(enrich),
    ..Framework::BASE
};

/// It names a value after its field, and fields of these names are numbers.
const COUNTS: &[&str] =
    &["depth", "limit", "length", "lines", "jobs", "threads", "width", "retries", "count"];

fn marks(page: &str) -> bool {
    let words = [
        "  Print help\n",
        "  Print help (see ",
        "  Print help information\n",
        "  Prints help information\n",
        "Print this message or the help of the given subcommand",
        "[possible values: ",
        "  Possible values:\n",
    ];
    let notation = page.contains("[OPTIONS]") && has_any(page, &["<COMMAND>\n", " [env: "]);
    has_any(page, &["Usage:", "USAGE:\n"])
        && page.contains("--help")
        && (has_any(page, &words) || (notation && page.contains("\nUsage: ")))
}

/// Help does not show which lists take flags too, and shows `=` only where that is required.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    let placeholder = read_placeholders(option, head, &Dialect::LIBRARY);
    option.runs_on = matches!(option.arity, Arity::Many { .. });
    option.attached_only = head.attached && option.arity != Arity::Switch;
    placeholder
}

fn read_note(tags: &mut Tags, fact: &str, _: bool) -> bool {
    let Some(("alias" | "aliases" | "short aliases", names)) = fact.split_once(": ") else {
        return false;
    };
    tags.aliases.extend(note_items(names).map(str::to_owned));
    true
}

fn kind(label: &str) -> Kind {
    let is_count =
        type_name(label).rsplit(['_', '-']).next().is_some_and(|noun| COUNTS.contains(&noun));
    if is_count { Kind::Integer } else { guessed_kind(label) }
}

/// Its manual pages are generated from its help, and add nothing.
fn enrich(program: &mut Program, questions: &Questions<'_>) {
    if !completions::mark_repeats(program, questions) {
        samples::find_repeats(&mut program.root, questions);
    }
    find_types(&mut program.root, questions);
    samples::find_list_ends(&mut program.root, questions);
}
