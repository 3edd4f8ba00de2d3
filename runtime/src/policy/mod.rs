//! Decides what may be put to the program: every line of a call, and every request for help.

mod admit;
mod callers;
mod denials;
mod fixed;
mod help;
mod reads;
mod rules;
#[cfg(test)]
mod tests;

pub(crate) use admit::{Admitted, Policy, Route};
pub(crate) use help::HelpPath;
pub(crate) use reads::Read;
pub(crate) use rules::check_rule;
