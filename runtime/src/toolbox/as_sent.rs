//! What is lost when a call's arguments are parsed.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::aliases::Arguments;
use super::key_order::KeyOrder;

#[derive(Clone, Default)]
pub(crate) struct AsSent {
    pub key_order: KeyOrder,
    /// Kept only if there is a float, since nothing else is rounded and a call may be large.
    pub json: Option<Arc<str>>,
}

impl AsSent {
    /// `json` is the text that `arguments` were read from.
    pub fn of(json: &str, arguments: &Arguments) -> Self {
        Self {
            key_order: KeyOrder::of(json.as_bytes()),
            json: arguments.values().any(holds_float).then(|| json.into()),
        }
    }

    /// The same, from the whole of a `tools/call` request.
    pub fn in_request(request: &[u8], arguments: &Arguments) -> Option<Self> {
        #[derive(Deserialize)]
        struct Request<'a> {
            #[serde(borrow)]
            params: Params<'a>,
        }
        #[derive(Deserialize)]
        struct Params<'a> {
            #[serde(borrow)]
            arguments: &'a RawValue,
        }
        let request: Request<'_> = serde_json::from_slice(request).ok()?;
        Some(Self::of(request.params.arguments.get(), arguments))
    }
}

fn holds_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_float),
        Value::Object(members) => members.values().any(holds_float),
        _ => value.is_f64(),
    }
}
