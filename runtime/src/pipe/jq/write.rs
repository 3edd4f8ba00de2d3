//! Values as text.

use std::fmt;
use std::io::Write;

use super::number::spell;
use super::value::{Fault, Value, sorted};
use crate::text::CharBoundary;

#[derive(Default)]
pub(super) struct Layout {
    /// Without one, all is on one line.
    pub indent: Option<String>,
    pub sorts_keys: bool,
}

pub(super) fn write(value: &Value, layout: &Layout, out: &mut Vec<u8>) {
    Writer { layout, out, depth: 0 }.value(value);
}

struct Writer<'a> {
    layout: &'a Layout,
    out: &'a mut Vec<u8>,
    depth: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value) {
        let member = |writer: &mut Self, (key, value): (&std::rc::Rc<String>, &Value)| {
            writer.string(key);
            writer.out.extend_from_slice(if writer.layout.indent.is_some() { b": " } else { b":" });
            writer.value(value);
        };
        match value {
            Value::Null => self.out.extend(b"null"),
            Value::Bool(truth) => {
                self.out.extend_from_slice(if *truth { b"true" } else { b"false" })
            }
            Value::Number(float) => self.out.extend(spell(*float).as_bytes()),
            Value::Literal(literal) => drop(write!(self.out, "{literal}")),
            Value::String(text) => self.string(text),
            Value::Array(items) => self.list(b"[]", items.iter(), Self::value),
            Value::Object(members) if self.layout.sorts_keys => {
                self.list(b"{}", sorted(members).into_iter(), member)
            }
            Value::Object(members) => self.list(b"{}", members.iter(), member),
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: &[u8; 2],
        items: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        let is_empty = items.len() == 0;
        self.out.push(*open);
        self.depth += 1;
        for (index, item) in items.enumerate() {
            self.out.extend((index > 0).then_some(b','));
            self.new_line();
            write(self, item);
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.out.push(*close);
    }

    fn new_line(&mut self) {
        if let Some(indent) = &self.layout.indent {
            self.out.push(b'\n');
            (0..self.depth).for_each(|_| self.out.extend(indent.as_bytes()));
        }
    }

    /// jq escapes what serde_json does, and DEL.
    fn string(&mut self, text: &str) {
        if text.contains('\x7f') {
            let json = serde_json::Value::from(text).to_string();
            self.out.extend(json.replace('\x7f', r"\u007f").as_bytes());
        } else {
            serde_json::to_writer(&mut *self.out, text).ok();
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        write(self, &Layout::default(), &mut text);
        out.write_str(&String::from_utf8_lossy(&text))
    }
}

/// Its kind and its start, as in `number (1)`.
pub(super) fn describe(value: &Value) -> String {
    const MAX_BYTES: usize = 29;
    let mut text = value.to_string();
    if text.len() > MAX_BYTES {
        let end = if value.as_float().is_some() { "" } else { &text[text.len() - 1..] };
        text = format!("{}...{end}", &text[..text.boundary_before(MAX_BYTES - 3 - end.len())]);
    }
    format!("{} ({text})", value.kind())
}

/// The error "number (1) `is_wrong`".
pub(super) fn fault(value: &Value, is_wrong: &str) -> Fault {
    Fault::str(format!("{} {is_wrong}", describe(value)))
}
