//! urfave/cli, which parses with Go's own library.

use super::framework::{Framework, Marks, has_line};
use crate::help::{Dialect, Head, Tags, read_placeholders};
use crate::model::{Arity, Delimiter, Opt, Repeat};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "urfave",
    marks: Marks::Words(|page| has_line(page, "NAME:") && has_line(page, "USAGE:")),
    syntax: super::go_flag::FRAMEWORK.syntax,
    dialect: Dialect {
        read_value: Some(read_value),
        read_note: Tags::take_bare_default,
        names_types: true,
        ..Dialect::LIBRARY
    },
    ..Framework::BASE
};

/// A list is shown as `--tag value [ --tag value ]`, and is split at commas.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    let placeholder = read_placeholders(option, head, &Dialect::LIBRARY);
    if !head.values.join(" ").contains("[ -") {
        return placeholder;
    }
    (option.arity, option.repeat) = (Arity::One, Repeat::Yes);
    option.value.delimiter = Some(Delimiter::Char(','));
    head.values[0].clone()
}
