//! What the usual placeholders stand for.

use super::brackets::{enclosed, strip_ellipsis};
use crate::model::{Choice, Kind};

/// A placeholder without the brackets around it.
pub(crate) fn bare(placeholder: &str) -> &str {
    let (mut label, _) = strip_ellipsis(placeholder);
    for opener in ['[', '<'] {
        label = enclosed(label, opener).map_or(label, |inside| strip_ellipsis(inside.trim()).0);
    }
    label
}

/// Whether a placeholder stands for the name of a subcommand.
pub(crate) fn stands_for_command(label: &str) -> bool {
    let label = bare(label).to_ascii_lowercase().replace(['-', '_'], "");
    matches!(
        &*label,
        "command"
            | "command1"
            | "commands"
            | "subcommand"
            | "subcommands"
            | "cmd"
            | "subcmd"
            | "action"
            | "verb"
            | "group"
    )
}

/// Whether a placeholder stands for another program, or for a whole command line.
pub(crate) fn names_a_command(label: &str) -> bool {
    matches!(
        &*label.to_ascii_lowercase(),
        "command" | "cmd" | "utility" | "program" | "prog" | "executable"
    )
}

/// Whether it stands for the arguments of one, as `ARG` and `INITIAL-ARGS` do.
pub(super) fn names_arguments(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    let noun = label.rsplit(['-', '_', ' ']).next().unwrap_or_default();
    matches!(noun.trim_end_matches('s'), "arg" | "argument")
}

/// Hand-written usage often says `FILES` for `FILE...`.
pub(super) fn is_plural(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    label.ends_with("(s)")
        || label
            .strip_suffix('s')
            .is_some_and(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u', 'i', 'a', 'o']))
}

/// Whether a placeholder stands for the options, as `[OPTION]` and `<global flags>` do.
pub(crate) fn stands_for_options(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    let last = label.rsplit([' ', '-', '_']).next().unwrap_or_default();
    label.contains(" options")
        || matches!(last, "options" | "option" | "option(s)" | "flags" | "switches" | "opts")
}

/// The type that a placeholder names: `uint` for `UINT64`, and `int` for `list[int]`.
pub(crate) fn type_name(label: &str) -> String {
    let name = label.strip_prefix("list[").map_or(label, |item| item.trim_end_matches(']'));
    name.trim_end_matches(|char: char| char.is_ascii_digit()).to_ascii_lowercase()
}

/// The kind of a placeholder that is the name of a numeric type.
pub(crate) fn named_kind(label: &str) -> Kind {
    match &*type_name(label) {
        "int" | "uint" | "integer" => Kind::Integer,
        "float" | "double" => Kind::Number,
        _ => Kind::String,
    }
}

/// The same, where an author's `N` or `COUNT` is a number too.
pub(crate) fn guessed_kind(label: &str) -> Kind {
    match &*type_name(label) {
        "n" | "num" | "number" | "count" | "cols" => Kind::Integer,
        _ => named_kind(label),
    }
}

/// The words between each `separator` of `list`, unless one of them is notation.
pub(crate) fn plain_choices(list: &str, separator: &str) -> Option<Vec<Choice>> {
    let is_word = |item: &str| !item.is_empty() && !item.contains(['<', '{', ',', '=', '"']);
    list.split(separator).map(|item| is_word(item).then(|| item.trim().into())).collect()
}

/// `items` as a closed set, unless one of them is a placeholder or dots.
pub(crate) fn closed_choices(items: Vec<&str>) -> Option<Vec<Choice>> {
    let is_open = items.iter().any(|item| item.contains(['<', '[', '…']) || item.contains("..."));
    (!is_open).then(|| items.into_iter().map(Choice::from).collect())
}

/// The list that ends a description and holds the default, as in `[auto, on, off] (default: auto)`.
pub(super) fn choices_with_default(help: &str, default: Option<&str>) -> Option<Vec<Choice>> {
    let inside = help.trim_end_matches('.').strip_suffix(']')?.rsplit_once('[')?.1;
    let has_default = inside.split(", ").any(|item| Some(item) == default);
    plain_choices(inside, ", ")
        .filter(|_| has_default && inside.contains(", ") && !inside.contains(".."))
}

/// A word that joins others in a sentence, and so is no placeholder.
pub(super) fn is_function_word(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "are"
            | "as"
            | "at"
            | "by"
            | "can"
            | "for"
            | "from"
            | "if"
            | "in"
            | "into"
            | "is"
            | "of"
            | "or"
            | "the"
            | "then"
            | "to"
            | "will"
            | "with"
    )
}

/// Whether a placeholder for options says that they are those of a program which this one runs.
pub(super) fn names_anothers_options(label: &str) -> bool {
    let owner = label.split([' ', '-', '_']).next().unwrap_or_default().to_ascii_lowercase();
    matches!(&*owner, "program" | "script" | "prog" | "executable")
}

/// A noun in which a placeholder often ends.
pub(super) fn names_a_value(word: &str) -> bool {
    matches!(
        word,
        "count"
            | "dir"
            | "directory"
            | "file"
            | "filename"
            | "folder"
            | "format"
            | "host"
            | "id"
            | "level"
            | "list"
            | "name"
            | "num"
            | "number"
            | "path"
            | "pattern"
            | "port"
            | "rate"
            | "size"
            | "string"
            | "type"
            | "url"
            | "user"
    )
}
