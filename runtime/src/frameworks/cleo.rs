//! Cleo, and the pages of the PHP library that it copies.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect, HelpRoute, PageFacts, Pointer, has_any};
use crate::model::{DoubleDash, LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "cleo",
    marks: Marks::Words(|page| {
        has_any(
            page,
            &["Display help for the given command", "Do not ask any interactive question"],
        )
    }),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        optional_takes_next: true,
        double_dash: DoubleDash::EndsOptions,
        ..Syntax::default()
    },
    dialect: Dialect {
        // It may pass `--help` on to whatever a command runs.
        help_route: HelpRoute::Command,
        pointers,
        generates_usage: true,
        command_rows: CommandRows::Paths,
        is_groups_line: |_| false,
        repeats_global_options: true,
        ..Dialect::LIBRARY
    },
    reader: reader_files![
        "python/cli2mcp_reader/cleo_commands.py",
        "python/cli2mcp_reader/cleo_hook.py"
    ],
    ..Framework::BASE
};

/// Asked for help without a command, it describes its `list` command.
fn pointers(page: &PageFacts<'_>) -> Option<Vec<Pointer>> {
    (page.is_root && !page.lists_commands).then(|| vec![Pointer::Fuller(vec!["list".into()])])
}
