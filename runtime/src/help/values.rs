//! Infers what a value looks like from its placeholder and its tags.

use serde_json::{Number, Value};

use super::brackets::{enclosed, is_upper, strip_ellipsis, unquote};
use super::framework::Framework;
use super::tags::{Tags, is_range};
use crate::model::{Choice, Kind, ValueType};
use crate::secrets::HELP_MASK;

const COUNTS: &[&str] =
    &["depth", "limit", "length", "lines", "jobs", "threads", "width", "retries", "count"];

/// The type that `placeholder` and `tags` establish. It is text unless the parser says otherwise.
pub(super) fn value_type(placeholder: &str, tags: &Tags, framework: Framework) -> ValueType {
    let (written, _) = strip_ellipsis(placeholder);
    let label = bare(written);
    let listed = choices(written, framework).or_else(|| choices_in_prose(tags, framework));
    let mut value = ValueType {
        kind: kind(tags.type_name.as_deref().unwrap_or(label), framework),
        choices: if tags.choices.is_empty() {
            listed.unwrap_or_default()
        } else {
            tags.choices.clone()
        },
        ..ValueType::default()
    };
    if !value.choices.is_empty() {
        value.kind = Kind::String;
        return value;
    }
    value.label = label.into();
    // Outside a library's own type names, `NUM` may well take a unit or a sign of the program's own.
    value.accepts_text = value.kind != Kind::String && !names_types(framework);
    if value.kind != Kind::String {
        let in_label = label.split(['[', ']', ' ']).find(|part| is_range(part));
        (value.minimum, value.maximum) =
            tags.range.as_deref().or(in_label).map(bounds).unwrap_or_default();
    }
    value
}

/// A placeholder without the brackets around it.
pub(super) fn bare(placeholder: &str) -> &str {
    let (mut label, _) = strip_ellipsis(placeholder);
    for opener in ['[', '<'] {
        label = enclosed(label, opener).map_or(label, |inside| strip_ellipsis(inside.trim()).0);
    }
    label
}

/// Whether its placeholders are by default the names of the types that it converts to.
fn names_types(framework: Framework) -> bool {
    use Framework::{Click, Cobra, GoFlag, Urfave, Yargs};
    matches!(framework, Click | Cobra | GoFlag | Urfave | Yargs)
}

fn kind(label: &str, framework: Framework) -> Kind {
    let name = label.strip_prefix("list[").map_or(label, |item| item.trim_end_matches(']'));
    let name =
        name.split([' ', '[']).next().filter(|_| framework == Framework::Click).unwrap_or(name);
    let name = name.to_ascii_lowercase();
    match (name.trim_end_matches(|char: char| char.is_ascii_digit()), framework) {
        // commander hands every value over as text, whatever its placeholder says.
        (_, Framework::Commander) => Kind::String,
        ("int" | "uint" | "integer", _) | ("ints" | "uints", Framework::Cobra) => Kind::Integer,
        ("float" | "double", _) | ("number", Framework::Yargs) => Kind::Number,
        ("boolean", Framework::Click) | ("bool", Framework::Cobra) => Kind::Boolean,
        // clap names a value after its field, and fields of these names are numbers.
        (name, Framework::Clap)
            if COUNTS.iter().any(|count| name.rsplit(['_', '-']).next() == Some(count)) =>
        {
            Kind::Integer
        }
        (
            "n" | "num" | "number" | "count" | "cols",
            Framework::Clap | Framework::Unknown | Framework::Optparse,
        )
        | ("n" | "num" | "number", Framework::Argparse) => Kind::Integer,
        _ => Kind::String,
    }
}

/// The closed set that a placeholder spells out, in a library's notation for one.
pub(super) fn choices(placeholder: &str, framework: Framework) -> Option<Vec<Choice>> {
    let (inside, separator) = match framework {
        Framework::Argparse => (enclosed(bare(placeholder), '{')?, ','),
        Framework::Click => {
            let inside =
                ['[', '{', '<'].into_iter().find_map(|opener| enclosed(placeholder, opener))?;
            (bare(inside), '|')
        }
        _ => return None,
    };
    let is_list = separator == ',' || inside.contains(separator);
    let items: Vec<&str> = inside.split(separator).map(str::trim).collect();
    // Capitals beside lower case, as in `[auto|PATH]`, stand for any value.
    let has_placeholder = separator == '|'
        && items.iter().any(|item| is_upper(item))
        && items.iter().any(|item| item.contains(char::is_lowercase));
    let is_open = has_placeholder
        || items.iter().any(|item| item.contains(['<', '[', '…']) || item.contains("..."));
    (is_list && !is_open).then(|| items.into_iter().map(Choice::from).collect())
}

/// The set that a library's helper appends to a description.
fn choices_in_prose(tags: &Tags, framework: Framework) -> Option<Vec<Choice>> {
    let (inside, separator) = match framework {
        Framework::Cobra => (tags.help.strip_suffix('}')?.rsplit_once(": {")?.1, "|"),
        Framework::Oclif => (tags.help.strip_suffix('>')?.rsplit_once("<options: ")?.1, "|"),
        // `[auto, on, off] (default: auto)`
        _ => {
            let inside = tags.help.trim_end_matches('.').strip_suffix(']')?.rsplit_once('[')?.1;
            let has_default = inside.split(", ").any(|item| Some(item) == tags.default.as_deref());
            (
                Some(inside)
                    .filter(|_| has_default && inside.contains(", ") && !inside.contains(".."))?,
                ", ",
            )
        }
    };
    let is_word = |item: &str| !item.is_empty() && !item.contains(['<', '{', ',', '=', '"']);
    inside.split(separator).map(|item| is_word(item).then(|| item.trim().into())).collect()
}

/// The inclusive bounds of a range such as `0<=x<10`.
fn bounds(range: &str) -> (Option<Number>, Option<Number>) {
    let (left, right) = range.split_once('x').unwrap_or_default();
    let number = |text: Option<&str>| text?.parse().ok();
    let minimum = number(left.strip_suffix("<=").or(right.strip_prefix(">=")));
    (minimum, number(right.strip_prefix("<=")))
}

/// A default as help shows it, as a value of its type.
pub(super) fn default_value(shown: &str, kind: Kind) -> Option<Value> {
    let text = unquote(shown.trim());
    if matches!(text, "" | "None" | "null" | "[]" | "(none)" | "map[]") || text.contains(HELP_MASK)
    {
        return None;
    }
    match kind {
        Kind::String => Some(text.into()),
        Kind::Integer => text.parse::<i64>().ok().map(Value::from),
        Kind::Number => text.parse().ok().map(Value::Number),
        Kind::Boolean => text.to_ascii_lowercase().parse().ok().map(Value::Bool),
    }
}
