//! Shows words that came from a user or a program.

/// One word for a POSIX shell.
pub(crate) fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,@%+=".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `value` in quotes, cut short, for a message.
pub(crate) fn quoted(value: &str) -> String {
    const MAX_CHARS: usize = 80;
    match value.char_indices().nth(MAX_CHARS) {
        Some((cut, _)) => format!("{:?}...", &value[..cut]),
        None => format!("{value:?}"),
    }
}

/// Escapes what could hide part of a command line from the person who reads it.
pub(crate) fn visible(text: &str) -> String {
    let hides = |c: char| {
        (c.is_control() && c != '\n')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(|c| if hides(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Each part of `text` that stands between two `%`, as a variable's name does on Windows.
pub(crate) fn between_percents(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit_once('%').into_iter().flat_map(|(front, _)| front.split('%').skip(1))
}
