//! oclif.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect, Tags, plain_choices};
use crate::model::{DoubleDash, LongValue, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "oclif",
    marks: Marks::Words(|page| page.contains("USAGE\n  $ ")),
    syntax: || Syntax {
        long_value: LongValue::Equals,
        optional_takes_next: true,
        double_dash: DoubleDash::EndsOptions,
        ..Syntax::default()
    },
    dialect: Dialect {
        width_variable: Some("OCLIF_COLUMNS"),
        generates_usage: true,
        read_note,
        choices_in_prose: |help, _| {
            plain_choices(help.strip_suffix('>')?.rsplit_once("<options: ")?.1, "|")
        },
        command_rows: CommandRows::Paths,
        runs_alone: |group| group.has_own_line && group.has_options,
        keeps_options_local: true,
        ..Dialect::LIBRARY
    },
    reader: reader_files!["node/oclif-commands.cjs", "node/oclif-hook.cjs"],
    ..Framework::BASE
};

fn read_note(tags: &mut Tags, fact: &str, _: bool) -> bool {
    let is_required = fact == "required";
    tags.required |= is_required;
    is_required
}
