//! Thor.

use super::framework::{Framework, Marks};
use crate::help::{Dialect, HelpRoute};
use crate::model::{LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "thor",
    marks: Marks::Words(|page| {
        page.contains("# Describe available commands or one specific command")
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        optional_takes_next: true,
        ..Syntax::default()
    },
    dialect: Dialect {
        // It may pass `--help` on to whatever a command runs.
        help_route: HelpRoute::ParentsCommand,
        generates_usage: true,
        rows_repeat_program: true,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};
