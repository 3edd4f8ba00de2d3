//! Finds secrets by where a page shows them: in a URL, or as the default of a secret option.
//!
//! Every result is a place in the squeezed page.

use std::ops::Range;

use super::squeezed::Squeezed;
use crate::secrets::mask::offset_in;
use crate::secrets::names::{is_suspect_name, names_a_secret};
use crate::secrets::text::password_in_url;

/// What stands right before a default, in lower case and without white space.
const DEFAULT_MARKS: &[&str] = &["default:", "default=", "default\"", "='"];
/// A number of up to this many digits is a count, as in `--max-tokens`.
const MAX_COUNT_DIGITS: usize = 5;
/// How much further `--long` is indented than `-s, --short`.
const SHORT_FLAG_WIDTH: usize = 4;

pub(super) fn passwords(page: &Squeezed, help: &str) -> impl Iterator<Item = Range<usize>> {
    page.text.match_indices("://").filter_map(move |(at, _)| {
        // Only this URL, not a later one.
        let url = &page.text[at..];
        let url = url["://".len()..].find('/').map_or(url, |end| &url[.."://".len() + end]);
        let password = password_in_url(url).filter(|found| !found.is_empty())?;
        let start = offset_in(&page.text, password);
        let end = start + password.len();
        // A URL may be wrapped, but holds no space and does not run on into the next option.
        let is_one_word = help[page.offsets[at]..page.offsets[end]].lines().all(|piece| {
            let piece = piece.trim_matches([' ', '│']);
            !piece.contains(' ') && !piece.starts_with("--")
        });
        let is_notation = password.contains(['[', ']', '<', '>', '{', '}']);
        (is_one_word && !is_notation).then_some(start..end)
    })
}

pub(super) fn secret_defaults(page: &Squeezed, help: &str) -> impl Iterator<Item = Range<usize>> {
    let squeezed = |offset| page.offsets.partition_point(|known| *known < offset);
    secret_entries(help)
        .into_iter()
        .filter_map(move |entry| default_in(page, squeezed(entry.start)..squeezed(entry.end)))
        .filter(|value| !is_harmless(&page.text[value.clone()]))
}

/// The places in `help` of the entries whose flags name a secret.
fn secret_entries(help: &str) -> Vec<Range<usize>> {
    let mut entries: Vec<Range<usize>> = Vec::new();
    let (mut offset, mut open_indent) = (0, None);
    for line in help.split_inclusive('\n') {
        let place = offset..offset + line.len();
        offset = place.end;
        let text =
            line.trim_start_matches(|char: char| char.is_whitespace() || "│*".contains(char));
        let margin = line[..line.len() - text.len()].chars();
        let indent: usize = margin.map(|char| if char == '\t' { 8 } else { 1 }).sum();
        let slack = if text.starts_with('-') { SHORT_FLAG_WIDTH } else { 0 };
        match (open_indent, entries.last_mut()) {
            (Some(open), Some(entry)) if text.is_empty() || indent > open + slack => {
                entry.end = place.end;
            }
            _ if starts_secret_entry(text) => {
                open_indent = Some(indent);
                entries.push(place);
            }
            _ => open_indent = None,
        }
    }
    entries
}

fn starts_secret_entry(text: &str) -> bool {
    let head = text.split("  ").next().unwrap_or(text);
    let words = head.split(|char: char| char.is_whitespace() || ",=|/[".contains(char));
    let mut flags = words.filter(|word| word.starts_with('-'));
    text.starts_with('-') && flags.any(|flag| names_a_secret(flag) || is_suspect_name(flag))
}

fn default_in(page: &Squeezed, entry: Range<usize>) -> Option<Range<usize>> {
    let text = page.text[entry.clone()].to_ascii_lowercase();
    let (at, mark) =
        DEFAULT_MARKS.iter().filter_map(|mark| Some((text.find(mark)?, mark))).min()?;
    let after = at + mark.trim_end_matches(['"', '\'']).len();
    let quote = text[after..].chars().next().filter(|char| matches!(char, '"' | '\''));
    let start = after + usize::from(quote.is_some());
    let is_followed_by_space = |index: usize| {
        let index = entry.start + index;
        page.offsets.get(index + 1).is_none_or(|next| *next > page.offsets[index] + 1)
    };
    // A value may hold brackets and quotes; one that closes it also ends a word.
    let closes = |index: &usize| {
        let is_closer = match quote {
            Some(quote) => text.as_bytes()[*index] == quote as u8,
            None => b"]);".contains(&text.as_bytes()[*index]),
        };
        let is_punctuation = |next: usize| b"]),:.".contains(&text.as_bytes()[next]);
        is_closer
            && (*index..text.len())
                .take(3)
                .take_while(|next| next == index || is_punctuation(*next))
                .any(is_followed_by_space)
    };
    let end_of_word = || (start..text.len()).find(|at| is_followed_by_space(*at)).map(|at| at + 1);
    let end = (start..text.len()).find(closes).or_else(end_of_word)?;
    Some(entry.start + start..entry.start + end)
}

fn is_harmless(value: &str) -> bool {
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(|char| char.is_ascii_uppercase() || char == '_'));
    let is_count =
        value.len() <= MAX_COUNT_DIGITS && value.chars().all(|char| char.is_ascii_digit());
    let is_constant =
        ["true", "false", "none", "null", "[]"].iter().any(|word| value.eq_ignore_ascii_case(word));
    is_variable || is_count || is_constant
}
