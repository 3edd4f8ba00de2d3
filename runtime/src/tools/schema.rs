//! A tool's parameters, in the subset of JSON Schema that every client accepts.

use serde_json::{Map, Value, json};

use crate::argv::{Declared, Parameter, ProcessParameter, Signature};
use crate::model::{Annotations, Arity, Kind, Repeat, Sequence, ValueType, is_short};
use crate::text::{append, shorten, snake_case};

const MAX_HELP_BYTES: usize = 320;
/// An inherited option is described once per command, so it gets less room.
const MAX_INHERITED_HELP_BYTES: usize = 120;
/// Text from a parser or a spec file is the author's own, with no page layout mixed in.
const MAX_AUTHORED_HELP_BYTES: usize = 800;
const MAX_CHOICE_HELP_BYTES: usize = 80;
const MAX_DESCRIBED_CHOICES: usize = 12;
/// A list of values gets this many times the room of help, since nothing else tells them.
const VALUES_PER_HELP: usize = 8;
const MAX_VALUES_BYTES: usize = 1200;
const MAX_DEFAULT_BYTES: usize = 200;

pub(super) type Object = Map<String, Value>;

pub(crate) fn annotations(declared: &Annotations) -> Option<Object> {
    let hints = [
        ("readOnlyHint", declared.read_only),
        ("destructiveHint", declared.destructive),
        ("idempotentHint", declared.idempotent),
        ("openWorldHint", declared.open_world),
    ];
    let known = hints.into_iter().filter_map(|(name, hint)| Some((name.to_owned(), hint?.into())));
    Some(known.collect::<Object>()).filter(|hints| !hints.is_empty())
}

pub(super) fn object_schema<'a>(
    properties: Object,
    required: impl IntoIterator<Item = &'a str>,
) -> Object {
    let mut schema = typed("object");
    schema.insert("properties".into(), properties.into());
    let required: Vec<Value> = required.into_iter().map(Value::from).collect();
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

pub(super) fn process_properties(
    own: &[(String, ProcessParameter)],
) -> impl Iterator<Item = (String, Value)> {
    own.iter().map(|(name, own)| {
        let schema = match own {
            ProcessParameter::Stdin => {
                json!({"type": "string", "description": "Text for standard input"})
            }
            ProcessParameter::WorkingDir => {
                json!({"type": "string", "description": "Folder to run in"})
            }
            ProcessParameter::Pipe => {
                json!({"type": "string", "description": crate::pipe::DESCRIPTION})
            }
            ProcessParameter::StdinFrom => json!({"type": "string", "description": "A result's handle, whose output is the input"}),
ProcessParameter::Background => json!({"type": "boolean", "description": "Return a handle at once, as for a server"}),
ProcessParameter::ExtraArgs => json!({
                "type": "array",
                "items": {"type": "string"},
                "description": "Options not listed here, one word each",
            }),
        };
        (name.clone(), schema)
    })
}

fn typed(name: &str) -> Object {
    Object::from_iter([("type".to_owned(), name.into())])
}

fn list_of(item: Object, min: usize, max: Option<usize>) -> Object {
    let mut schema = typed("array");
    schema.insert("items".into(), item.into());
    schema.extend((min > 1).then(|| ("minItems".to_owned(), min.into())));
    schema.extend(max.map(|max| ("maxItems".to_owned(), max.into())));
    schema
}

pub(super) fn sequence_property(sequence: &Sequence) -> Object {
    let mut schema = list_of(typed("string"), 0, None);
    schema.insert("description".into(), sequence.description.clone().into());
    schema
}

/// Its help is cut to `help_bytes`, or sooner.
pub(super) fn property(
    signature: &Signature<'_>,
    parameter: &Parameter<'_>,
    help_bytes: usize,
) -> Object {
    let repeats = parameter.repeat() == Repeat::Yes;
    let item = || item(parameter.value());
    let mut schema = match parameter.arity() {
        Arity::Switch if repeats => {
            let mut count = typed("integer");
            count.insert("minimum".into(), 0.into());
            count
        }
        Arity::Switch => typed("boolean"),
        Arity::Fixed(length) if repeats => list_of(list_of(item(), length, Some(length)), 0, None),
        Arity::Fixed(length) => list_of(item(), length, Some(length)),
        Arity::Many { min, max } => list_of(item(), min, max),
        Arity::One | Arity::Optional if parameter.is_list() => list_of(item(), 0, None),
        Arity::One | Arity::Optional => item(),
    };
    let mut text = parameter_description(signature, parameter, help_bytes);
    if let Some(default) =
        parameter.default().filter(|default| is_worth_showing(parameter, default))
    {
        match fitted(parameter, default) {
            Some(default) => drop(schema.insert("default".into(), default)),
            None => append(&mut text, &format!("Default: {default}.")),
        }
    }
    if !text.is_empty() {
        schema.insert("description".into(), text.into());
    }
    schema
}

fn item(value: &ValueType) -> Object {
    if let Some(Value::Object(schema)) = &value.json_schema {
        return schema.clone();
    }
    let mut schema = typed(match value.kind {
        Kind::String => "string",
        Kind::Integer => "integer",
        Kind::Number => "number",
        Kind::Boolean => "boolean",
    });
    // Some providers reject an enum that holds a number, or an empty string.
    let choices: Vec<_> =
        value.choices.iter().map(|it| &*it.value).filter(|it| !it.is_empty()).collect();
    if !choices.is_empty() && value.kind == Kind::String {
        schema.insert("enum".into(), choices.into());
    }
    if matches!(value.kind, Kind::Integer | Kind::Number) {
        let numbers = || {
            value
                .choices
                .iter()
                .filter_map(|it| it.value.parse::<i64>().ok())
                .filter(|_| value.kind == Kind::Integer)
        };
        let least = value.minimum.clone().or_else(|| numbers().min().map(Into::into));
        let most = value.maximum.clone().or_else(|| numbers().max().map(Into::into));
        schema.extend(least.map(|least| ("minimum".to_owned(), least.into())));
        schema.extend(most.map(|most| ("maximum".to_owned(), most.into())));
    }
    schema
}

fn as_json(kind: Kind, word: &str) -> Option<Value> {
    let parsed = || serde_json::from_str::<Value>(word).ok();
    match kind {
        Kind::String => Some(word.into()),
        Kind::Integer => parsed().filter(|number| number.is_i64() || number.is_u64()),
        Kind::Number => parsed().filter(Value::is_number),
        Kind::Boolean => parsed().filter(Value::is_boolean),
    }
}

fn is_worth_showing(parameter: &Parameter<'_>, default: &Value) -> bool {
    let says_something = match parameter.arity() {
        Arity::Switch => default == true && !parameter.key().starts_with("--no-"),
        _ => !crate::argv::is_empty(default),
    };
    says_something
        && !parameter.is_required()
        && !parameter.value().secret
        && default.as_str().map_or(0, str::len) <= MAX_DEFAULT_BYTES
}

/// `default` as a value that the parameter's schema accepts, since some clients check that.
fn fitted(parameter: &Parameter<'_>, default: &Value) -> Option<Value> {
    let value = parameter.value();
    let one =
        |item: &Value| as_json(value.kind, &crate::argv::scalar(value, value.kind, item).ok()?);
    match (parameter.arity(), default) {
        (Arity::Switch, _) => (parameter.repeat() != Repeat::Yes).then(|| default.clone()),
        (Arity::Fixed(_), _) => None,
        _ if value.json_schema.is_some() => None,
        (_, Value::Array(items)) if parameter.is_list() => items.iter().map(one).collect(),
        _ if parameter.is_list() => one(default).map(|item| json!([item])),
        _ => one(default),
    }
}

fn parameter_description(
    signature: &Signature<'_>,
    parameter: &Parameter<'_>,
    help_bytes: usize,
) -> String {
    let command = signature.chain[parameter.depth];
    let limit = if parameter.depth + 1 < signature.chain.len() {
        MAX_INHERITED_HELP_BYTES
    } else if command.is_exact() {
        MAX_AUTHORED_HELP_BYTES
    } else {
        MAX_HELP_BYTES
    };
    let mut text = parameter
        .description()
        .map_or_else(|| shorten(parameter.help(), limit.min(help_bytes)), str::to_owned);
    let value = parameter.value();
    if shows_a_shape(parameter) && !text.contains(&value.label) {
        append(&mut text, &format!("Form: {}", shorten(&value.label, MAX_CHOICE_HELP_BYTES)));
    }
    let listed = |words: Vec<&str>| {
        shorten(&words.join(", "), help_bytes.saturating_mul(VALUES_PER_HELP).min(MAX_VALUES_BYTES))
    };
    if matches!(value.kind, Kind::Integer | Kind::Number) && !value.choices.is_empty() {
        append(
            &mut text,
            &format!("One of: {}", listed(value.choices.iter().map(|it| &*it.value).collect())),
        );
    }
    if value.choices.is_empty() && !value.suggestions.is_empty() {
        append(
            &mut text,
            &format!("Values: {}", listed(value.suggestions.iter().map(String::as_str).collect())),
        );
    }
    if value.choices.len() <= MAX_DESCRIBED_CHOICES && help_bytes >= MAX_HELP_BYTES {
        for choice in value.choices.iter().filter(|choice| !choice.help.is_empty()) {
            append(
                &mut text,
                &format!("{}: {}", choice.value, shorten(&choice.help, MAX_CHOICE_HELP_BYTES)),
            );
        }
    }
    match parameter.target {
        Declared::Option(option) => {
            if option.arity == Arity::Optional && !crate::argv::takes_truth_values(value) {
                append(&mut text, "The value is optional: true sends the bare flag.");
            }
            if let Some(negation) =
                option.negations.first().filter(|_| option.arity == Arity::Switch)
                && !negation.starts_with("--no-")
                && !is_short(negation)
            {
                append(&mut text, &format!("false sends {negation}."));
            }
        }
        Declared::Positional(positional) => {
            let replacements = positional.replaced_by.iter();
            let names = replacements.filter_map(|key| signature.by_key(parameter.depth, key));
            let names: Vec<_> = names.map(|option| option.name.as_str()).collect();
            if !names.is_empty() {
                append(&mut text, &format!("Leave out when sending {}.", names.join(" or ")));
            }
        }
    }
    text
}

/// Whether the placeholder says more than the name and the type do, as `KEY=VALUE` does.
fn shows_a_shape(parameter: &Parameter<'_>) -> bool {
    let value = parameter.value();
    let label = value.label.trim_matches(['<', '>', '[', ']', '.']);
    let has_structure = label.contains(['=', ':', ',', '|', '/', '@', ' ', '%']);
    let is_all_there_is =
        parameter.help().is_empty() && !label.is_empty() && snake_case(label) != parameter.name;
    parameter.arity() != Arity::Switch
        && value.choices.is_empty()
        && (has_structure || is_all_there_is)
}
