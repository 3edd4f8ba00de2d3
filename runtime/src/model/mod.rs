//! The command model: what a program accepts, and how a call to it is spelled.
//!
//! Every source of knowledge produces this model, and schemas, command lines and policy are
//! derived from it. An app changes its own with [`App::adjust`](crate::App::adjust). The
//! serialised form is internal to the cache.

mod command;
mod everyday;
mod form;
mod line;
mod negation;
mod option;
mod order;
mod path;
mod positional;
mod read;
mod settings;
mod syntax;
mod tail;
mod tasks;
mod token;
mod value;

pub(crate) use command::MAX_INHERITED;
pub use command::{Command, Note, Origin, Program, Rule};
pub(crate) use form::{Form, Place};
pub(crate) use line::{ParsedLine, fixed_command, guess_commands};
pub use option::{Arity, Opt, Repeat};
pub(crate) use order::{Position, Sequence};
pub(crate) use path::{CommandPath, MAX_DEPTH, PathSet};
pub use positional::Positional;
pub(crate) use read::{ReadNeeds, ReadTerms};
pub use settings::{Annotations, Settings};
pub use syntax::{DoubleDash, Hazard, LongValue, Syntax};
pub(crate) use tail::{Tail, read_tail};
pub(crate) use tasks::{TaskList, TaskNotation};
pub(crate) use token::{
    Flag, Token, TokenKind, could_be_command, declared, is_flag, is_opaque, is_short, read_flag,
    takes_values, tokens, up_to_colon,
};
pub use value::{Choice, Delimiter, Kind, ValueType};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
