//! The `flag` package of Go's standard library.

use super::framework::{Framework, Marks, has_line};
use crate::help::{Dialect, Head, Tags};
use crate::model::{Arity, Opt, Repeat, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "go-flag",
    marks: Marks::Words(|page| has_line(page, "Usage of ") && has_line(page, "  -")),
    syntax: || Syntax {
        short_attaches: false,
        short_equals: true,
        switch_takes_false: true,
        ..Syntax::standard()
    },
    dialect: Dialect {
        read_value: Some(read_value),
        read_note: Tags::take_bare_default,
        names_types: true,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};

/// A value is one word. Its placeholder is a type, or any phrase that the description put in backticks.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    let placeholder = head.values.join(" ");
    if !placeholder.is_empty() {
        option.arity = Arity::One;
    }
    if matches!(&*placeholder, "string" | "int" | "uint" | "float" | "duration") {
        option.repeat = Repeat::No;
    }
    placeholder
}
