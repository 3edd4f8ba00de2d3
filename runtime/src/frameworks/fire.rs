//! Python Fire.

use super::framework::{Framework, Marks, has_line};
use crate::help::has_any;
use crate::model::{LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "fire",
    marks: Marks::Words(|page| {
        has_line(page, "SYNOPSIS")
            && has_any(page, &["is one of the following:", "INFO: Showing help"])
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        optional_takes_next: true,
        ..Syntax::default()
    },
    ..Framework::BASE
};
