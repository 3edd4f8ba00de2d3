//! Short names for the types in the signatures of a toolbox.

use std::pin::Pin;

use serde_json::{Map, Value};

/// A boxed future, as the methods of [`Toolbox`](super::Toolbox) return.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// The arguments of a call, by parameter name.
pub type Arguments = Map<String, Value>;
