//! Keeps descriptions tight.

use crate::text::CharBoundary;

/// `text` on one line, cut to about `limit` bytes: after a sentence if one ends late enough.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    let mut line = String::with_capacity(text.len().min(limit + 3));
    for word in text.split_whitespace() {
        if line.len() + word.len() > limit {
            let is_end = |end: &usize| !["e.g", "i.e"].iter().any(|it| line[..*end].ends_with(it));
            let end = line.rmatch_indices(". ").map(|(end, _)| end).find(is_end);
            match end.filter(|end| *end >= limit / 3) {
                _ if line.ends_with('.') => {}
                Some(end) => line.truncate(end + 1),
                None if line.is_empty() => {
                    line = format!("{}...", &word[..word.boundary_before(limit)])
                }
                None => line.push_str("..."),
            }
            break;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Adds `sentence` to `text`, closing the sentence before it.
pub(crate) fn append(text: &mut String, sentence: &str) {
    if sentence.is_empty() {
        return;
    }
    if !text.is_empty() {
        text.push_str(if text.ends_with(['.', '!', '?', ':']) { " " } else { ". " });
    }
    text.push_str(sentence);
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn text_is_cut_after_a_sentence_or_a_word() {
        assert_eq!(shorten("One  two\nthree.", 40), "One two three.");
        assert_eq!(
            shorten("The first sentence. The second one is long.", 30),
            "The first sentence."
        );
        assert_eq!(shorten("no sentence ends anywhere in here", 18), "no sentence ends...");
        assert_eq!(
            shorten("Set the head (i.e. the default) here", 24),
            "Set the head (i.e. the..."
        );
        assert_eq!(shorten("ééééé", 5), "éé...");
    }
}
