use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;
use super::option::Arity;
use super::value::ValueType;

/// An argument that is known by its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Positional {
    /// Its label, such as `FILE` or `revision-range`, unique within the command.
    pub label: String,
    /// The parameter's name, where it is not to follow from the label.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it is for.
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
    /// What its owner wrote in place of `help`. It is never shortened.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// How many words it takes when given: [`Arity::One`], [`Arity::Fixed`] or [`Arity::Many`].
    pub arity: Arity,
    /// What each value looks like.
    #[serde(skip_serializing_if = "is_default")]
    pub value: ValueType,
    /// What applies when it is absent. Shown, never sent.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Value>,
    /// The parser refuses a call without it.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// It holds a place but gets no parameter.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// `--` is written before it and fixes its place, as in `git log [REV] -- PATH`.
    #[serde(skip_serializing_if = "is_default")]
    pub after_separator: bool,
    /// Once it has begun, the parser takes every remaining word as it is, dashes and `--` included.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_rest: bool,
    /// The word that ends its list, so that another positional can follow.
    #[serde(skip_serializing_if = "is_default")]
    pub terminator: Option<String>,
    /// It stands in for arguments that help does not show. With `takes_rest`, they are any words, options too.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) stand_in: bool,
    /// It is another command with its arguments, so no option of this one may follow it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) runs_command: bool,
    /// Its words go unread once an earlier positional, or the option in its place, has ended the options.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) passed_on: bool,
    /// It is written before the options, as the paths of `find` are.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) before_options: bool,
    /// It belongs to a group and is written before the subcommand's name.
    #[serde(skip_serializing_if = "is_default")]
    pub before_subcommand: bool,
    /// The keys of options that take its place when given, as `sed -e` does for the script.
    #[serde(skip_serializing_if = "is_default")]
    pub replaced_by: Vec<String>,
    /// A value that the owner fixed. It is always sent, and callers neither see nor override it.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Option<Value>,
}

impl Default for Positional {
    fn default() -> Self {
        Self {
            label: String::new(),
            name: None,
            help: String::new(),
            description: None,
            arity: Arity::One,
            value: ValueType::default(),
            default: None,
            required: false,
            hidden: false,
            after_separator: false,
            takes_rest: false,
            terminator: None,
            stand_in: false,
            runs_command: false,
            passed_on: false,
            before_options: false,
            before_subcommand: false,
            replaced_by: Vec::new(),
            pinned: None,
        }
    }
}

impl Positional {
    /// One optional word with this label.
    pub fn labelled(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// For a command whose usage names no positionals.
    pub(crate) fn unnamed() -> Self {
        Self {
            help: "Plain arguments, if it takes any.".into(),
            arity: Arity::Many { min: 1, max: None },
            stand_in: true,
            ..Self::labelled("args")
        }
    }

    /// For a command whose arguments are not understood.
    pub(crate) fn word_list() -> Self {
        let help = "Its arguments in order, one word each, as on a command line.".into();
        Self { help, takes_rest: true, ..Self::unnamed() }
    }

    pub(crate) fn is_word_list(&self) -> bool {
        self.stand_in && self.takes_rest
    }
}
