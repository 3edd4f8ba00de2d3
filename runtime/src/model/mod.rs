//! The command model: what a program accepts, and how a call to it is spelled.
//!
//! Every source of knowledge produces this model, and schemas, command lines and policy are
//! derived from it. It knows neither MCP nor tokio. Its serialised form is internal to the cache.

mod command;
mod form;
mod line;
mod option;
mod order;
mod positional;
mod settings;
mod syntax;
mod value;

pub use command::{Command, Note, Origin, Program, Rule};
pub use form::{Form, Place};
pub(crate) use line::{
    Flag, ParsedLine, Tail, could_be_command, declared, is_flag, is_opaque, read_flag, read_tail,
    takes_values,
};
pub use option::{Arity, Opt, Repeat};
pub use order::{Position, Sequence};
pub use positional::Positional;
pub use settings::{Annotations, Settings};
pub use syntax::{DoubleDash, Hazard, LongValue, Syntax};
pub use value::{Choice, Delimiter, Kind, ValueType};

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
