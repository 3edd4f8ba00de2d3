//! What a framework can use to fill the gaps in its help: questions to the program, and sample values.
mod questions;
pub(crate) mod sample_values;

pub(crate) use questions::{Family, Questions, ask_about_options, credit, in_parallel, is_known};
