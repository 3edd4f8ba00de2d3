//! Kingpin, and its successor Kong.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect, has_any};
use crate::model::{DoubleDash, Hazard, LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "kingpin",
    marks: Marks::Words(|page| has_any(page, &["Show context-sensitive help", "[<flags>]"])),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        double_dash: DoubleDash::EndsOptions,
        hazards: vec![Hazard::ArgumentFile('@')],
        ..Syntax::default()
    },
    dialect: Dialect {
        generates_usage: true,
        // Its commands stand out to the left, as headings do.
        headings_end_in_colon: true,
        command_rows: CommandRows::Paths,
        repeats_global_options: true,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};
