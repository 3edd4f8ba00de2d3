//! Edits TOML by whole lines. Printing a parsed document would change line ends and drop a byte
//! order mark.

use std::ops::Range;

use serde_json::{Map, Value};
use toml_edit::{Document, Item, Key};

use super::slot::{Members, Slot, lines_of, newline, spliced};
use crate::Error;

pub(super) fn read(text: &str) -> Result<Map<String, Value>, Error> {
    toml_edit::de::from_str(text).map_err(|error| {
        // The error's own text quotes the line, which may hold a secret.
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = before.split(|&byte| byte == b'\n').count();
        Error::new(format!("it is not valid TOML: {} on line {line}", error.message().trim_end()))
    })
}

pub(super) fn put(text: &str, slot: &Slot<'_>, entry: Option<&Members>) -> Result<String, Error> {
    let document = Document::parse(text).map_err(|error| Error::new(error.message()))?;
    let old = document.get(slot.key).and_then(|servers| servers.get(slot.name));
    if let Some(updated) = old.zip(entry).and_then(|(old, new)| with_values(text, slot, old, new)) {
        return Ok(updated);
    }
    let mut cuts = Vec::new();
    old.into_iter().for_each(|old| collect_lines(text, old, &mut cuts));
    cuts.sort_by_key(|cut| cut.start);
    let own_heading = old.filter(|old| has_heading(old)).and(cuts.first()).map(|cut| cut.start);
    let text = cuts.into_iter().rfold(text.to_owned(), |text, cut| spliced(&text, cut, ""));
    let Some(entry) = entry else { return Ok(text) };

    let at = own_heading.unwrap_or(text.len());
    let gap = match text[..at].trim_start_matches('\u{feff}') {
        "" => "",
        before if before.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let heading = format!("[{}.{}]\n", Key::new(slot.key), Key::new(slot.name));
    let lines = entry.iter().map(|(name, value)| format!("{}\n", assignment(name, value)));
    let table = format!("{gap}{heading}{}", lines.collect::<String>());
    Ok(spliced(&text, at..at, &table.replace('\n', newline(document.raw()))))
}

/// `text` with only the values that differ replaced, so that the entry's comments stay. `None` if
/// more than that must change.
fn with_values(text: &str, slot: &Slot<'_>, old: &Item, entry: &Members) -> Option<String> {
    let (table, found) = (old.as_table_like()?, slot.get(text).ok()??);
    let mut changes = Vec::new();
    for (name, value) in entry.iter().filter(|(name, value)| found.get(name) != Some(value)) {
        changes.push((table.get(name)?.as_value()?.span()?, inline(value)));
    }
    changes.sort_by_key(|(span, _)| span.start);
    let splice = |text: String, (span, new): (Range<usize>, String)| spliced(&text, span, &new);
    (table.len() == entry.len()).then(|| changes.into_iter().rfold(text.to_owned(), splice))
}

fn has_heading(item: &Item) -> bool {
    item.as_table().is_some_and(|table| !table.is_implicit() && !table.is_dotted())
}

/// The lines of every heading and value in `item`, and the empty line above each heading.
fn collect_lines(text: &str, item: &Item, lines: &mut Vec<Range<usize>>) {
    let Some(table) = item.as_table() else {
        return lines.extend(item.span().map(|span| lines_of(text, span)));
    };
    if let Some(span) = table.span().filter(|_| has_heading(item)) {
        let heading = lines_of(text, span.start..span.start);
        let before = &text[..heading.start];
        let above = before.strip_suffix("\r\n").or_else(|| before.strip_suffix('\n'));
        let start = above.filter(|above| above.ends_with('\n')).map_or(heading.start, str::len);
        lines.push(start..heading.end);
    }
    table.iter().for_each(|(_, inner)| collect_lines(text, inner, lines));
}

fn assignment(name: &str, value: &Value) -> String {
    format!("{} = {}", Key::new(name), inline(value))
}

/// On one line, so that no text depends on the file's line ends.
fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(name, value)| assignment(name, value)).collect();
            format!("{{ {} }}", members.join(", "))
        }
        // JSON's escapes are all TOML's too, and TOML needs one more.
        scalar => scalar.to_string().replace('\u{7f}', "\\u007f"),
    }
}
