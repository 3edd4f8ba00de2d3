//! From a typed call's JSON to a command line: each value arrives as sent, or the call is refused.

mod arguments;
mod coerce;
mod flags;
mod line;
pub(crate) mod masking;
mod order;
mod other_names;
mod parameter_names;
mod pins;
mod positionals;
mod setting;
mod signature;
#[cfg(test)]
mod tests;
mod word;
mod word_order;

pub(crate) use arguments::{Extras, read_arguments, unknown_parameter};
pub(crate) use coerce::{is_empty, scalar, takes_truth_values, text, words};
pub(crate) use flags::check_lone_word;
pub(crate) use line::{Sent, build_line};
pub(crate) use other_names::with_own_names;
pub(crate) use parameter_names::positional_name;
pub(crate) use pins::{check_pin, pinned_words};
pub(crate) use signature::{Declared, Layout, Parameter, ProcessParameter, Signature};
pub(crate) use word::{Author, LateArgs, Word};
