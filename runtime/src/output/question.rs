//! Tells whether a program seems to have ended at a question that nobody answered.

const CHOICES: [&str; 4] = ["[y/n", "(y/n", "(yes/no", "[yes/no"];
const OUT_OF_INPUT: [&str; 2] = ["eoferror", "eof when reading"];
/// A program may add a word of farewell after its question.
const LAST_LINES: usize = 3;

pub(super) fn was_asked(stdout: &str, stderr: &str, has_failed: bool) -> bool {
    // The answer would have ended the line.
    let is_open = |text: &str, ends: &[&str]| ends.iter().any(|end| text.ends_with(end));
    let asks = |text: &str| {
        let last: String = text.lines().rev().take(LAST_LINES).collect::<String>().to_lowercase();
        let has = |signs: &[&str]| signs.iter().any(|sign| last.contains(sign));
        is_open(text, &["? "])
            || (has(&CHOICES) && (has_failed || !text.ends_with('\n')))
            || (has_failed && (is_open(text, &[": ", "> "]) || has(&OUT_OF_INPUT)))
    };
    asks(stdout) || asks(stderr)
}
