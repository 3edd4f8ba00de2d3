//! Python's optparse.

use super::framework::{Framework, Marks, has_line};
use crate::help::{Dialect, guessed_kind};
use crate::model::Syntax;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "optparse",
    marks: Marks::Words(|page| {
        page.contains("show this help message and exit") && has_line(page, "Usage:")
    }),
    syntax: Syntax::standard,
    dialect: Dialect { kind: guessed_kind, ..Dialect::LIBRARY },
    reader: reader_files![
        "python/cli2mcp_reader/optparse_commands.py",
        "python/cli2mcp_reader/optparse_hook.py"
    ],
    ..Framework::BASE
};
