use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::is_default;

/// What the parser converts a word into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Any text. The choice when unsure.
    #[default]
    String,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// The word `true` or `false`.
    Boolean,
}

/// How the parser splits one word into several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delimiter {
    /// At this character, which no value can then contain.
    Char(char),
    /// As a CSV record, so quoting protects commas.
    Csv,
    /// The same, for `KEY=VALUE` pairs, except that a lone pair only loses the quotes around it.
    CsvPairs,
    /// Perhaps as a CSV record, and perhaps not at all: no spelling of a comma or a quote suits both.
    PerhapsCsv,
}

/// One value out of a closed set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Choice {
    /// The word to send.
    #[serde(skip_serializing_if = "is_default")]
    pub value: String,
    /// What it means.
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
}

/// What one value of an option or positional looks like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ValueType {
    /// Its type.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Kind,
    /// `kind` is only the type that the parser produces, and its grammar may be wider (`10k`), so
    /// other text is passed on for the parser to judge.
    #[serde(skip_serializing_if = "is_default")]
    pub accepts_text: bool,
    /// The schema of an object or array that the parser reads as JSON text; `kind` is then text.
    #[serde(skip_serializing_if = "is_default")]
    pub json_schema: Option<Value>,
    /// The type at each place of a fixed-length value, where these differ; `kind` is then text.
    #[serde(skip_serializing_if = "is_default")]
    pub kinds_by_place: Vec<Kind>,
    /// The placeholder that help shows for it, such as `FILE` or `KEY=VALUE`.
    #[serde(skip_serializing_if = "is_default")]
    pub label: String,
    /// The only values that the parser accepts; empty where any may be valid.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<Choice>,
    /// Values that its help lists, where others, or several at once, may be valid too.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) suggestions: Vec<String>,
    /// The smallest number accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub minimum: Option<Number>,
    /// The largest number accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub maximum: Option<Number>,
    /// How the parser splits it, if it does.
    #[serde(skip_serializing_if = "is_default")]
    pub delimiter: Option<Delimiter>,
    /// A password or token, which is kept out of audit logs.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
}

impl ValueType {
    /// Any value of this kind.
    pub fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl<T: Into<String>> From<T> for Choice {
    fn from(value: T) -> Self {
        Self { value: value.into(), help: String::new() }
    }
}
