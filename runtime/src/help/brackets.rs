//! Small operations on the words and brackets of help text.

/// The bracket that closes `opener`, if it is one.
fn closer(opener: char) -> Option<char> {
    match opener {
        '[' => Some(']'),
        '(' => Some(')'),
        '{' => Some('}'),
        '<' => Some('>'),
        _ => None,
    }
}

/// The characters of `text` with their offsets, each with whether it lies outside all brackets.
/// An opening bracket counts as inside, and so does all that follows one that is never closed.
fn levels(text: &str) -> impl Iterator<Item = (usize, char, bool)> {
    let mut awaited = Vec::new();
    text.char_indices().map(move |(at, char)| {
        let was_outside = awaited.is_empty();
        if let Some(closer) = closer(char) {
            awaited.push(closer);
        } else if matches!(char, ']' | ')' | '}') {
            // A `<` that was only a less-than sign ends with the bracket around it.
            while awaited.pop_if(|last| *last == '>').is_some() {}
            awaited.pop();
        } else {
            awaited.pop_if(|last| *last == char);
        }
        (at, char, was_outside && awaited.is_empty())
    })
}

/// Splits at the characters outside brackets that `splits` accepts, given the text from there on.
pub(crate) fn split_outside(text: &str, splits: impl Fn(char, &str) -> bool) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, char, outside) in levels(text) {
        let end = at + char.len_utf8();
        if outside && splits(char, &text[end..]) {
            parts.push(&text[start..at]);
            start = end;
        }
    }
    parts.push(&text[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// The words of `text`, where brackets hold words together.
pub(crate) fn chunks(text: &str) -> Vec<&str> {
    split_outside(text, |char, _| char.is_whitespace())
}

/// The inside of the bracket that `text` starts with, and what follows it.
pub(super) fn leading_group(text: &str) -> Option<(&str, &str)> {
    let opener = text.chars().next()?;
    let closer = closer(opener)?;
    let mut depth = 0_usize;
    for (at, char) in text.char_indices() {
        if char == opener {
            depth += 1;
        } else if char == closer {
            depth -= 1;
            if depth == 0 {
                return Some((&text[1..at], &text[at + 1..]));
            }
        }
    }
    None
}

/// The inside of `text`, if one pair of the brackets that start with `opener` encloses it all.
pub(crate) fn enclosed(text: &str, opener: char) -> Option<&str> {
    let (inside, rest) = leading_group(text)?;
    (text.starts_with(opener) && rest.is_empty()).then_some(inside)
}

/// `text` without the dots that mean "and more", and whether it had them.
pub(crate) fn strip_ellipsis(text: &str) -> (&str, bool) {
    let stem = ["...", "..", "…"].iter().find_map(|dots| text.strip_suffix(dots));
    (stem.unwrap_or(text).trim_end(), stem.is_some())
}

/// Splits at the first run of two spaces or more.
pub(crate) fn split_at_gap(text: &str) -> (&str, &str) {
    text.split_once("  ").map_or((text, ""), |(left, right)| (left, right.trim_start()))
}

/// The column, counted from the start of `whole`, at which its tail `part` begins.
pub(super) fn column_of(whole: &str, part: &str) -> usize {
    whole.chars().count().saturating_sub(part.chars().count())
}

/// Whether it has letters and none is lower case, as in `FILE` or `KEY=VALUE`.
pub(crate) fn is_upper(text: &str) -> bool {
    text.chars().any(char::is_uppercase) && !text.chars().any(char::is_lowercase)
}

/// Whether `word` could select a command.
pub(crate) fn is_command_name(word: &str) -> bool {
    word.len() <= 64
        && word.starts_with(|char: char| char.is_ascii_alphanumeric())
        && word.chars().all(|char| char.is_ascii_alphanumeric() || "-_:.".contains(char))
        && word.chars().any(|char| char.is_ascii_lowercase())
        && !word.ends_with([':', '.'])
}

/// `text` without one pair of quotes around it.
pub(crate) fn unquote(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    ['"', '\'', '`'].into_iter().find_map(inside).unwrap_or(text)
}

/// Whether `text` contains one of `needles`.
pub(crate) fn has_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| text.contains(needle))
}

/// Joins wrapped lines into one, mending words that were broken after a hyphen.
pub(super) fn unwrap_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    for line in lines {
        let mut joins =
            joined.strip_suffix('-').is_some_and(|s| s.ends_with(char::is_alphanumeric));
        for word in line.split_whitespace() {
            if !joined.is_empty() && !joins {
                joined.push(' ');
            }
            joined.push_str(word);
            joins = false;
        }
    }
    joined
}
