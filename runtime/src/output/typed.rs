//! Results of tools that declare their output type.

use serde_json::{Map, Value, json};

use super::json::exact_json;
use super::validate;
use crate::Error;
use crate::secrets::Redactor;
use crate::toolbox::Reply;

/// The `outputSchema` of a tool whose output has `schema`: an object `{result, stderr?}`.
///
/// Definitions move to the new root, and other references are made to point where they did.
pub(crate) fn typed_schema(schema: &Value) -> Map<String, Value> {
    let (mut result, mut root) = (schema.clone(), Map::new());
    prepare(&mut result);
    match &mut result {
        Value::Object(members) => {
            members.remove("$schema");
            members.remove("$id");
            root.extend(DEFINITIONS.iter().filter_map(|key| members.remove_entry(*key)));
        }
        // Some clients take only objects for the schemas of properties.
        other => *other = json!({}),
    }
    let stderr = json!({"type": "string", "description": "Warnings that the command printed."});
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), json!({"result": result, "stderr": stderr}));
    root.insert("required".into(), json!(["result"]));
    root
}

/// The reply that carries `result`, for a tool with a [`typed_schema`].
pub(crate) fn typed_reply(result: Value) -> Reply {
    let text = result.to_string();
    Reply { structured: Some(envelope(result, "")), ..Reply::text(text) }
}

pub(super) fn envelope(result: Value, stderr: &str) -> Map<String, Value> {
    let stderr = (!stderr.is_empty()).then(|| ("stderr".to_owned(), stderr.into()));
    [("result".to_owned(), result)].into_iter().chain(stderr).collect()
}

/// The value that a command printed, or the end of a sentence on why it is not one of `schema`.
pub(super) fn read(stdout: &str, schema: &Value, redactor: &Redactor) -> Result<Value, Error> {
    let Some(value) = exact_json(stdout) else {
        return Err(Error::new(match serde_json::from_str::<serde::de::IgnoredAny>(stdout) {
            Ok(_) => {
                "its JSON has a repeated key, or a number that cannot be passed on exactly".into()
            }
            Err(error) => format!("it did not print the JSON that it declares: {error}"),
        }));
    };
    let value = redactor.value(value);
    validate::check(&value, schema)
        .map_err(|why| Error::new(format!("its JSON is not of the declared type: {why}")))?;
    Ok(value)
}

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// Repoints references, and drops `format`: validators disagree on it, and some reject `uint32`.
fn prepare(schema: &mut Value) {
    let members = match schema {
        Value::Array(schemas) => return schemas.iter_mut().for_each(prepare),
        Value::Object(members) => members,
        _ => return,
    };
    members.remove("format");
    for (keyword, value) in members {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => {
                let is_definition =
                    DEFINITIONS.iter().any(|key| target.starts_with(&format!("#/{key}/")));
                if !is_definition && (target == "#" || target.starts_with("#/")) {
                    target.insert_str(1, "/properties/result");
                }
            }
            (
                "properties" | "patternProperties" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                named.values_mut().for_each(prepare);
            }
            ("const" | "enum" | "default" | "examples", _) => {}
            (_, value) => prepare(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(schemars::JsonSchema, serde::Serialize)]
    struct Node {
        format: Kind,
        size: u32,
        children: Vec<Node>,
    }

    #[derive(schemars::JsonSchema, serde::Serialize)]
    enum Kind {
        Leaf,
    }

    #[test]
    fn references_still_resolve_inside_the_envelope() {
        let schema = Value::Object(typed_schema(&schemars::schema_for!(Node).to_value()));
        let node = |children| Node { format: Kind::Leaf, size: 1, children };
        let mut reply = Value::Object(envelope(json!(node(vec![node(vec![])])), "warning"));
        assert_eq!(validate::check(&reply, &schema), Ok(()));
        reply["result"]["children"][0]["format"] = "Root".into();
        assert!(
            validate::check(&reply, &schema)
                .unwrap_err()
                .to_string()
                .contains("/result/children/0/format")
        );
        assert!(!schema.to_string().contains("uint32"));
    }
}
