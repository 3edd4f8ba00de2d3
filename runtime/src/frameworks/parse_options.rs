//! git's parse-options, which other programs borrow. Each command gives `--` a meaning of its own.

use super::framework::{Framework, Marks};
use crate::help::Dialect;
use crate::model::{DoubleDash, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "parse-options",
    marks: Marks::Notation(|notation, page| {
        page.starts_with("usage:") && (notation.negatable > 0 || has_columns(page))
    }),
    syntax: || Syntax { double_dash: DoubleDash::Unknown, ..Syntax::standard() },
    dialect: Dialect::HANDWRITTEN,
    ..Framework::BASE
};

/// It indents each flag by 4 and each description by 26, under headings with no colon.
/// Its older versions show no `--[no-]`, so nothing else marks their pages.
fn has_columns(page: &str) -> bool {
    const DESCRIPTION_COLUMN: usize = 26;
    let rows = || page.lines().filter(|line| line.starts_with("    -"));
    let described_at = |row: &str| {
        let (_, description) = row.trim_start().split_once("  ")?;
        Some(row.len() - description.trim_start().len())
    };
    let is_described_below =
        |line: &str| line.len() - line.trim_start().len() == DESCRIPTION_COLUMN;
    let mut columns = rows().filter_map(described_at).peekable();
    let is_described = columns.peek().is_some() || page.lines().any(is_described_below);
    rows().next().is_some()
        && is_described
        && columns.all(|column| column == DESCRIPTION_COLUMN)
        && !page.contains("ptions:\n")
}
