//! A JSON value, ordered as jq orders them.

// Where std has no native thread-locals, clippy misses the `const` that is there.
#![cfg_attr(windows, allow(clippy::missing_const_for_thread_local))]

use std::cell::Cell;
use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexMap;
use jaq_core::Exn;

use super::number::Literal;
use crate::Error;

pub(super) type Members = IndexMap<Rc<String>, Value, foldhash::fast::RandomState>;
/// What `try` can catch.
pub(super) type Fault = jaq_core::Error<Value>;

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A number that keeps its digits until it is computed with.
    Literal(Rc<Literal>),
    String(Rc<String>),
    Array(Rc<Vec<Value>>),
    Object(Rc<Members>),
}

thread_local! {
    static FATAL: Cell<Option<Error>> = const { Cell::new(None) };
}

/// Ends the filter. For what jq can do and we cannot, which a `try` must not turn into an answer.
pub(super) fn fatal<'a>(why: impl ToString) -> Exn<'a, Value> {
    FATAL.set(Some(Error::new(why.to_string())));
    Exn::halt(1)
}

pub(super) fn take_fatal() -> Option<Error> {
    FATAL.take()
}

impl Value {
    pub fn number(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        // A float holds these exactly, and prints them the same.
        if digits.len() <= 15 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return text.parse().ok().map(Self::Number);
        }
        Literal::parse(text).map(|literal| Self::Literal(Rc::new(literal)))
    }

    pub fn object<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Object(Rc::new(
            members.into_iter().map(|(key, it)| (Rc::new(key.into()), it)).collect(),
        ))
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) | Self::Literal(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Number(float) => Some(*float),
            Self::Literal(literal) => Some(literal.float),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(truth) => 1 + u8::from(*truth),
            Self::Number(float) if float.is_nan() => 3,
            Self::Number(_) | Self::Literal(_) => 4,
            Self::String(_) => 5,
            Self::Array(_) => 6,
            Self::Object(_) => 7,
        }
    }
}

pub(super) fn sorted(members: &Members) -> Vec<(&Rc<String>, &Value)> {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    members
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Literal(left), Self::Literal(right)) => left.compare(right),
            (Self::String(left), Self::String(right)) => left.cmp(right),
            (Self::Array(left), Self::Array(right)) => left.cmp(right),
            (Self::Object(left), Self::Object(right)) => {
                let [left, right]: [(Vec<_>, Vec<_>); 2] =
                    [left, right].map(|it| sorted(it).into_iter().unzip());
                left.cmp(&right)
            }
            _ => (self.as_float().zip(other.as_float()))
                .and_then(|(left, right)| left.partial_cmp(&right))
                .unwrap_or_else(|| self.rank().cmp(&other.rank())),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Array(left), Self::Array(right)) => left == right,
            (Self::Object(left), Self::Object(right)) => left == right,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Number(float)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

/// This is also how jaq passes a whole number that a filter has written.
impl From<isize> for Value {
    fn from(whole: isize) -> Self {
        let long = (whole.unsigned_abs() as u64 >= 10u64.pow(15))
            .then(|| Self::number(&whole.to_string()));
        long.flatten().unwrap_or(Self::Number(whole as f64))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(Rc::new(text))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A slice, as a step of a path.
impl From<jaq_core::val::Range<Self>> for Value {
    fn from(range: jaq_core::val::Range<Self>) -> Self {
        Self::object([
            ("start", range.start.unwrap_or_default()),
            ("end", range.end.unwrap_or_default()),
        ])
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::Array(Rc::new(items.into_iter().collect()))
    }
}
