//! bpaf.

use super::framework::{Framework, Marks};
use crate::help::{Dialect, OptionsInProse, has_any};
use crate::model::{DoubleDash, LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "bpaf",
    marks: Marks::Words(|page| {
        page.contains("  Prints help information\n")
            && has_any(page, &["\nAvailable options:\n", "\nAvailable positional items:\n"])
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        double_dash: DoubleDash::EndsOptions,
        ..Syntax::default()
    },
    dialect: Dialect {
        // The heading of a group of options is any sentence.
        options_in_prose: OptionsInProse::Always,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};
