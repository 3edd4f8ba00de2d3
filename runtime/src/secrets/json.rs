//! Masks the secrets among a call's arguments, by their names and shapes.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::mask::MASK;
use super::names::may_name_a_secret;
use super::text::{mask_text, mask_words};
use crate::text::quoted;

/// `arguments` without the secrets that their names and shapes give away.
pub(crate) fn mask_arguments(arguments: &Map<String, Value>) -> Map<String, Value> {
    let mask = |(name, value): (&String, &Value)| {
        let masked = match value {
            // Standard input is where careful callers put their secrets.
            Value::String(input) if name.starts_with("stdin") => {
                format!("({} bytes)", input.len()).into()
            }
            _ if may_name_a_secret(name) && !value.is_boolean() => MASK.into(),
            _ => mask_value(value),
        };
        (name.clone(), masked)
    };
    arguments.iter().map(mask).collect()
}

fn mask_value(value: &Value) -> Value {
    match value {
        Value::Object(fields) => mask_arguments(fields).into(),
        Value::Array(items) => {
            let words: Option<Vec<_>> =
                items.iter().map(|item| item.as_str().map(str::to_owned)).collect();
            words.map_or_else(
                || items.iter().map(mask_value).collect(),
                |words| mask_words(&words).into(),
            )
        }
        // Clients may send a list or an object as JSON in a string.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(sent @ (Value::Object(_) | Value::Array(_))) => {
                let masked = mask_value(&sent);
                if masked == sent { value.clone() } else { masked.to_string().into() }
            }
            _ => mask_text(text).into(),
        },
        _ => value.clone(),
    }
}

/// `reason` without its quotations of any value that was `sent` and is not among the `masked`.
pub(crate) fn without_masked_values(
    mut reason: String,
    sent: &Map<String, Value>,
    masked: &Map<String, Value>,
) -> String {
    let kept = texts(masked.values());
    for secret in
        texts(sent.values()).into_iter().filter(|text| !text.is_empty() && !kept.contains(text))
    {
        reason = reason.replace(&quoted(&secret), MASK);
    }
    reason
}

/// Every string among `values`, also inside those that are JSON themselves.
fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> HashSet<String> {
    let mut found = HashSet::new();
    for value in values {
        match value {
            Value::String(text) => {
                found.insert(text.clone());
                let inner = serde_json::from_str(text).ok().filter(|it: &Value| !it.is_string());
                found.extend(texts(&inner));
            }
            Value::Array(items) => found.extend(texts(&items[..])),
            Value::Object(fields) => found.extend(texts(fields.values())),
            _ => {}
        }
    }
    found
}
