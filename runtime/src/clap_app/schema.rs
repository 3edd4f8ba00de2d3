//! Schemas from schemars, for results and for parameters.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{Choice, Kind, ValueType};

/// A clap value parser for an argument that is written as JSON.
///
/// With `#[mcp(schema)]`, callers see the type's schema and send the object itself.
///
/// ```
/// #[derive(Clone, serde::Deserialize, schemars::JsonSchema)]
/// struct Filter {
///     tags: Vec<String>,
/// }
///
/// #[derive(clap::Args, cli2mcp::McpTools)]
/// struct Search {
///     #[arg(long, value_parser = cli2mcp::parse_json::<Filter>)]
///     #[mcp(schema)]
///     filter: Filter,
/// }
/// ```
///
/// # Errors
/// The text is not JSON, or does not fit `T`.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_str(text)
}

/// The schema of `T` as it is printed.
pub fn output_schema<T: JsonSchema>() -> Value {
    self_contained().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of `T` as it is read, in the subset that every client accepts.
pub fn input_schema<T: JsonSchema>() -> Value {
    let settings = self_contained().with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("$defs");
    schema.to_value()
}

fn self_contained() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

/// What the subset cannot say is left unsaid, for the app's own parser to check.
fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    while let Some(Value::Array(mut branches)) =
        schema.remove("anyOf").or_else(|| schema.remove("oneOf"))
    {
        branches.retain(|branch| branch["type"] != "null");
        if let [Value::Object(only)] = &branches[..] {
            for (keyword, value) in only {
                schema.entry(keyword).or_insert_with(|| value.clone());
            }
        } else if let Some(words) = branches.iter().map(words_of).collect::<Option<Vec<_>>>() {
            schema.insert("type".into(), "string".into());
            schema.insert("enum".into(), words.concat().into());
        }
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let types: Vec<_> = types.iter().filter(|name| *name != "null").cloned().collect();
        match &types[..] {
            [only] => schema.insert("type".into(), only.clone()),
            _ => schema.remove("type"),
        };
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    for keyword in ["$ref", "allOf", "format", "prefixItems", "title"] {
        schema.remove(keyword);
    }
    if schema.get("type").is_some_and(|name| name == "array") {
        schema.entry("items").or_insert_with(|| Value::Object(serde_json::Map::new()));
    }
}

/// The words that a schema lists, if it allows nothing else.
fn words_of(schema: &Value) -> Option<Vec<Value>> {
    let words =
        schema["enum"].as_array().cloned().or_else(|| Some(vec![schema.get("const")?.clone()]));
    words.filter(|words| words.iter().all(Value::is_string))
}

/// The values that an [`input_schema`] allows.
pub(super) fn value_type(schema: Value) -> ValueType {
    let kind = match schema["type"].as_str() {
        Some("object" | "array") => {
            return ValueType { json_schema: Some(schema), ..ValueType::default() };
        }
        Some("integer") => Kind::Integer,
        Some("number") => Kind::Number,
        Some("boolean") => Kind::Boolean,
        _ => Kind::String,
    };
    let words = words_of(&schema).unwrap_or_default();
    ValueType {
        choices: words.iter().filter_map(Value::as_str).map(Choice::from).collect(),
        minimum: schema["minimum"].as_number().cloned(),
        maximum: schema["maximum"].as_number().cloned(),
        ..ValueType::of(kind)
    }
}
