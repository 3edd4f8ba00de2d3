//! awscli's command tables, which its plugins extend. Its help is a manual, so only its objects are read.

use super::framework::Framework;
use crate::model::{DoubleDash, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "awscli",
    // Three parsers read the line in turn, and any of them may use up a `--`.
    syntax: || Syntax { double_dash: DoubleDash::Unknown, ..(super::argparse::FRAMEWORK.syntax)() },
    reader: reader_files![
        "python/cli2mcp_reader/awscli_arguments.py",
        "python/cli2mcp_reader/awscli_commands.py",
        "python/cli2mcp_reader/awscli_hook.py"
    ],
    ..Framework::BASE
};
