//! The flags of Abseil for Python.

use super::framework::Framework;
use crate::model::Syntax;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "absl",
    syntax: || Syntax { short_attaches: false, short_equals: true, ..Syntax::standard() },
    reader: reader_files!["python/cli2mcp_reader/absl_hook.py"],
    ..Framework::BASE
};
