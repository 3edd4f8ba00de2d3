//! cyclopts.

use super::framework::Framework;
use crate::model::Syntax;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "cyclopts",
    syntax: || Syntax {
        takes_dashed_value: false,
        short_attaches: false,
        negative_numbers: true,
        ..Syntax::standard()
    },
    reader: reader_files![
        "python/cli2mcp_reader/cyclopts_arguments.py",
        "python/cli2mcp_reader/cyclopts_commands.py",
        "python/cli2mcp_reader/cyclopts_hook.py"
    ],
    ..Framework::BASE
};
