//! What a handler may return.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::schema::output_schema;
use crate::output::typed_reply;
use crate::toolbox::{Content, Reply};

/// A handler's result. Other types go in [`Json`]:
///
/// ```compile_fail,E0277
/// #[derive(clap::Parser, cli2mcp::McpTools)]
/// enum Cli {
///     #[mcp(handler = count)]
///     Count,
/// }
///
/// async fn count(_: cli2mcp::Call) -> u64 {
///     0
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "a handler cannot return `{Self}`",
    note = "return `Json<T>`, `String`, `()`, a `Reply`, or a `Result` of one of these"
)]
pub trait IntoReply {
    /// The reply to the call.
    fn into_reply(self) -> Reply;

    /// The JSON Schema of the `result` that every success carries, if there is one.
    fn result_schema() -> Option<Value> {
        None
    }
}

/// A typed result. The tool gets an output schema and returns `{"result": ...}`, and a shell gets
/// the value as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<T>(pub T);

impl<T: Serialize + JsonSchema> IntoReply for Json<T> {
    fn into_reply(self) -> Reply {
        // Text is written from `T` itself, which keeps its fields in their order.
        match (serde_json::to_string(&self.0), serde_json::to_value(&self.0)) {
            (Ok(text), Ok(value)) => {
                Reply { content: vec![Content::Text(text)], ..typed_reply(value) }
            }
            (Err(error), _) | (_, Err(error)) => {
                Reply::error(format!("The result cannot be written as JSON: {error}"))
            }
        }
    }

    fn result_schema() -> Option<Value> {
        Some(output_schema::<T>())
    }
}

impl IntoReply for Reply {
    fn into_reply(self) -> Reply {
        self
    }
}

impl IntoReply for String {
    fn into_reply(self) -> Reply {
        Reply::text(self)
    }
}

impl IntoReply for &str {
    fn into_reply(self) -> Reply {
        Reply::text(self)
    }
}

impl IntoReply for () {
    fn into_reply(self) -> Reply {
        Reply::default()
    }
}

/// An error fails the call. It is shown in its alternate form, in which `anyhow` gives the causes.
impl<T: IntoReply, E: Display> IntoReply for Result<T, E> {
    fn into_reply(self) -> Reply {
        self.map_or_else(|error| Reply::error(format!("{error:#}")), T::into_reply)
    }

    fn result_schema() -> Option<Value> {
        T::result_schema()
    }
}

/// The reply in `Err` fails the call, and keeps its blocks and `_meta`.
impl<T: IntoReply> IntoReply for Result<T, Reply> {
    fn into_reply(self) -> Reply {
        self.map_or_else(|reply| Reply { is_error: true, ..reply }, T::into_reply)
    }

    fn result_schema() -> Option<Value> {
        T::result_schema()
    }
}
