//! GNU's `getopt_long` and argp, whose programs write their help by hand.

use super::framework::{Framework, Marks};
use crate::help::{Dialect, Notation, has_any};
use crate::model::Syntax;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "getopt",
    marks: Marks::Notation(marks),
    syntax: Syntax::standard,
    dialect: Dialect::HANDWRITTEN,
    ..Framework::BASE
};

/// Most long flags are written `-n, --name=VALUE`, and few with one dash.
fn marks(notation: &Notation, page: &str) -> bool {
    let Notation { options, plain_equals, separate, pairs, single_dash, .. } = *notation;
    (plain_equals > separate && pairs > 0 && single_dash * 8 <= options)
        || has_any(page, &["[OPTION]...", "[OPTION...]"])
}
