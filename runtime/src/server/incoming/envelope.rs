//! Finds a message's kind and id in bytes that may be too many to keep, or not JSON at all.

use rmcp::model::RequestId;
use serde::de::IgnoredAny;

/// A longer key or id is not read.
const MAX_TOKEN_BYTES: usize = 4096;
/// Further members of a batch are not read.
const MAX_MESSAGES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Whatever is neither of the others, since its sender may be waiting.
    Request,
    Notification,
    Response,
}

/// What the outermost members of one message say about it.
#[derive(Default)]
pub(super) struct Envelope {
    /// As it was written.
    id: Option<Vec<u8>>,
    has_method: bool,
    has_outcome: bool,
}

impl Envelope {
    pub fn kind(&self) -> Kind {
        match self {
            Self { has_method: true, id: None, .. } => Kind::Notification,
            Self { has_method: false, has_outcome: true, .. } => Kind::Response,
            _ => Kind::Request,
        }
    }

    /// Whether it has the members of a request, and none of a response.
    pub fn is_plain_request(&self) -> bool {
        self.has_method && self.id.is_some() && !self.has_outcome
    }

    pub fn id(&self) -> Option<RequestId> {
        serde_json::from_str(self.written_id()?).ok()
    }

    pub fn id_bytes(&self) -> usize {
        self.id.as_ref().map_or(0, Vec::len)
    }

    /// Any string or number, even one such as `1.5` that MCP does not allow.
    pub fn written_id(&self) -> Option<&str> {
        let id = str::from_utf8(self.id.as_ref()?).ok()?.trim_ascii();
        let is_allowed = id.starts_with(|c: char| matches!(c, '"' | '-' | '0'..='9'));
        (is_allowed && serde_json::from_str::<IgnoredAny>(id).is_ok()).then_some(id)
    }
}

/// The part of a member that is being read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Key,
    Id,
    OtherValue,
}

/// Follows only quotes and brackets, so a fault inside a value does not hide an id after it.
#[derive(Default)]
pub(super) struct Scanner {
    found: Vec<Envelope>,
    current: Option<Envelope>,
    depth: usize,
    /// How many brackets are around a message: one in a batch, else none.
    message_depth: usize,
    in_string: bool,
    is_escaped: bool,
    part: Part,
    token: Vec<u8>,
}

impl Scanner {
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.in_string {
                self.in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
                self.keep(byte);
            } else {
                self.step(byte);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Envelope> {
        self.end_message();
        self.found
    }

    fn step(&mut self, byte: u8) {
        let is_among_members = self.current.is_some() && self.depth == self.message_depth + 1;
        if self.depth == 0 {
            self.message_depth = if byte == b'[' { 1 } else { 0 };
        }
        match byte {
            b'{' if self.depth == self.message_depth => self.current = Some(Envelope::default()),
            b'}' | b']' if is_among_members => self.end_message(),
            b':' if is_among_members && self.part == Part::Key => self.end_key(),
            b',' if is_among_members => self.end_member(),
            _ => self.keep(byte),
        }
        match byte {
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b'"' => self.in_string = true,
            _ => {}
        }
    }

    fn keep(&mut self, byte: u8) {
        if self.part != Part::OtherValue
            && self.current.is_some()
            && self.token.len() <= MAX_TOKEN_BYTES
        {
            self.token.push(byte);
        }
    }

    fn end_key(&mut self) {
        let key: String = serde_json::from_slice(&self.token).unwrap_or_default();
        self.token.clear();
        self.part = if key == "id" { Part::Id } else { Part::OtherValue };
        if let Some(envelope) = &mut self.current {
            envelope.has_method |= key == "method";
            envelope.has_outcome |= key == "result" || key == "error";
        }
    }

    fn end_member(&mut self) {
        if let (Part::Id, Some(envelope)) = (self.part, &mut self.current) {
            let is_whole = self.token.len() <= MAX_TOKEN_BYTES;
            envelope.id = Some(if is_whole { self.token.clone() } else { Vec::new() });
        }
        self.token.clear();
        self.part = Part::Key;
    }

    fn end_message(&mut self) {
        self.end_member();
        let envelope = self.current.take();
        self.found.extend(envelope.filter(|_| self.found.len() < MAX_MESSAGES));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #[test]
        fn the_outermost_id_is_found_wherever_the_bytes_are_split(
            id in r#"[\\"{}\[\]:,a-z é]{0,12}"#,
            text in r#"[\\"{}\[\]:,id ]{0,24}"#,
            piece_bytes in 1..20_usize,
        ) {
            let params = json!({ "id": 1, "list": [text, { "result": text }] });
            let line = format!(r#"{{"params": {params}, "method": "m", "id": {} }}"#, json!(id));
            let mut scanner = Scanner::default();
            line.as_bytes().chunks(piece_bytes).for_each(|piece| scanner.feed(piece));
            let found: Vec<_> = scanner.finish().iter().map(|it| (it.kind(), it.id())).collect();
            prop_assert_eq!(found, [(Kind::Request, Some(RequestId::String(id.into())))]);
        }
    }
}
