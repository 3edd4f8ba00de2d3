//! Finds the option entries of a section: each a head, and the lines that describe it.

use std::collections::BTreeMap;

use super::brackets::{chunks, column_of, has_any, is_upper, split_at_gap};
use super::dialect::Dialect;
use super::labels::names_a_value;
use super::layout::Line;
use super::option_head::{Head, is_placeholder, starts_with_flag};
use super::sections::Section;
use super::topic::Topic;

/// A head on a line of its own is never longer.
const MAX_HEAD_BYTES: usize = 2_000;

#[derive(Debug, Default)]
pub(crate) struct OptionEntry {
    pub head: Head,
    pub prose: Vec<String>,
    /// The index in the section of its first line.
    pub start: usize,
    /// Its head as written, while that ends in a comma and so goes on.
    open_head: Option<String>,
    indent: usize,
    /// The column at which its description starts, once that is known.
    column: Option<usize>,
}

pub(super) fn read(section: &Section<'_>, dialect: &Dialect) -> Vec<OptionEntry> {
    let column = usual_column(section.lines);
    let is_unspaced = is_unspaced(section.lines);
    let mut entries: Vec<OptionEntry> = Vec::new();
    let mut is_open = false;
    let mut takes_values = says_they_take_values(&section.title);
    for (index, line) in section.lines.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
        let previous = index.checked_sub(1).map(|before| &section.lines[before]);
        let previous = previous.filter(|previous| !previous.is_blank());
        let current = entries.last_mut().filter(|_| is_open);
        let is_in_description = current.as_ref().is_some_and(|entry| entry.describes(line));
        // Prose can wrap onto a dash, so outside a list only a row with columns is an entry.
        let may_start_list = section.topic != Topic::Prose || line.text.starts_with("--[no-]");
        let is_in_list = is_open || (previous.is_none() && may_start_list);
        let own_row = || {
            let (head, prose) = (dialect.split_entry)(&line.text)?;
            Some(EntryRow {
                head,
                head_text: String::new(),
                prose,
                offset: column_of(&line.text, prose),
            })
        };
        let row = if is_in_description {
            None
        } else {
            let is_described_below =
                section.lines.get(index + 1).is_some_and(|next| next.indent > line.indent);
            let unspaced = || {
                let row =
                    split_after_placeholders(&line.text).filter(|_| is_in_list && has_no_gap(line));
                row.filter(|row| {
                    dialect.is_handwritten
                        && !is_described_below
                        && (is_unspaced || row.prose.split(' ').count() > 2)
                        && is_words(row.prose)
                })
            };
            own_row().or_else(unspaced).or_else(|| split_row(line, column, is_in_list, previous))
        };
        match (row, current) {
            (Some(row), Some(entry)) if entry.open_head.is_some() => entry.extend_head(row),
            (Some(mut row), _) => {
                is_open = true;
                if takes_values && row.head.values.is_empty() {
                    row.head.values.push("VALUE".into());
                }
                let (first, second) = split_second_column(line, row);
                entries.extend(
                    [Some(first), second].into_iter().flatten().map(|row| row.entry(line, index)),
                );
            }
            (None, Some(entry)) if entry.continues_with(line, previous.is_some()) => {
                entry.column.get_or_insert(line.indent);
                entry.prose.push(
                    ["# ", "= "]
                        .iter()
                        .find_map(|mark| line.text.strip_prefix(mark))
                        .unwrap_or(&line.text)
                        .into(),
                );
            }
            (None, _) => {
                is_open = false;
                if line.text.ends_with(':') {
                    takes_values = says_they_take_values(&line.text.to_lowercase());
                }
            }
        }
    }
    share_descriptions(entries)
}

impl OptionEntry {
    /// Whether `line` is indented as this entry's description is.
    fn describes(&self, line: &Line) -> bool {
        match self.column {
            Some(column) => line.indent >= column && line.indent > self.indent,
            // A table with short flags in one column and long ones in the next has no prose.
            None => line.indent > self.indent + 5 && Head::parse(&line.text, false).is_none(),
        }
    }

    fn continues_with(&self, line: &Line, is_adjacent: bool) -> bool {
        let is_tags = line.text.starts_with('[') && line.text.ends_with(']');
        let is_unindented = self.indent == 0 && self.column.is_none_or(|column| column == 0);
        let is_row = starts_with_flag(&line.text)
            || line.text.starts_with("- ")
            || line.text.starts_with("-- ");
        self.describes(line)
            || (line.indent > self.indent && !is_row && (is_adjacent || self.column.is_none()))
            || (is_adjacent && (is_tags || is_unindented))
    }

    fn extend_head(&mut self, row: EntryRow<'_>) {
        let joined = format!("{} {}", self.open_head.take().unwrap_or_default(), row.head_text);
        if let Some(head) = Head::parse(&joined, true) {
            self.head = head;
        }
        self.open_head =
            Some(joined).filter(|head| head.ends_with(',') && head.len() < MAX_HEAD_BYTES);
        self.prose.extend(Some(row.prose.to_owned()).filter(|prose| !prose.is_empty()));
    }
}

/// A line that starts an entry.
struct EntryRow<'a> {
    head: Head,
    head_text: String,
    prose: &'a str,
    /// Where the prose starts, counted from the start of the line's text.
    offset: usize,
}

impl EntryRow<'_> {
    fn entry(self, line: &Line, start: usize) -> OptionEntry {
        let mut prose: Vec<String> = Vec::new();
        prose.extend(Some(self.prose.to_owned()).filter(|prose| !prose.is_empty()));
        OptionEntry {
            head: self.head,
            column: (!prose.is_empty()).then_some(line.indent + self.offset),
            prose,
            start,
            open_head: Some(self.head_text).filter(|head| head.ends_with(',')),
            indent: line.indent,
        }
    }
}

/// A heading may say what its rows do not show: "Options that take arguments".
fn says_they_take_values(heading: &str) -> bool {
    let nouns = ["arguments", "an argument", "values", "a value", "parameters", "a parameter"];
    let follows = |verb| {
        heading
            .split_once(verb)
            .is_some_and(|(_, rest): (_, &str)| nouns.iter().any(|it| rest.starts_with(it)))
    };
    [" that take ", " that require ", " with "].into_iter().any(follows)
}
fn has_no_gap(line: &Line) -> bool {
    starts_with_flag(&line.text)
        && split_at_colon(&line.text).is_none()
        && !has_any(&line.text, &["  ", " : ", " - ", " = ", " # ", " -- "])
}

/// Whether `text` starts as a description does, unlike the `file, --out file` of `-o file, --out file`.
fn is_words(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    first.chars().all(|char| char.is_alphabetic() || char == '\'')
        && !text.ends_with("...")
        && !(text.split(' ').count() <= 2 && text.rsplit(' ').next().is_some_and(names_a_value))
}

/// Whether one space leads to most descriptions, so that even the one word of `-q quiet` is no placeholder.
fn is_unspaced(lines: &[Line]) -> bool {
    let rows = || lines.iter().filter(|line| starts_with_flag(&line.text));
    let is_described = |line: &&Line| {
        has_no_gap(line)
            && split_after_placeholders(&line.text).is_some_and(|row| row.prose.contains(' '))
    };
    rows().filter(is_described).count() * 2 > rows().count()
}
/// The column at which most descriptions start.
fn usual_column(lines: &[Line]) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    for line in lines.iter().filter(|line| starts_with_flag(&line.text)) {
        if let Some(row) = split_columns(&line.text, line.boxed).filter(|row| !row.prose.is_empty())
        {
            *counts.entry(line.indent + row.offset).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(column, _)| column)
}

fn split_row<'a>(
    line: &'a Line,
    column: Option<usize>,
    is_in_list: bool,
    previous: Option<&Line>,
) -> Option<EntryRow<'a>> {
    // In a box, a star marks a required option: `│ *  --name  TEXT │`.
    let text =
        line.text.strip_prefix("* ").filter(|_| line.boxed).map_or(&*line.text, str::trim_start);
    // A spelling without a dash may come first: `f, --forest`, `+s, --no-sort`.
    let text = text
        .split_once(", ")
        .filter(|(first, rest)| {
            first.len() <= 2 && !first.starts_with('-') && rest.starts_with("--")
        })
        .map_or(text, |(_, rest)| rest);
    if !starts_with_flag(text.strip_prefix('[').unwrap_or(text)) {
        return None;
    }
    let offset = column.and_then(|column| column.checked_sub(line.indent)).filter(|_| !line.boxed);
    let mut row = offset
        .and_then(|offset| split_at_column(text, offset))
        .or_else(|| split_columns(text, line.boxed))
        .or_else(|| split_after_placeholders(text).filter(|_| is_in_list))?;
    row.offset += column_of(&line.text, text);
    let follows_prose = previous.is_some_and(|previous| {
        previous.indent == line.indent
            && !previous.text.ends_with(':')
            && !previous.text.starts_with('-')
    });
    (is_in_list || !follows_prose || !row.prose.is_empty()).then_some(row)
}

fn row<'a>(
    text: &'a str,
    head_text: &str,
    rest: &'a str,
    plain_words: bool,
) -> Option<EntryRow<'a>> {
    let head_text = head_text.trim_end_matches([' ', ':']);
    let head = Head::parse(head_text, plain_words).filter(|_| head_text.len() < MAX_HEAD_BYTES)?;
    let prose = [": ", "- ", "-- ", "# ", "= "]
        .iter()
        .find_map(|mark| rest.strip_prefix(mark))
        .unwrap_or(rest);
    Some(EntryRow {
        head,
        head_text: head_text.into(),
        prose: prose.trim(),
        offset: column_of(text, rest),
    })
}

/// Splits a row whose head is so long that one space leads to the description:
/// `--max-line-length N Wrap lines here`.
fn split_at_column(text: &str, offset: usize) -> Option<EntryRow<'_>> {
    let (head, rest) = text.split_at_checked(offset)?;
    let mut words = rest.split_whitespace();
    let is_prose = rest.starts_with(char::is_alphabetic)
        && words.next().is_some_and(|word| !is_placeholder(word) && !word.ends_with(','))
        && words.next().is_some();
    (head.ends_with(' ') && !head.trim_end().contains("  ") && is_prose)
        .then(|| row(text, head, rest, true))
        .flatten()
}

/// Splits at the first gap after the columns that hold flags and placeholders.
fn split_columns(text: &str, boxed: bool) -> Option<EntryRow<'_>> {
    let (first, mut rest) = split_at_gap(text);
    if let Some(row) = split_at_colon(text)
        .filter(|row| row.head_text.len() < first.len() && !row.prose.starts_with('-'))
    {
        return Some(row);
    }
    // A mark may stand for the gap: `-q : say less`, `-q - say less`.
    if let Some(at) =
        [" : ", " - ", " -- ", " # ", " = "].iter().filter_map(|mark| first.find(mark)).min()
    {
        return row(text, &first[..at], &text[at + 1..], true);
    }

    let mut head = first.to_owned();
    while head.len() < MAX_HEAD_BYTES {
        let (cell, after) = split_at_gap(rest);
        let awaits_more = boxed || head.ends_with(',') || !head.contains("--");
        let is_one_word = chunks(cell).len() == 1;
        let is_value = if boxed {
            !head.contains(' ') || head.rsplit(' ').next().is_some_and(starts_with_flag)
        } else {
            is_one_word && !head.contains(" <") && (cell.starts_with('<') || !after.is_empty())
        } && (chunks(cell).into_iter().all(is_placeholder)
            || (boxed && is_one_word && !after.is_empty()));
        if awaits_more && Head::parse(cell, !after.is_empty()).is_some() {
            head = format!("{}, {cell}", head.trim_end_matches(','));
        } else if is_value && !cell.is_empty() && (boxed || !head.contains('=')) {
            head = format!("{head} {cell}");
        } else {
            break;
        }
        rest = after;
    }
    row(text, &head, rest, true)
}

/// `--output file: write it there`
fn split_at_colon(text: &str) -> Option<EntryRow<'_>> {
    let at = text.find(": ")?;
    row(text, &text[..at], &text[at..], true).filter(|row| row.head.values.len() <= 1)
}
/// Splits a row with no gap, after the last word that can only be a flag or a placeholder:
/// `-o FILE write it there`.
fn split_after_placeholders(text: &str) -> Option<EntryRow<'_>> {
    let mut rest = text;
    for chunk in chunks(text) {
        let word = chunk.trim_end_matches(',');
        let is_english = matches!(word, "A" | "I");
        if is_english
            || !(starts_with_flag(word) || is_placeholder(word) || matches!(word, "/" | "|"))
        {
            break;
        }
        rest = rest.strip_prefix(chunk)?.trim_start();
    }
    let is_sentence = rest.starts_with(char::is_alphabetic) && !is_upper(rest);
    is_sentence.then(|| row(text, &text[..text.len() - rest.len()], rest, false)).flatten()
}

/// Splits a line that holds two entries side by side, as in `-a  all    -b  brief`.
fn split_second_column<'a>(
    line: &'a Line,
    mut first: EntryRow<'a>,
) -> (EntryRow<'a>, Option<EntryRow<'a>>) {
    if let Some((left, right)) =
        first.prose.split_once(" | -").filter(|(left, _)| !left.contains('-'))
        && let Some(second) =
            split_columns(&first.prose[first.prose.len() - right.len() - 1..], false)
                .filter(|it| !it.prose.is_empty())
    {
        first.prose = left.trim_end();
        return (first, Some(second));
    }
    let is_terse = first.head_text.len() <= 3 && !line.boxed;
    let second =
        first.prose.match_indices(" -").filter(|_| is_terse).take(8).find_map(|(at, _)| {
            let cell = &first.prose[at + 1..];
            let (flag, _) = cell.split_once(' ')?;
            let is_aligned =
                first.prose[..at].ends_with(' ') || cell[flag.len()..].starts_with("  ");
            let prose = cell[flag.len()..].trim_start();
            (flag.len() <= 3 && is_aligned)
                .then(|| Some((at, row(&line.text, flag, prose, false)?)))?
        });
    match second {
        Some((at, second)) => {
            first.prose = first.prose[..at].trim_end();
            (first, Some(second))
        }
        None => (first, None),
    }
}

/// Heads on consecutive lines with the same placeholder share the description below them, as
/// `-o FILE` above `--output FILE` does.
fn share_descriptions(mut entries: Vec<OptionEntry>) -> Vec<OptionEntry> {
    for index in (1..entries.len()).rev() {
        let (above, below) = (&entries[index - 1], &entries[index]);
        let is_alike = !above.head.values.is_empty() && above.head.values == below.head.values;
        if above.prose.is_empty() && above.start + 1 == below.start && is_alike {
            entries[index - 1].prose = below.prose.iter().take(8).cloned().collect();
        }
    }
    entries
}
