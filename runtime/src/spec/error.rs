//! A mistake in a spec file, and the line on which it stands.

use std::ops::Range;

use toml_edit::{Document, Item};

use crate::Error;
use crate::text::{did_you_mean, nearest};

const MAX_EXCERPT_CHARS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Key(&'static str),
    Index(usize),
}

/// What is wrong, and the way to it from the top of the file.
#[derive(Debug)]
pub(super) struct SpecError {
    way: Vec<Step>,
    message: String,
}

impl SpecError {
    /// A mistake in the value of `key`, in the table at hand.
    pub fn at(key: &'static str, message: impl Into<String>) -> Self {
        Self { way: vec![Step::Key(key)], message: message.into() }
    }

    /// Says that the table at hand is an element of the array `key`.
    pub fn in_element(mut self, key: &'static str, index: usize) -> Self {
        self.way.splice(..0, [Step::Key(key), Step::Index(index)]);
        self
    }

    /// A mistake in one item of a list in `[options]`.
    pub fn in_option(key: &'static str, index: usize, message: impl Into<String>) -> Self {
        let way = vec![Step::Key("options"), Step::Key(key), Step::Index(index)];
        Self { way, message: message.into() }
    }

    /// Points at the last step of the way that the file has.
    pub fn report(&self, file: &str, document: &Document<String>) -> Error {
        let mut item = Some(document.as_item());
        let spans = self.way.iter().filter_map(|step| {
            item = item.and_then(|item| match *step {
                Step::Key(key) => item.get(key),
                Step::Index(index) => item.get(index),
            });
            item.and_then(Item::span)
        });
        report(file, document.raw(), spans.last(), &self.message)
    }
}

/// `file:line: message`, and that line.
pub(super) fn report(file: &str, text: &str, span: Option<Range<usize>>, message: &str) -> Error {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
    let index = before.split(|&byte| byte == b'\n').count() - 1;
    let line = text.lines().nth(index).unwrap_or_default().trim();
    // Clients log our errors, and an assignment in `env` may hold a secret.
    let has_assignment = line.split(['"', '\'']).skip(1).any(|quoted| quoted.contains('='));
    let excerpt: String =
        line.chars().filter(|c| !c.is_control()).take(MAX_EXCERPT_CHARS).collect();
    let excerpt = if has_assignment { String::new() } else { format!("\n    {excerpt}") };
    Error::new(format!("{file}:{}: {message}{}", index + 1, excerpt.trim_end()))
}

/// Says that there is no such key, and which was probably meant.
pub(super) fn unknown_key(key: &str, known: &[&str]) -> String {
    match nearest(key, known.iter().copied()) {
        Some(near) => format!("there is no key `{key}` here. Did you mean `{near}`?"),
        None => format!("there is no key `{key}` here. The keys are {}.", known.join(", ")),
    }
}

/// serde's message in the words of the format. It quotes the wrong name, then the valid ones.
pub(super) fn reword(message: &str) -> String {
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match names.split_first() {
        Some((wrong, known)) if message.starts_with("unknown field") => unknown_key(wrong, known),
        Some((wrong, known)) if message.starts_with("unknown variant") => {
            let suggestion = did_you_mean(wrong, known.iter().copied());
            format!("`{wrong}` is not one of {}.{suggestion}", known.join(", "))
        }
        Some((key, _)) if message.starts_with("missing field") => {
            format!("this table needs the key `{key}`")
        }
        _ => match message.split_once(", expected ") {
            Some((found, expected)) => {
                let expected = match expected {
                    "a sequence" => "a list in [brackets]",
                    "f64" => "a number",
                    "i32" | "i64" => "a whole number",
                    "usize" => "a whole number that is not negative",
                    table if table.starts_with("struct ") => "a table",
                    other => other,
                };
                let found = found.split_once(": ").map_or(found, |(_, found)| found);
                let kind = found.split([' ', '`']).next().unwrap_or(found);
                match kind {
                    "map" => format!(
                        "expected {expected}, found a table; [[double brackets]] make a list of tables"
                    ),
                    "sequence" => format!("expected {expected}, found a list"),
                    "string" => format!("expected {expected}, found text"),
                    _ => format!("expected {expected}, found {found}"),
                }
            }
            None => message.trim_end().to_owned(),
        },
    }
}
