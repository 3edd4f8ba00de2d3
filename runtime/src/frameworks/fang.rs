//! Charm's fang, which prints its own help for the parser that it builds on.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect, Head, Tags, has_any, is_upper, split_at_gap};
use crate::model::{Arity, Opt};
use crate::secrets::may_name_a_secret;

const PARSER: Framework = super::cobra::FRAMEWORK;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "fang",
    marks: Marks::Words(|page| {
        page.contains("  USAGE\n\n    ") && has_any(page, &["[--flags]", "\n  FLAGS\n\n    -"])
    }),
    dialect: Dialect {
        // Its headings are indented, so a usage at the margin is none of its own.
        usage_follows_prose: false,
        split_entry,
        read_value: Some(read_value),
        command_rows: CommandRows::Synopses,
        runs_alone: |group| group.may_omit_command && group.has_options,
        repeats_global_options: true,
        ..PARSER.dialect
    },
    ..PARSER
};

/// Reads `-p --page  Page number. (1)`. The default at the end may be the user's own, and no word
/// marks it as one, so it is dropped. A note such as `(BETA)` stays.
fn split_entry(text: &str) -> Option<(Head, &str)> {
    let (flags, prose) = split_at_gap(text);
    let head =
        Head::parse(&flags.replace(' ', ", "), false).filter(|head| head.values.is_empty())?;
    let is_default = |note: &str| !(is_upper(note) && note.chars().all(char::is_alphabetic));
    let note = prose.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    let prose = note
        .filter(|(_, note)| !note.contains(' ') && is_default(note))
        .map_or(prose, |(help, _)| help);
    Some((head, prose))
}

/// A switch looks like a flag with a value. `--x=true` and `--x=v` are right either way, until the
/// parser's completions tell which it is.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    if head.flags.iter().any(|flag| flag == "--help" || flag == "--version") {
        return String::new();
    }
    option.arity = Arity::One;
    // A secret's flag surely takes the next word, which must then be masked.
    option.attached_only = !head.flags.iter().any(|flag| may_name_a_secret(flag));
    "VALUE".into()
}
