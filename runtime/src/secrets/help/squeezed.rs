//! Finds a value in a page even where it was wrapped.

use std::ops::Range;

use crate::text::CharBoundary;

/// How many bytes before a value the word "default" is looked for.
const DEFAULT_REACH: usize = 60;

/// Text without its white space and box borders, in which a value is found even where it was wrapped.
pub(super) struct Squeezed {
    pub text: String,
    /// For each byte, its offset in the original.
    pub offsets: Vec<usize>,
}

impl Squeezed {
    pub fn new(original: &str) -> Self {
        let mut squeezed = Self { text: String::new(), offsets: Vec::new() };
        for (at, char) in
            original.char_indices().filter(|(_, char)| !char.is_whitespace() && *char != '│')
        {
            squeezed.text.push(char);
            squeezed.offsets.extend(at..at + char.len_utf8());
        }
        squeezed
    }

    /// Whether the text at `at` is in a note on a default, or follows a flag's `=`.
    pub fn is_default(&self, at: usize) -> bool {
        let before = &self.text[self.text.boundary_before(at.saturating_sub(DEFAULT_REACH))..at];
        let clause = before.rsplit([')', ']']).next().unwrap_or(before).to_ascii_lowercase();
        let starts_word = at == 0
            || !before.ends_with(char::is_alphanumeric)
            || self.offsets[at - 1] + 1 < self.offsets[at];
        starts_word
            && (clause.contains("default")
                || clause.contains("current")
                || before.trim_end_matches(['"', '\'', '[']).ends_with('='))
    }

    pub fn ends_word(&self, end: usize) -> bool {
        !self.text[end..].starts_with(char::is_alphanumeric)
            || self.offsets[end - 1] + 1 < self.offsets[end]
    }

    /// The place in the original of a place that is not empty.
    pub fn original(&self, place: &Range<usize>) -> Range<usize> {
        self.offsets[place.start]..self.offsets[place.end - 1] + 1
    }
}
