//! Where an entry stands in a configuration file, and edits of its text.

use std::ops::Range;

use serde_json::Value;

/// The language of a configuration file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// With comments and trailing commas.
    Json,
    Toml,
}

/// Where an entry stands: under `name`, in the top-level table `key`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot<'a> {
    pub format: Format,
    pub key: &'a str,
    pub name: &'a str,
}

/// The members of an entry, in the order in which they are written.
pub(super) type Members = [(String, Value)];

/// The line end that `text` uses first.
pub(super) fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The whole lines that `range` touches, with the last one's end and without a byte order mark.
pub(super) fn lines_of(text: &str, range: Range<usize>) -> Range<usize> {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    let start = text[..range.start].rfind('\n').map_or(first.min(range.start), |end| end + 1);
    start..text[range.end..].find('\n').map_or(text.len(), |end| range.end + end + 1)
}

/// `text` with `range` replaced.
pub(super) fn spliced(text: &str, range: Range<usize>, replacement: &str) -> String {
    [&text[..range.start], replacement, &text[range.end..]].concat()
}
