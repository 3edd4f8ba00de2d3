//! Finds the command lines that a page gives as examples, and what it says of each.

use super::brackets::{has_any, unwrap_lines};
use super::context::PageContext;
use super::labels::is_function_word;
use super::layout::Line;
use super::sections::Section;
use super::topic::Topic;
use crate::text::shorten;

pub(super) const MAX_EXAMPLES: usize = 24;
const MAX_EXAMPLE_BYTES: usize = 400;
const MAX_CAPTION_BYTES: usize = 160;
/// A caption is kept as a shell comment: `shop add lamp # Add a lamp`.
const CAPTION_MARK: &str = " # ";

pub(super) fn read(sections: &[Section<'_>], context: &PageContext<'_>) -> Vec<String> {
    let mut examples: Vec<String> = Vec::new();
    for section in sections.iter().filter(|it| it.topic != Topic::Options) {
        let is_about_examples = section.title.contains("example");
        let mut lines = section.lines.iter().enumerate();
        while let Some((at, line)) = lines.next() {
            let mut text = line.text.clone();
            while let Some(start) =
                text.strip_suffix('\\').filter(|it| it.len() < MAX_EXAMPLE_BYTES)
            {
                let next = lines.next().map_or("", |(_, next)| &next.text);
                text = format!("{} {next}", start.trim_end());
            }
            if is_about_examples
                || (line.indent > 0 && text.contains(" -"))
                || text.starts_with("$ ")
            {
                // The program alone is as often the start of its summary.
                let is_new = |it: &String| {
                    examples.iter().all(|known| split_caption(known).0 != it)
                        && (is_about_examples || it.contains(' '))
                };
                if let Some(found) = example(&text, context).filter(is_new) {
                    let below = &section.lines[section.lines.len() - lines.len()..];
                    let whole = Line { text, ..*line };
                    examples.push(captioned(found, &section.lines[..at], &whole, below, context));
                }
            }
            if examples.len() == MAX_EXAMPLES {
                return examples;
            }
        }
    }
    examples
}

/// The command line of a kept example, and its caption, which may be empty.
pub(crate) fn split_caption(example: &str) -> (&str, &str) {
    let mut marks = example.match_indices(CAPTION_MARK).map(|(at, _)| at);
    // A mark between quotes is part of a value.
    match marks.find(|at| shlex::split(&example[..*at]).is_some()) {
        Some(at) => (&example[..at], &example[at + CAPTION_MARK.len()..]),
        None => (example, ""),
    }
}

/// `example`, which was found in `line`, with what the page says beside, above or below it.
pub(super) fn captioned(
    example: String,
    above: &[Line],
    line: &Line,
    below: &[Line],
    context: &PageContext<'_>,
) -> String {
    let rest = line.text.split_once(&example).map_or("", |(_, rest)| rest);
    let beside = ["  ", " #", " - "].iter().find_map(|gap| rest.strip_prefix(gap));
    let is_prose = |it: &&Line| {
        !it.is_blank()
            && !is_command_line(&it.text, context)
            && self::example(&it.text, context).is_none()
    };
    let before = above.iter().rev().skip_while(|it| it.is_blank()).take_while(is_prose);
    let mut before: Vec<_> = before.take_while(|it| it.indent <= line.indent).collect();
    before.reverse();
    let after = below.iter().skip_while(|it| it.is_blank()).take_while(is_prose);
    let after: Vec<_> = after.take_while(|it| it.indent > line.indent).collect();
    // Below an example that has been introduced stands its output.
    let is_introduced =
        before.last().is_some_and(|it| it.text.starts_with('#') || it.text.ends_with(':'));
    let lines = if is_introduced || after.is_empty() { before } else { after };
    let texts = beside.map_or_else(|| lines.iter().map(|it| &*it.text).collect(), |it| vec![it]);
    let caption = unwrap_lines(texts.iter().map(|it| it.trim_start_matches(['#', '-', '*', ' '])));
    match shorten(caption.trim_end_matches(':'), MAX_CAPTION_BYTES) {
        caption if caption.contains(char::is_alphabetic) => example + CAPTION_MARK + &caption,
        _ => example,
    }
}

/// Whether `text` shows a run of the program, be it with notation, and is no sentence about it.
pub(super) fn is_command_line(text: &str, context: &PageContext<'_>) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    first == "$" || (context.is_program(first) && !text.ends_with(['.', ':']))
}

/// `line` as far as it is one run of the program; `None` if it is a sentence or a usage line.
pub(super) fn example(line: &str, context: &PageContext<'_>) -> Option<String> {
    let line = ["$ ", "% ", "> ", "# ", "sudo "]
        .iter()
        .fold(line, |it, prompt| it.strip_prefix(prompt).unwrap_or(it));
    let ends = ["  ", " #", " | ", " > ", " >> ", " < ", " 2>", " && ", " || ", "; ", " - "];
    let line = &line[..ends.iter().filter_map(|end| line.find(end)).min().unwrap_or(line.len())];
    let words = shlex::split(line).filter(|_| line.len() <= MAX_EXAMPLE_BYTES)?;
    let is_sentence = words.iter().any(|word| is_function_word(word))
        || (line.ends_with(['.', ':', ',']) && !line.ends_with(" .") && !line.ends_with("/."));
    let has_notation = has_any(line, &[" [", " (", "...", "…", "$(", "`", "<<"]);
    (context.is_program(words.first()?) && !is_sentence && !has_notation).then(|| line.to_owned())
}
