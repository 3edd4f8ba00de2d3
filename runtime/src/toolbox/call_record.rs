use std::sync::Arc;

use serde_json::Value;

use super::Arguments;
use super::key_order::KeyOrder;
use crate::secrets::{MASK, mask_text, mask_words, may_name_a_secret};

/// What is known of a call beyond its arguments and its reply.
#[derive(Default)]
pub(crate) struct CallRecord {
    /// The order in which its arguments were sent.
    pub key_order: KeyOrder,
    /// Nothing ran.
    pub refused: bool,
    /// The call's arguments without their secrets. Present only if they will be written down.
    pub arguments: Option<Arguments>,
    /// The words that the program was given, without their secrets.
    pub command: Option<Vec<String>>,
    /// The server's hold on the call, which work that outlives the reply takes over.
    pub lease: Option<Arc<dyn Lease>>,
}

impl CallRecord {
    /// Leaves only the arguments' names, for as long as nobody can tell which of them are secret.
    pub fn withhold_arguments(&mut self) -> Option<Arguments> {
        let names = self.arguments.as_ref()?.keys();
        let unread = names.map(|name| (name.clone(), "(not read)".into())).collect();
        self.arguments.replace(unread)
    }
}

/// A call's place among the running ones, and its audit record. Both end with the last holder.
pub(crate) trait Lease: Send + Sync {
    /// Says that the program is about to start, so that the server's death leaves a record.
    fn started(&self, record: &CallRecord);

    /// Says how work that outlived the reply has ended.
    fn ended(&self, outcome: Outcome);
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Succeeded,
    Failed,
    Cancelled,
    Refused,
    /// The server died first.
    Interrupted,
}

/// `arguments` without the secrets that their names and shapes give away.
pub(crate) fn mask_arguments(arguments: &Arguments) -> Arguments {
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
