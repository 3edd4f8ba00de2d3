use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;
use super::order::Position;
use super::value::ValueType;

/// How many values follow one occurrence of a flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Arity {
    /// None. A switch that repeats is a counter.
    #[default]
    Switch,
    /// Exactly one.
    One,
    /// One, or none.
    Optional,
    /// Exactly this many, two or more, as in `--size W H`.
    Fixed(usize),
    /// Any number of separate words within these bounds, as in `--targets A B C`.
    Many {
        /// The fewest.
        min: usize,
        /// The most, if there is a limit.
        max: Option<usize>,
    },
}

/// Whether giving an option again adds to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Repeat {
    /// Nothing says. The parameter is one value, but a list is accepted.
    #[default]
    Unknown,
    /// Occurrences accumulate.
    Yes,
    /// A second occurrence replaces the first, or is an error.
    No,
}

/// An option: anything introduced by a flag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Opt {
    /// Its spellings with their dashes, the one to send first: `["--output", "-o"]`. Never empty.
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    /// Flags that take no value and turn it off, such as `--no-cache`.
    #[serde(skip_serializing_if = "is_default")]
    pub negations: Vec<String>,
    /// The parameter's name, where it is not to follow from the first flag.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it does.
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
    /// What its owner wrote in place of `help`. It is never shortened.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// How many values follow the flag.
    #[serde(skip_serializing_if = "is_default")]
    pub arity: Arity,
    /// Whether it may be given several times.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Repeat,
    /// What each value looks like.
    #[serde(skip_serializing_if = "is_default")]
    pub value: ValueType,
    /// What applies when it is absent. Shown, never sent.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Value>,
    /// The parser refuses a call without it.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// Accepted but not advertised, or it only prints help or the version: it gets no parameter.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Only a help topic or a manual names it, so its parameter is accepted but not usually listed.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) rare: bool,
    /// It makes its command wait for a person, unless the input answers for one.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) needs_terminal: bool,
    /// Its value can set any of its command's options, so it is denied wherever one of those is.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) sets_others: bool,
    /// A plain word after its command's positionals sets it too.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) by_place: bool,
    /// Descendants accept it too, after their own name.
    #[serde(skip_serializing_if = "is_default")]
    pub global: bool,
    /// Descendants do not inherit it: it only applies when its own command runs.
    #[serde(skip_serializing_if = "is_default")]
    pub local: bool,
    /// It goes on taking the plain words after it even when written `--x=v`.
    #[serde(skip_serializing_if = "is_default")]
    pub greedy: bool,
    /// Its values may start with a dash, so an unfinished list of them may take flags and `--` too.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_dashed_values: bool,
    /// Its values may be negative numbers, though nothing else that starts with a dash.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) takes_negative_numbers: bool,
    /// Nothing shows whether its list ends at a flag, so no word may follow it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) runs_on: bool,
    /// Where it stands among its command's words.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) position: Position,
    /// The word that ends its list of values, as `;` does for `find -exec`.
    #[serde(skip_serializing_if = "is_default")]
    pub terminator: Option<String>,
    /// Last values that end its list by themselves, as `{} +` do for `find -exec`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) closing_words: Vec<String>,
    /// The parser takes its value only when attached, as in `--x=v` or `-xv`.
    #[serde(skip_serializing_if = "is_default")]
    pub attached_only: bool,
    /// A value that the owner fixed. It is always sent, and callers neither see nor override it.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Option<Value>,
    /// For a copy of an ancestor's option that is pinned for this command alone: the depth of that
    /// ancestor, after whose name it is written.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) written_at: Option<usize>,
}

impl Opt {
    /// An option with these spellings and nothing else known.
    pub fn new(flags: impl IntoIterator<Item = impl Into<String>>, arity: Arity) -> Self {
        Self { flags: flags.into_iter().map(Into::into).collect(), arity, ..Self::default() }
    }

    /// The flag that is sent, and by which rules refer to the option.
    pub fn key(&self) -> &str {
        self.flags.first().map_or("", String::as_str)
    }

    /// Whether a list of its values may take the flags and the `--` that follow.
    pub(crate) fn may_swallow_flags(&self) -> bool {
        self.takes_dashed_values || self.runs_on
    }

    /// The index of the word among `values` with which its list ends.
    pub(crate) fn end_of_list(&self, values: &[String]) -> Option<usize> {
        let closes = |at: usize| {
            !self.closing_words.is_empty() && values[..=at].ends_with(&self.closing_words)
        };
        (0..values.len()).find(|at| self.terminator.as_ref() == Some(&values[*at]) || closes(*at))
    }

    /// Every flag that sets it or turns it off.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().chain(&self.negations).map(String::as_str)
    }
}
