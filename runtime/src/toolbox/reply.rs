use serde_json::{Map, Value};

use crate::refusal::{Refusal, RefusalKind};

/// One block of a result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Text.
    Text(String),
    /// A picture.
    Image {
        /// The encoded file.
        bytes: Vec<u8>,
        /// Its media type, such as `image/png`.
        mime_type: String,
    },
}

/// The result of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// What every client shows the model.
    pub content: Vec<Content>,
    /// The result as data. Some clients show the model this alone, so it must tell everything.
    pub structured: Option<Map<String, Value>>,
    /// Facts for the client. No client shows these to the model.
    pub meta: Map<String, Value>,
    /// The call failed or was refused.
    pub is_error: bool,
}

impl Reply {
    /// A success with one block of text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().with_text(text)
    }

    /// A failure. The text should name the cause and the next step.
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }

    /// Adds a block of text.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.content.push(Content::Text(text.into()));
        self
    }

    /// Adds an entry to `_meta`.
    #[must_use]
    pub fn with_meta(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.meta.insert(key.into(), value.into());
        self
    }

    /// Its text blocks, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.content.iter().filter_map(|block| match block {
            Content::Text(text) => Some(text.as_str()),
            Content::Image { .. } => None,
        })
    }
}

impl Refusal {
    /// What a client gets. An unknown tool is the protocol's error instead.
    pub(crate) fn into_reply(self) -> Option<Reply> {
        (self.kind != RefusalKind::UnknownTool).then(|| Reply::error(self.to_string()))
    }
}
