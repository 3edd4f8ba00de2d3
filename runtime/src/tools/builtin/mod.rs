//! Our own tools, which stand beside the program's.
mod names;

pub(crate) use names::{BuiltIn, BuiltInNames};
