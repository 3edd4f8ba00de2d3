//! Tells whether a parser that stands in for the shell on Windows would change a word. It applies
//! Python's `expanduser`, `expandvars` and `glob` to each.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::text::between_percents;

/// What it would put something else in place of, in a call that starts in `folder`.
pub(super) fn expanded(
    word: &str,
    folder: &Path,
    is_set: impl Fn(&str) -> bool,
) -> Option<&'static str> {
    let is_name = |name: &str| !name.is_empty() && !name.contains(['=', '\0']) && is_set(name);
    let after_dollar = |rest: &str| match rest.strip_prefix('{') {
        Some(braced) => braced.split_once('}').is_some_and(|(name, _)| is_name(name)),
        None => rest
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
            .next()
            .is_some_and(is_name),
    };

    if word.starts_with('~') {
        Some("its `~`")
    } else if word.contains("%%") || word.contains("$$") {
        Some("a doubled `%` or `$`")
    } else if between_percents(word).any(is_name) || word.split('$').skip(1).any(after_dollar) {
        Some("a variable's name")
    } else {
        (word.contains(['*', '?', '[']) && matches_file(word, folder))
            .then_some("a wildcard that matches files")
    }
}

fn matches_file(word: &str, folder: &Path) -> bool {
    // Inside a name, several stars mean what one does.
    let single = |name: &str| {
        let mut letters: Vec<char> = name.chars().collect();
        letters.dedup_by(|next, last| *next == '*' && *last == '*' && name != "**");
        String::from_iter(letters)
    };
    let mut names: Vec<_> = word.split(['/', '\\']).map(single).collect();
    // At the end, Python's `**` also matches the folder that it stands in.
    while names.pop_if(|name| name == "**").is_some() {}
    let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(names.join("/"));
    // Python's `*` skips a leading dot; the library's way of doing so also makes `.e*` miss `.env`.
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    match glob::glob_with(&pattern.to_string_lossy(), options) {
        Ok(found) => found.flatten().next().is_some(),
        // Python takes a bracket that is not closed for itself.
        Err(_) => word.contains(['*', '?']),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_word_that_would_change_is_told() {
        let folder = tempfile::Builder::new().prefix("[odd]").tempdir().unwrap();
        std::fs::create_dir(folder.path().join("sub")).unwrap();
        std::fs::write(folder.path().join("sub/Notes.txt"), "").unwrap();
        std::fs::write(folder.path().join(".env"), "").unwrap();
        let is_expanded = |word| expanded(word, folder.path(), |name| name == "SET").is_some();
        for word in [
            "~",
            "~/x",
            "a%SET%",
            "%no% %SET%",
            "$SET/x",
            "${SET}",
            "5$$",
            "9%%",
            "*",
            r"sub\n*.TXT",
            "**/?otes.txt",
            "s**b",
            "[s]ub",
            "sub/**",
            "**",
            ".e*",
        ] {
            assert!(is_expanded(word), "{word}");
        }
        for word in [
            "a~",
            "50%",
            "%SET",
            "%UNSET%",
            "$5",
            "$SETTLE",
            "select * from t",
            "*.md",
            "--only=*",
            "[1, 2]",
            "[",
            "**bold**",
            "why?",
            "none/**",
        ] {
            assert!(!is_expanded(word), "{word}");
        }
    }
}
