//! Reads a stream of JSON values. serde_json would lose a number's digits, short of a feature
//! that changes it for a user's whole app.

use std::collections::HashSet;
use std::io::BufRead;
use std::rc::Rc;

use super::value::{Members, Value};
use crate::Error;
use crate::text::quoted;

const MAX_DEPTH: usize = 10_000;
/// Up to this many keys are shared between objects, which saves most of their memory.
const MAX_SHARED_KEYS: usize = 4096;

pub(super) fn single(text: &str) -> Result<Value, Error> {
    let mut values = Reader::new(text.as_bytes());
    match (values.next().transpose()?, values.next().transpose()?) {
        (Some(value), None) => Ok(value),
        _ => Err(Error::new("expected one value")),
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Key(Rc<String>);

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.0
    }
}

pub(super) struct Reader<R> {
    source: R,
    line: u64,
    token: Vec<u8>,
    keys: HashSet<Key, foldhash::fast::RandomState>,
    has_started: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(source: R) -> Self {
        Self { source, line: 1, token: Vec::new(), keys: HashSet::default(), has_started: false }
    }

    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(self.fault("too deep a value"));
        }
        if self.eat(b'[') {
            let mut items = Vec::new();
            while self.has_more(b']', items.is_empty())? {
                items.push(self.value(depth + 1)?);
            }
            items.shrink_to_fit();
            Ok(Value::Array(Rc::new(items)))
        } else if self.eat(b'{') {
            let mut members = Members::default();
            while self.has_more(b'}', members.is_empty())? {
                let key = self.key()?;
                self.expect(b':')?;
                members.insert(key, self.value(depth + 1)?);
            }
            members.shrink_to_fit();
            Ok(Value::Object(Rc::new(members)))
        } else if self.eat(b'"') {
            self.string()?;
            Ok(Value::from(&*String::from_utf8_lossy(&self.token)))
        } else {
            self.word()
        }
    }

    fn has_more(&mut self, close: u8, is_first: bool) -> Result<bool, Error> {
        match self.eat(close) {
            false if !is_first => self.expect(b',').map(|()| true),
            is_closed => Ok(!is_closed),
        }
    }

    fn key(&mut self) -> Result<Rc<String>, Error> {
        self.expect(b'"')?;
        self.string()?;
        let text = String::from_utf8_lossy(&self.token);
        if let Some(Key(known)) = self.keys.get(&*text) {
            return Ok(known.clone());
        }
        let key = Rc::new(text.into_owned());
        if self.keys.len() < MAX_SHARED_KEYS {
            self.keys.insert(Key(key.clone()));
        }
        Ok(key)
    }

    /// Reads what follows an opening quote into `token`.
    fn string(&mut self) -> Result<(), Error> {
        self.token.clear();
        let mut has_escape = false;
        loop {
            match self.take_until(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
                Some(b'"') => break self.source.consume(1),
                Some(b'\\') => self.source.consume(1),
                _ => return Err(self.fault("an unfinished string")),
            }
            let escaped = self.peek().ok_or_else(|| self.fault("an unfinished string"))?;
            self.source.consume(1);
            self.token.extend([b'\\', escaped]);
            has_escape = true;
        }
        if has_escape {
            let json = format!("\"{}\"", String::from_utf8_lossy(&self.token));
            let text: String =
                serde_json::from_str(&json).map_err(|_| self.fault("a bad escape"))?;
            self.token = text.into_bytes();
        }
        Ok(())
    }

    fn word(&mut self) -> Result<Value, Error> {
        self.token.clear();
        let next = self.take_until(|byte| {
            matches!(
                byte,
                b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'[' | b']' | b'{' | b'}' | b',' | b':'
            )
        });
        Ok(match &*String::from_utf8_lossy(&self.token) {
            "" => return Err(self.unexpected(next)),
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "nan" | "NaN" => Value::Number(f64::NAN),
            "Infinity" => Value::Number(f64::INFINITY),
            "-Infinity" => Value::Number(f64::NEG_INFINITY),
            word => Value::number(word).ok_or_else(|| self.fault(&quoted(word)))?,
        })
    }

    /// Adds to `token` what comes before a byte that `ends` it, and returns that byte.
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> Option<u8> {
        loop {
            let bytes = self.source.fill_buf().ok().filter(|bytes| !bytes.is_empty())?;
            let size = bytes.iter().position(|&byte| ends(byte)).unwrap_or(bytes.len());
            let next = bytes.get(size).copied();
            self.token.extend_from_slice(&bytes[..size]);
            self.source.consume(size);
            if next.is_some() {
                return next;
            }
        }
    }

    fn peek(&mut self) -> Option<u8> {
        self.source.fill_buf().ok()?.first().copied()
    }

    fn after_space(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b'\n' => self.line += 1,
                b' ' | b'\t' | b'\r' => {}
                byte => return Some(byte),
            }
            self.source.consume(1);
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.after_space() == Some(byte);
        self.source.consume(usize::from(is_next));
        is_next
    }

    fn expect(&mut self, byte: u8) -> Result<(), Error> {
        if self.eat(byte) {
            return Ok(());
        }
        let next = self.peek();
        Err(self.unexpected(next))
    }

    fn unexpected(&self, next: Option<u8>) -> Error {
        self.fault(
            &next
                .map_or("an early end".into(), |byte| format!("a stray `{}`", byte.escape_ascii())),
        )
    }

    fn fault(&self, what: &str) -> Error {
        Error::new(format!("line {} has {what}", self.line))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Value, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        if !std::mem::replace(&mut self.has_started, true)
            && self.source.fill_buf().is_ok_and(|start| start.starts_with(BYTE_ORDER_MARK))
        {
            self.source.consume(BYTE_ORDER_MARK.len());
        }
        self.after_space().map(|_| self.value(0))
    }
}
