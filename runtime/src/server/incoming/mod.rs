//! Turns a line or a request body into a message, or into errors under the ids that it holds.
//!
//! rmcp drops what it cannot parse, or answers it without an id, and the sender waits for ever.

mod envelope;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientRequest, JsonRpcRequest, RequestId,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::toolbox::AsSent;
use envelope::{Envelope, Kind, Scanner};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Gathers the pieces of one message. Past its limit it keeps only the envelope.
pub(super) struct Collector {
    bytes: Vec<u8>,
    seen_bytes: usize,
    max_bytes: usize,
    scanner: Scanner,
}

impl Collector {
    pub fn new(max_bytes: usize) -> Self {
        Self { bytes: Vec::new(), seen_bytes: 0, max_bytes, scanner: Scanner::default() }
    }

    pub fn push(&mut self, piece: &[u8]) {
        self.scanner.feed(piece);
        self.seen_bytes = self.seen_bytes.saturating_add(piece.len());
        if self.seen_bytes <= self.max_bytes {
            self.bytes.extend_from_slice(piece);
        } else {
            self.bytes = Vec::new();
        }
    }

    pub fn seen_bytes(&self) -> usize {
        self.seen_bytes
    }

    pub fn finish(mut self) -> Incoming {
        if self.bytes.starts_with(BYTE_ORDER_MARK) {
            self.bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let mut envelopes = self.scanner.finish();
        // Many of these may wait at once.
        envelopes.shrink_to_fit();
        self.bytes.shrink_to_fit();
        let exceeded_bytes = (self.seen_bytes > self.max_bytes).then_some(self.max_bytes);
        Incoming { bytes: self.bytes, exceeded_bytes, envelopes }
    }
}

/// One line or body, not yet parsed.
pub(super) struct Incoming {
    pub bytes: Vec<u8>,
    /// The limit, if it was longer. `bytes` is then empty.
    pub exceeded_bytes: Option<usize>,
    envelopes: Vec<Envelope>,
}

/// What to do with an [`Incoming`].
pub(super) enum Decoded {
    Message(ClientJsonRpcMessage),
    /// The message that stands in for the one that was sent.
    Substitute(ClientJsonRpcMessage),
    Refused(Rejection),
}

impl Incoming {
    /// It is not plainly notifications and responses alone.
    pub fn may_hold_a_request(&self) -> bool {
        self.envelopes.is_empty() || self.requests().next().is_some()
    }

    fn requests(&self) -> impl Iterator<Item = &Envelope> {
        self.envelopes.iter().filter(|envelope| envelope.kind() == Kind::Request)
    }

    pub fn id(&self) -> Option<RequestId> {
        match &self.envelopes[..] {
            [only] => only.id(),
            _ => None,
        }
    }

    /// About how much memory it takes.
    pub fn size_bytes(&self) -> usize {
        const OVERHEAD_BYTES: usize = 128;
        let ids = self.envelopes.iter().map(|envelope| envelope.id_bytes() + OVERHEAD_BYTES);
        self.bytes.len() + OVERHEAD_BYTES + ids.sum::<usize>()
    }

    pub fn decode(&self) -> Decoded {
        match self.parse() {
            Ok(message) => without_null_arguments(&message)
                .map_or(Decoded::Message(message), Decoded::Substitute),
            // The call that asked the question must not go on waiting for its answer.
            Err(error) if !self.may_hold_a_request() && self.id().is_some() => {
                Decoded::Substitute(ClientJsonRpcMessage::error(error, self.id()))
            }
            Err(error) => Decoded::Refused(self.refuse(error)),
        }
    }

    /// How its `arguments` were written, if it is a call that has some.
    pub fn as_sent(&self, message: &ClientJsonRpcMessage) -> Option<AsSent> {
        let ClientJsonRpcMessage::Request(JsonRpcRequest {
            request: ClientRequest::CallToolRequest(call),
            ..
        }) = message
        else {
            return None;
        };
        AsSent::in_request(&self.bytes, call.params.arguments.as_ref()?)
    }

    pub fn refuse(&self, mut error: ErrorData) -> Rejection {
        error.message = format!("{} Nothing ran.", error.message).into();
        let ids = self.requests().filter_map(Envelope::written_id).map(str::to_owned).collect();
        Rejection { error, ids }
    }

    pub fn refuse_open_id(&self) -> Rejection {
        let cause = "Invalid request: another request with this `id` is still open.";
        self.refuse(ErrorData::invalid_request(cause, None))
    }

    fn parse(&self) -> Result<ClientJsonRpcMessage, ErrorData> {
        if let Some(limit) = self.exceeded_bytes {
            let cause = format!("The message is too large: the limit is {} MiB.", limit >> 20);
            return Err(ErrorData::invalid_request(cause, None));
        }
        let text = str::from_utf8(&self.bytes).map_err(|error| {
            let cause = format!("The message is not UTF-8 at byte {}.", error.valid_up_to());
            ErrorData::parse_error(cause, None)
        })?;
        // rmcp's own parser buffers a message three times, and tries each method in turn.
        if matches!(&self.envelopes[..], [only] if only.is_plain_request())
            && let Ok(call) = serde_json::from_str::<JsonRpcRequest<CallToolRequest>>(text)
        {
            return Ok(ClientJsonRpcMessage::request(call.request.into(), call.id));
        }
        serde_json::from_str(text).map_err(|_| match serde_json::from_str(text) {
            Ok(value) => ErrorData::invalid_request(
                format!("Invalid request: {}.", shape_fault(&value)),
                None,
            ),
            Err(error) => ErrorData::parse_error(syntax_fault(&error), None),
        })
    }
}

/// An error, and the requests that it answers.
pub(super) struct Rejection {
    pub error: ErrorData,
    ids: Vec<String>,
}

impl Rejection {
    /// A JSON text for each request whose id could be read.
    pub fn answers(&self) -> Vec<String> {
        let error = json!(self.error);
        let answer = |id| format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#);
        self.ids.iter().map(answer).collect()
    }

    pub fn answer_without_id(&self) -> String {
        json!({ "jsonrpc": "2.0", "error": self.error }).to_string()
    }
}

/// Some clients write `null` for a call without arguments, which rmcp refuses.
fn without_null_arguments(message: &ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
    let ClientJsonRpcMessage::Request(JsonRpcRequest {
        request: ClientRequest::CustomRequest(request),
        ..
    }) = message
    else {
        return None;
    };
    if request.method != "tools/call" || !request.params.as_ref()?.get("arguments")?.is_null() {
        return None;
    }
    let mut message = serde_json::to_value(message).ok()?;
    message["params"].as_object_mut()?.remove("arguments");
    serde_json::from_value(message).ok()
}

fn syntax_fault(error: &serde_json::Error) -> String {
    // serde_json tells these apart only in words, and those would not help a sender.
    let said = error.to_string();
    let cause = if said.contains("hex escape") || said.contains("unicode code point") {
        "a string holds half of a Unicode surrogate pair"
    } else if said.contains("recursion limit") {
        "its nesting is too deep"
    } else {
        return format!("The message cannot be read as JSON: {said}.");
    };
    format!("The message cannot be read: {cause} at column {}.", error.column())
}

/// Why valid JSON is no message.
fn shape_fault(message: &Value) -> &'static str {
    let params = &message["params"];
    if message.is_array() {
        "MCP has no batches; send each message by itself"
    } else if !message.is_object() {
        "a message must be an object"
    } else if message["jsonrpc"] != "2.0" {
        "`jsonrpc` must be \"2.0\""
    } else if message.get("id").is_some_and(|id| RequestId::deserialize(id).is_err()) {
        "`id` must be a string or a 64-bit integer"
    } else if !message["method"].is_string() {
        "`method` must be a string"
    } else if message.get("result").or(message.get("error")).is_some() {
        "a request cannot have a `result` or an `error`"
    } else if !params.is_object() && !params.is_null() {
        "`params` must be an object"
    } else if params.get("_meta").is_some_and(|meta| !meta.is_object()) {
        "`params._meta` must be an object"
    } else {
        "a member is repeated or has the wrong type"
    }
}
