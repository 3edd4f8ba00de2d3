//! picocli, which puts no heading above arguments and options.

use super::framework::{Framework, Marks, has_line};
use crate::help::{Dialect, OptionsInProse, Topic};
use crate::model::{DoubleDash, Hazard, LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "picocli",
    marks: Marks::Words(|page| {
        page.contains("Show this help message and exit.")
            && has_line(page, "Usage:")
            && page.contains("[-h")
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        double_dash: DoubleDash::EndsOptions,
        hazards: vec![Hazard::ArgumentFile('@')],
        ..Syntax::default()
    },
    dialect: Dialect {
        generates_usage: true,
        options_in_prose: OptionsInProse::Always,
        arguments_topic: Some(Topic::Prose),
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};
