//! One reading of the backend's catalogue, in Sound Suite's shape or in MCP's.

use std::collections::HashSet;

use cli2mcp::toolbox::Tool;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::backend::{Backend, Kind};
use crate::body::Body;

const MAX_PAGES: usize = 100;
const SHAPES: &str = "Each entry needs a `name`, at its top or under `metadata`.";

/// The tools that the backend's owner has not switched off.
#[derive(Default)]
pub struct Listing {
    pub ready: Vec<Tool>,
    /// The name of each tool that is not ready, with the backend's reasons.
    pub waiting: Vec<(String, Vec<String>)>,
    /// What could not be passed on as it came.
    pub warnings: Vec<String>,
}

impl Listing {
    pub async fn fetch(backend: &Backend) -> Result<Self, String> {
        let entries = entries(backend).await?;
        let (mut listing, mut seen, mut unread) = (Self::default(), HashSet::new(), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            if let Err(cause) = listing.add(entry, &mut seen, backend) {
                unread.push(format!("Entry {} of the catalogue is left out: {cause}", index + 1));
            }
        }
        if let Some(first) = unread.first().filter(|_| unread.len() == entries.len()) {
            return Err(format!("{} listed no tool that can be read. {first}", backend.address()));
        }
        listing.warnings.extend(unread);
        if listing.ready.is_empty() {
            listing.warnings.push("The backend has no tool that is ready and enabled.".into());
        }
        Ok(listing)
    }

    fn add(
        &mut self,
        json: &RawValue,
        seen: &mut HashSet<String>,
        backend: &Backend,
    ) -> Result<(), String> {
        let entry: Value = serde_json::from_str(json.get()).map_err(|error| format!("{error}."))?;
        if entry["config"]["enabled"] == false {
            return Ok(());
        }
        let is_nested = entry["metadata"]["name"].is_string();
        let definition = if is_nested { &entry["metadata"] } else { &entry };
        let name = definition["name"].as_str().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| format!("it has no name. {SHAPES}"))?;

        // MCP's shape has no word for readiness: what is listed can be called.
        if !entry["ready"].as_bool().unwrap_or(!is_nested) {
            let reasons = entry["readyReasons"].as_array().into_iter().flatten();
            let reasons = reasons.filter_map(Value::as_str).map(|text| backend.redact(text));
            self.waiting.push((name.to_owned(), reasons.collect()));
        } else if !seen.contains(name) {
            self.ready.push(tool(name, definition)?);
            seen.insert(name.to_owned());
            if !has_exact_schema(json, is_nested) {
                self.warnings.push(format!(
                    "The schema of {name} is listed with a long number rounded, or a repeated key \
                     dropped. Calls are not affected."
                ));
            }
        }
        Ok(())
    }
}

/// The entries of every page.
async fn entries(backend: &Backend) -> Result<Vec<Box<RawValue>>, String> {
    let address = backend.address();
    let (mut entries, mut cursor) = (Vec::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        let page =
            backend.tools(cursor.as_deref()).await.map_err(|failure| match failure.kind {
                Kind::Refused(status) => {
                    format!(
                        "Sound Suite at {address} did not list its tools (HTTP {status}): {failure}"
                    )
                }
                _ => failure.message,
            })?;
        entries.extend(page.field::<Vec<Box<RawValue>>>("tools").ok_or_else(|| {
            format!(
                "{address} answered with no JSON list of tools, which would be \
                 {{\"tools\": [...]}}. Check SOUND_SUITE_URL."
            )
        })?);
        cursor = page.field("nextCursor").filter(|cursor: &String| !cursor.is_empty());
        if cursor.is_none() {
            return Ok(entries);
        }
    }
    Err(format!(
        "The catalogue at {address} has more than {MAX_PAGES} pages. Check that the backend reads \
         the `cursor` parameter, and leaves `nextCursor` out of the last page."
    ))
}

/// An `outputSchema` is left out. It would make clients reject a job's handle, and a result that
/// comes as text alone.
fn tool(name: &str, definition: &Value) -> Result<Tool, String> {
    let mut input_schema = match &definition["inputSchema"] {
        Value::Object(schema) => schema.clone(),
        _ => Map::from_iter([("properties".to_owned(), json!({}))]),
    };
    // One schema without this makes some clients drop all of a server's tools.
    if input_schema.entry("type").or_insert("object".into()) != "object" {
        return Err(format!("the `inputSchema` of {name} must have the type \"object\"."));
    }
    let member = |key: &str| Some((key.to_owned(), definition.get(key)?.clone()));
    Ok(Tool {
        name: name.to_owned(),
        title: definition["title"].as_str().map(String::from),
        description: Some(definition["description"].as_str().unwrap_or_default().to_owned()),
        input_schema,
        annotations: definition["annotations"].as_object().cloned(),
        other: ["icons", "_meta"].into_iter().filter_map(member).collect(),
        ..Tool::default()
    })
}

fn has_exact_schema(entry: &RawValue, is_nested: bool) -> bool {
    let entry = Body::from(entry);
    let nested = entry.field::<&RawValue>("metadata").filter(|_| is_nested).map(Body::from);
    let schema = nested.as_ref().unwrap_or(&entry).field::<&RawValue>("inputSchema");
    schema.is_none_or(|schema| cli2mcp::exact_json(schema.get()).is_some())
}
