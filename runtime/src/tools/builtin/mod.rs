//! Our own tools, which stand beside the program's.
pub(crate) mod call_command;
pub(crate) mod find_command;
pub(crate) mod help;
mod names;
pub(crate) mod read_output;
pub(crate) mod run;
mod shared;

pub(crate) use names::{BuiltIn, BuiltInNames};

pub(crate) use shared::{in_turn, text_argument};
