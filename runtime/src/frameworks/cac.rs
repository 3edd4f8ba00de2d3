//! cac.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect};
use crate::model::{LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "cac",
    marks: Marks::Words(|page| {
        page.contains("Usage:\n  $ ") && page.contains("Display this message")
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        optional_takes_next: true,
        ..Syntax::default()
    },
    dialect: Dialect {
        generates_usage: true,
        command_rows: CommandRows::Paths,
        repeats_global_options: true,
        keeps_options_local: true,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};
