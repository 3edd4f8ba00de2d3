//! What our own tools have in common: how one is described, and how its arguments are read.

use serde_json::{Map, Value};

use super::names::BuiltIn;
use crate::argv::{self, unknown_parameter};
use crate::model::{Kind, ValueType};
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, CLIENT_KEYS, Tool};
use crate::tools::catalog::Catalog;
use crate::tools::schema::{annotations, object_schema};

/// `properties` is a JSON object. The tool may start the program, unless its annotations are replaced.
pub(super) fn describe(
    catalog: &Catalog,
    tool: BuiltIn,
    description: String,
    properties: Value,
    required: &[&str],
) -> Tool {
    let properties =
        if let Value::Object(properties) = properties { properties } else { Map::new() };
    Tool {
        name: catalog.built_in.of(tool).to_owned(),
        description: Some(description),
        input_schema: object_schema(properties, required.iter().copied()),
        annotations: annotations(&catalog.serving.enforced()),
        ..Tool::default()
    }
}

/// Refuses any argument that is not `known`.
pub(super) fn only(arguments: &Arguments, known: &[&str]) -> Result<(), Refusal> {
    match arguments
        .keys()
        .find(|name| !known.contains(&name.as_str()) && !CLIENT_KEYS.contains(&name.as_str()))
    {
        Some(name) => Err(unknown_parameter(name, known, None)),
        None => Ok(()),
    }
}

/// A list of words counts as those words with spaces between.
pub(crate) fn text_argument(arguments: &Arguments, name: &str) -> Result<Option<String>, Refusal> {
    let text = |sent: &Value| match sent {
        Value::Array(_) => argv::words(sent).map(|words| words.join(" ")),
        _ => argv::text(sent),
    };
    let sent = arguments.get(name).filter(|sent| !sent.is_null());
    sent.map(text).transpose().map_err(|problem| problem.about(name))
}

/// An argument as a word of this kind, by the rules for any tool's. Clients send "" for one that is absent.
pub(super) fn word_argument(
    arguments: &Arguments,
    name: &str,
    value: &ValueType,
) -> Result<Option<String>, Refusal> {
    let sent = arguments.get(name).filter(|sent| !sent.is_null() && *sent != "");
    sent.map(|sent| argv::scalar(value, value.kind, sent))
        .transpose()
        .map_err(|problem| problem.about(name))
}

/// The same, for a number that is not negative.
pub(super) fn number_argument(arguments: &Arguments, name: &str) -> Result<Option<f64>, Refusal> {
    let value = ValueType { minimum: Some(0.into()), ..ValueType::of(Kind::Number) };
    Ok(word_argument(arguments, name, &value)?.and_then(|word| word.parse().ok()))
}

/// The first item of each list, then the second of each, and so on.
pub(crate) fn in_turn<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
