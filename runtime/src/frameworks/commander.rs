//! commander.

use super::framework::{Framework, Marks};
use crate::help::{Dialect, Head, Tags, has_any, read_placeholders, split_outside};
use crate::model::{Kind, Opt, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "commander",
    marks: Marks::Words(|page| {
        has_any(page, &["display help for command", "output usage information"])
    }),
    syntax: || Syntax { optional_takes_next: true, ..Syntax::standard() },
    dialect: Dialect {
        generates_usage: true,
        // An argument may be called `option`.
        stands_for_options: |label| matches!(label, "OPTIONS" | "FLAGS" | "options" | "flags"),
        read_value: Some(read_value),
        split_note,
        read_note,
        // It hands every value over as text, whatever the placeholder says.
        kind: |_| Kind::String,
        has_custom_command_headings: true,
        arguments_follow_command: true,
        ..Dialect::LIBRARY
    },
    reader: reader_files![
        "node/commander-commands.cjs",
        "node/commander-hook.cjs",
        "node/commander-values.cjs"
    ],
    ..Framework::BASE
};

/// Its lists end at the next flag, even `--exec <command...>`.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    let placeholder = read_placeholders(option, head, &Dialect::LIBRARY);
    option.runs_on = false;
    placeholder
}

/// One pair of brackets holds several facts: `(choices: "a", "b", default: "a")`.
fn split_note(inside: &str, _: bool) -> Vec<&str> {
    split_outside(inside, |char, rest| {
        char == ',' && [" default: ", " preset: ", " env: "].iter().any(|key| rest.starts_with(key))
    })
}

fn read_note(tags: &mut Tags, fact: &str, _: bool) -> bool {
    let Some(values) = fact.strip_prefix("choices: ") else { return false };
    tags.set_choices(values);
    true
}
