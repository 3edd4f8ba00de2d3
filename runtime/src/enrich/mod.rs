//! What a framework can use to fill the gaps in its help: questions to the program, and sample values.
mod examples;
mod flags;
mod questions;
pub(crate) mod sample_values;

pub(crate) use examples::test_examples;
pub(crate) use flags::settle_doubts;
pub(crate) use questions::{Printed, Probes, Questions, ask_about_options, credit, is_known};
pub(crate) use sample_values::{
    Reaction, SAMPLE_NUMBER, answers_long_help, can_be_tried, find_types, offer,
};
