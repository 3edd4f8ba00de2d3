//! A call's arguments, as the backend gets them.

use std::collections::{HashMap, HashSet};

use cli2mcp::toolbox::{Arguments, CLIENT_KEYS, Tool};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub struct Params {
    arguments: Arguments,
    /// The values as they were written, if `arguments` may have rounded a number.
    exact: HashMap<String, Box<RawValue>>,
}

impl Params {
    pub fn new(arguments: Arguments, exact: Option<&str>) -> Self {
        let exact = exact.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        Self { arguments, exact }
    }

    pub fn has_client_keys(&self) -> bool {
        CLIENT_KEYS.iter().any(|key| self.arguments.contains_key(*key))
    }

    /// Drops the keys that clients add, but for those that `tool` has.
    pub fn drop_client_keys(&mut self, tool: Option<&Tool>) {
        self.arguments.retain(|key, _| {
            !CLIENT_KEYS.contains(&key.as_str())
                || tool.is_some_and(|tool| declares(&tool.input_schema, key))
        });
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.arguments.len()))?;
        for (key, value) in &self.arguments {
            match self.exact.get(key) {
                Some(exact) => map.serialize_entry(key, exact)?,
                None => map.serialize_entry(key, value)?,
            }
        }
        map.end()
    }
}

/// Whether `key` is a property of the arguments themselves, perhaps by an `allOf` or a `$ref`.
fn declares(schema: &Map<String, Value>, key: &str) -> bool {
    let whole = Value::Object(schema.clone());
    let (mut parts, mut followed) = (vec![&whole], HashSet::new());
    while let Some(part) = parts.pop() {
        if part["properties"].get(key).is_some() {
            return true;
        }
        let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| part[keyword].as_array());
        parts.extend(lists.into_iter().flatten().flatten());
        parts.extend(["then", "else"].iter().filter_map(|keyword| part.get(keyword)));
        let reference = part["$ref"].as_str().filter(|it| followed.insert(*it));
        parts.extend(reference.and_then(|it| whole.pointer(it.strip_prefix('#')?)));
    }
    false
}
