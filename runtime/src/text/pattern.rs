//! Patterns in which `*` stands for any text.

/// Whether the last of `patterns` that fits `text` is not one that starts with `!`. Case is ignored.
pub(crate) fn is_matched(patterns: &[String], text: &str) -> bool {
    let text = text.to_lowercase();
    let verdict = |pattern: &String| {
        let negated = pattern.strip_prefix('!');
        fits(&negated.unwrap_or(pattern).to_lowercase(), &text).then_some(negated.is_none())
    };
    patterns.iter().rev().find_map(verdict).unwrap_or(false)
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let after = |text, piece| Some(str::split_once(text, piece)?.1);
    inside.and_then(|inside| middle.split('*').try_fold(inside, after)).is_some()
}

#[cfg(test)]
mod tests {
    use super::is_matched;

    #[test]
    fn the_last_pattern_that_fits_decides() {
        let patterns = ["key", "key/*", "*://*", "!https://home/*", "a*b*a"].map(String::from);
        for text in ["KEY", "key/", "key/x", "ftp://home/x", "aba", "a-b-b-a"] {
            assert!(is_matched(&patterns, text), "{text}");
        }
        for text in ["keys", "monkey", "https://home/x", "ab", "aa", ""] {
            assert!(!is_matched(&patterns, text), "{text}");
        }
    }
}
