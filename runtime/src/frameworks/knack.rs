//! knack.

use super::framework::Framework;
use crate::model::Hazard;

pub(super) const FRAMEWORK: Framework = Framework {
    name: "knack",
    syntax: || {
        let mut syntax = (super::argparse::FRAMEWORK.syntax)();
        syntax.hazards.push(Hazard::ArgumentFile('@'));
        // It looks for these among all the words, after `--` too.
        syntax.hazards.extend(
            ["--debug", "--verbose", "--only-show-errors"]
                .map(|it| Hazard::ReservedWord(it.into())),
        );
        syntax
    },
    reader: reader_files![
        "python/cli2mcp_reader/knack_commands.py",
        "python/cli2mcp_reader/knack_hook.py"
    ],
    ..Framework::BASE
};
