//! Infers what a value looks like from its placeholder and its tags.

use serde_json::{Number, Value};

use super::brackets::{strip_ellipsis, unquote};
use super::dialect::Dialect;
use super::labels::bare;
use super::tags::{Tags, is_range};
use crate::model::{Kind, ValueType};
use crate::secrets::HELP_MASK;

/// The type that `placeholder` and `tags` establish. It is text unless the parser says otherwise.
pub(super) fn value_type(placeholder: &str, tags: &Tags, dialect: &Dialect) -> ValueType {
    let (written, _) = strip_ellipsis(placeholder);
    let label = bare(written);
    let listed = (dialect.choices_in_placeholder)(written)
        .or_else(|| (dialect.choices_in_prose)(&tags.help, tags.default.as_deref()));
    let mut value = ValueType {
        kind: (dialect.kind)(tags.type_name.as_deref().unwrap_or(label)),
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
    value.accepts_text = value.kind != Kind::String && !dialect.names_types;
    if value.kind != Kind::String {
        let in_label = label.split(['[', ']', ' ']).find(|part| is_range(part));
        (value.minimum, value.maximum) =
            tags.range.as_deref().or(in_label).map(bounds).unwrap_or_default();
    }
    value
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
