//! cobra, with pflag.

mod completions;

use super::framework::{Framework, Marks};
use crate::help::{
    CommandRows, Dialect, Head, OptionsInProse, Tags, has_any, named_kind, names_a_command,
    plain_choices, read_placeholders, split_at_gap, type_name,
};
use crate::model::{Arity, Delimiter, DoubleDash, Kind, Opt, Repeat, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "cobra",
    marks: Marks::Words(marks),
    syntax: || Syntax {
        short_equals: true,
        switch_takes_false: true,
        double_dash: DoubleDash::EndsOptionsAndCommands,
        ..Syntax::standard()
    },
    dialect: Dialect {
        usage_follows_prose: true,
        lists_follow_usage: true,
        is_command_line: |label, _| names_a_command(label),
        options_in_prose: OptionsInProse::Never,
        split_entry,
        read_value: Some(read_value),
        read_note: Tags::take_bare_default,
        kind,
        names_types: true,
        choices_in_prose: |help, _| {
            plain_choices(help.strip_suffix('}')?.rsplit_once(": {")?.1, "|")
        },
        command_rows: CommandRows::Names,
        has_custom_command_headings: true,
        runs_alone: |group| group.has_own_line && group.has_options,
        shows_every_group_runnable: true,
        keeps_options_local: true,
        ..Dialect::LIBRARY
    },
    // Its manual pages are generated from its help, and add nothing.
    enrich: Some(completions::enrich),
    ..Framework::BASE
};

fn marks(page: &str) -> bool {
    let footers = [
        "--help\" for more information about a",
        "--help` for more information about a command",
        "--help' for more information on a command",
        "options\" for a list of global command-line options",
    ];
    let shows = |words: &[&str]| {
        page.lines().any(|line| line.trim_start().starts_with('-') && has_any(line, words))
    };
    let has_flags = has_any(page, &["[flags]", "Flags:", "FLAGS\n", "[OPTIONS]", "[options]"]);
    has_flags
        && (has_any(page, &footers)
            || has_any(page, &["\nGlobal Flags:\n", "\nINHERITED FLAGS\n"])
            || shows(&["  help for ", "  Help for "])
            || (page.contains("\nFlags:\n") && shows(&[" string  "])))
}

fn split_entry(text: &str) -> Option<(Head, &str)> {
    let (written, prose) = split_at_gap(text);
    let head = if prose.is_empty() { head_with_default(text) } else { head_with_phrase(written) }?;
    Some((head, prose))
}

/// A placeholder is any phrase that the description put in backticks: `--base branch name`.
fn head_with_phrase(text: &str) -> Option<Head> {
    let long = text.find("--").filter(|at| *at <= "-x, ".len())?;
    let (flags, phrase) = text.split_at(long + text[long..].find(' ')?);
    let head =
        Head::parse(flags, false).filter(|head| head.values.is_empty() && !flags.ends_with(','))?;
    Some(Head { values: vec![phrase.trim().into()], ..head })
}

/// Reads `-o, --output='any text':`, where the value is the default.
fn head_with_default(text: &str) -> Option<Head> {
    let (flags, default) = text.strip_suffix(':')?.split_once('=')?;
    let head = Head::parse(flags, false).filter(|head| head.values.is_empty())?;
    Some(Head { values: vec![default.into()], equals: true, attached: true, ..head })
}

fn read_value(option: &mut Opt, head: &Head, tags: &mut Tags) -> String {
    match head.values.as_slice() {
        [default] if head.attached && !head.optional => read_default_as_type(option, default, tags),
        [name] => read_type(option, name),
        _ => read_placeholders(option, head, &Dialect::LIBRARY),
    }
}

/// Reads the word for the type, which may end in `[="value when bare"]`.
fn read_type(option: &mut Opt, written: &str) -> String {
    let (name, when_bare) = written.split_once("[=").unwrap_or((written, ""));
    option.arity = if when_bare.is_empty() { Arity::One } else { Arity::Optional };
    option.attached_only = !when_bare.is_empty();
    match name {
        // Such a phrase is as often a switch's as a value's, and `=true` is safe for both.
        _ if name.starts_with("--")
            || (name.contains(' ') && name.starts_with(char::is_lowercase)) =>
        {
            return "bool".into();
        }
        "count" => (option.arity, option.repeat) = (Arity::Switch, Repeat::Yes),
        "strings" | "stringSlice" => {
            (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::Csv));
        }
        "stringToString" => {
            (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::CsvPairs));
        }
        "list" | "map" | "ints" | "uints" | "bools" => option.repeat = Repeat::Yes,
        _ if has_any(name, &["Array", "Slice", "stringTo"]) => option.repeat = Repeat::Yes,
        "string" | "int" | "uint" | "float" | "duration" => option.repeat = Repeat::No,
        _ => {}
    }
    name.into()
}

/// Reads the template that shows `--name=DEFAULT:` in place of a type.
fn read_default_as_type(option: &mut Opt, default: &str, tags: &mut Tags) -> String {
    tags.default = Some(default.into());
    option.arity = if matches!(default, "true" | "false") { Arity::Switch } else { Arity::One };
    if default.starts_with('[') {
        (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::PerhapsCsv));
    }
    if default.parse::<i64>().is_ok() { "int" } else { "" }.into()
}

fn kind(label: &str) -> Kind {
    match &*type_name(label) {
        "ints" | "uints" => Kind::Integer,
        "bool" => Kind::Boolean,
        _ => named_kind(label),
    }
}
