//! Keeps a default in help only if the program shows it without its user's files and variables too.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::squeezed::Squeezed;
use crate::secrets::mask::{HELP_MASK, offset_in, replace_all};
use crate::text::CharBoundary;

/// How many bytes before its keyword the bracket of a note may open.
const BRACKET_REACH: usize = 80;
const MAX_NOTE_BYTES: usize = 4000;
const KEYWORDS: [&str; 2] = ["default", "current"];
/// What may lead from a keyword to the value.
const LEADS: [&str; 10] = ["s", "ly", " value", " set", " to", " is", " are", " ", ":", "="];

/// The defaults that are known to be the program's own, each with its option's flag.
#[derive(Default)]
pub(crate) struct OwnDefaults(Mutex<HashSet<(String, String)>>);

impl OwnDefaults {
    /// `help` with [`HELP_MASK`] for each default that is missing from the page that `isolated` gives.
    /// That page is asked for only if `help` has a default that no earlier one had.
    pub fn keep(&self, help: &str, isolated: impl FnOnce() -> String) -> String {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut shown = by_option(help);
        shown.retain(|(_, default)| !says_nothing(&default.1) && !known().contains(default));
        if shown.is_empty() {
            return help.to_owned();
        }
        let own: HashSet<_> =
            by_option(&isolated()).into_iter().map(|(_, default)| default).collect();
        known().extend(
            shown.extract_if(.., |(_, default)| own.contains(default)).map(|(_, default)| default),
        );
        replace_all(help, shown.into_iter().map(|(place, _)| place), HELP_MASK)
    }
}

/// Each default's place, with the flag of its entry and its text without white space.
fn by_option(help: &str) -> Vec<(Range<usize>, (String, String))> {
    let mut entries = Vec::new();
    for line in help
        .lines()
        .map(|line| line.trim_start_matches(|c: char| c.is_whitespace() || "│*".contains(c)))
    {
        let flag = line.split([' ', ',', '=']).next().filter(|word| word.starts_with('-'));
        entries.extend(flag.map(|flag| (offset_in(help, flag), flag)));
    }
    let describe = |place: Range<usize>| {
        let above = entries[..entries.partition_point(|(start, _)| *start < place.start)].last();
        let default = (
            above.map_or("", |(_, flag)| flag).to_owned(),
            Squeezed::new(&help[place.clone()]).text,
        );
        (place, default)
    };
    find_defaults(help).map(describe).collect()
}

/// The places of the defaults that `help` shows.
pub(crate) fn find_defaults(help: &str) -> impl Iterator<Item = Range<usize>> {
    let lower = help.to_ascii_lowercase();
    let mut keywords: Vec<_> = KEYWORDS
        .iter()
        .flat_map(|word| lower.match_indices(word))
        .map(|(at, word)| at..at + word.len())
        .collect();
    keywords.sort_by_key(|keyword| keyword.start);
    let noted: Vec<_> =
        keywords.into_iter().filter_map(|keyword| after_keyword(&lower, help, keyword)).collect();
    noted.into_iter().chain(help.lines().filter_map(move |line| in_head(help, line)))
}

/// The value in `[default: X]`, `(default X)`, `Default: X` or `defaults to X`.
fn after_keyword(lower: &str, help: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let mut start = keyword.end;
    while let Some(lead) = LEADS.iter().find(|lead| {
        let rest = lower[start..].strip_prefix(**lead);
        rest.is_some_and(|rest| {
            !lead.ends_with(char::is_alphabetic) || !rest.starts_with(is_in_word)
        })
    }) {
        start += lead.len();
    }
    let (before, lead) = (&lower[..keyword.start], &lower[keyword.end..start]);
    let rest = lower[start..].trim_start_matches(|c: char| c.is_whitespace() || c == '│');
    if before.ends_with(is_in_word) || (lead.is_empty() && rest.len() == lower.len() - start) {
        return None;
    }
    let start = lower.len() - rest.len();
    let near = &before[before.boundary_before(before.len().saturating_sub(BRACKET_REACH))..];
    let is_in_note = near.rfind(['[', '(']) > near.rfind([']', ')']);
    let opens_note = near.trim_end_matches([' ', '\n', '│']).ends_with(['[', '(']);
    // It ends with its line, or where the next one is announced.
    let line = rest[..rest.boundary_before(MAX_NOTE_BYTES)].lines().next().unwrap_or_default();
    let line = line.split(" default:").next().unwrap_or(line);
    let length = match is_in_note.then(|| note_length(rest)).flatten() {
        Some(length) if opens_note || lead.contains([':', '=']) => length,
        // A heading such as "Default options:" has nothing after it on its line.
        _ if lead.contains([':', '=']) && !lower[keyword.end..start].contains('\n') => line.len(),
        // In a sentence only a word that is no plain English can be a value.
        _ if lead == " " || lead.contains(" to") || lead.contains(" is") => {
            let word =
                help[start..].split_whitespace().next()?.trim_end_matches(['.', ',', ';', ')']);
            let is_english = word.chars().all(|c| {
                c.is_lowercase() || (lead == " " && (c.is_alphabetic() || ":-'".contains(c)))
            });
            if is_english || (lead == " " && word.starts_with(['-', '(', '['])) {
                return None;
            } else {
                word.len()
            }
        }
        _ => return None,
    };
    Some(inside_quotes(help, start..start + length))
}

/// How far `text` runs until the bracket that closes its note, within its paragraph.
fn note_length(text: &str) -> Option<usize> {
    let paragraph = text[..text.boundary_before(MAX_NOTE_BYTES)].split("\n\n").next()?;
    let mut depth = 0;
    let (end, _) = paragraph.char_indices().find(|(_, sign)| {
        depth += i32::from(matches!(sign, '[' | '(')) - i32::from(matches!(sign, ']' | ')'));
        depth < 0
    })?;
    // What libraries write after a default, within the same brackets.
    let further = ["; required", "; x>", "; x<", ", env:", ", preset:"]
        .iter()
        .filter_map(|note| text[..end].find(note));
    Some(further.min().unwrap_or(end))
}

/// The value in a head such as `-n, --name='X':`.
fn in_head(help: &str, line: &str) -> Option<Range<usize>> {
    let (flags, value) = line.trim().strip_suffix(':')?.split_once('=')?;
    let start = offset_in(help, value);
    flags
        .split(", ")
        .all(|flag| flag.starts_with('-') && !flag.contains(' '))
        .then(|| inside_quotes(help, start..start + value.len()))
}

fn inside_quotes(help: &str, value: Range<usize>) -> Range<usize> {
    let text = &help[value.clone()];
    let is_enclosed = |[open, close]: [char; 2]| {
        text.len() > 1 && text.starts_with(open) && text.ends_with(close)
    };
    if [['"', '"'], ['\'', '\''], ['[', ']']].into_iter().any(is_enclosed) {
        value.start + 1..value.end - 1
    } else {
        value
    }
}

/// Whether a default is empty or a switch's, or has been replaced already.
fn says_nothing(value: &str) -> bool {
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    is_variable
        || ["", HELP_MASK, "0", "false", "none", "null", "true"]
            .iter()
            .any(|word| value.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTATIONS: [&str; 10] = [
        "  --site S  Where, default VALUE",
        "  --site S  Where [default: VALUE]",
        "  --site S  Where [env var: S; default: VALUE; required]",
        "  --site string   Where (default \"VALUE\")",
        "  --site S  Where (default\n            VALUE)",
        "  --site S  Where (currently VALUE)",
        "  --site S  Where. Default: VALUE",
        "  --site S  Where; defaults to VALUE.",
        "    -s, --site='VALUE':\n\tWhere",
        "    --site=[VALUE]:\n\tWhere",
    ];

    #[test]
    fn a_default_stays_only_if_the_isolated_page_has_it_for_the_same_option() {
        for entry in NOTATIONS {
            let page =
                |value| format!("  --other O  [default: a-1]\n{}\n", entry.replace("VALUE", value));
            let kept = |isolated: String| OwnDefaults::default().keep(&page("a-1"), || isolated);
            assert_eq!(kept(page("a-1")), page("a-1"));
            assert_eq!(kept(page("a-12")), page(HELP_MASK), "{entry}");
            assert_eq!(kept(String::new()).matches(HELP_MASK).count(), 2, "{entry}");
        }
    }

    #[test]
    fn nobody_is_asked_about_prose_switches_or_what_is_known() {
        let defaults = OwnDefaults::default();
        defaults.keep("  --site S  [default: a]\n", || "--site S [default: a]".into());
        let help = "  --site S  [default: a]\nDefault options:\n  --default-user U  Defaults to the current one
  -q  Quiet (default)  [default: false]\n  --db D  [default: $DB] é";
        assert_eq!(defaults.keep(help, || unreachable!()), help);
    }
}
