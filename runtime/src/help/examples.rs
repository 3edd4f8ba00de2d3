//! Finds the command lines that a page gives as examples.

use super::brackets::has_any;
use super::context::PageContext;
use super::labels::is_function_word;
use super::sections::Section;
use super::topic::Topic;

pub(super) const MAX_EXAMPLES: usize = 24;
const MAX_EXAMPLE_BYTES: usize = 400;

pub(super) fn read(sections: &[Section<'_>], context: &PageContext<'_>) -> Vec<String> {
    let mut examples = Vec::new();
    for section in sections.iter().filter(|it| it.topic != Topic::Options) {
        let is_about_examples = section.title.contains("example");
        let mut lines = section.lines.iter();
        while let Some(line) = lines.next() {
            let mut text = line.text.clone();
            while let Some(start) =
                text.strip_suffix('\\').filter(|it| it.len() < MAX_EXAMPLE_BYTES)
            {
                text =
                    format!("{} {}", start.trim_end(), lines.next().map_or("", |next| &next.text));
            }
            if is_about_examples
                || (line.indent > 0 && text.contains(" -"))
                || text.starts_with("$ ")
            {
                // The program alone is as often the start of its summary.
                let is_new =
                    |it: &String| !examples.contains(it) && (is_about_examples || it.contains(' '));
                examples.extend(example(&text, context).filter(is_new));
            }
            if examples.len() == MAX_EXAMPLES {
                return examples;
            }
        }
    }
    examples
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
