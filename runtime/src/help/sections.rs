//! Divides a page at its headings, and tells what each part holds.

use super::brackets::{has_any, is_upper};
use super::dialect::Dialect;
use super::layout::Line;
use super::topic::{Topic, topic};

#[derive(Debug)]
pub(super) struct Section<'a> {
    /// In lower case, without its colon; empty where there is no heading.
    pub title: String,
    pub topic: Topic,
    /// The index in the page of its first line.
    pub start: usize,
    pub lines: &'a [Line],
}

/// Divides `lines`, whose headings are indented by about `margin`.
pub(super) fn split<'a>(lines: &'a [Line], margin: usize, dialect: &Dialect) -> Vec<Section<'a>> {
    // A box that lists no flag may be only a banner above ordinary sections.
    let has_boxes = lines.iter().any(|line| line.boxed && line.text.contains("--"));
    let deepest = if dialect.is_handwritten { margin + 1 } else { margin };
    let mut sections = Vec::new();
    let (mut title, mut start) = (String::new(), 0);
    // Once a body is indented below its heading, a line that is not ends the section.
    let mut heading_indent = None;
    let mut is_indented = None;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
        let is_heading = if has_boxes {
            line.boxed && line.indent == 0
        } else {
            let may_be = !dialect.headings_end_in_colon || line.text.ends_with(':');
            let is_listed = is_indented != Some(true)
                && is_term(line, lines.get(index + 1))
                && topic(&title) == Topic::Commands;
            may_be && !is_listed && line.indent <= deepest && is_heading(lines, index, margin)
        };
        let is_outside = match heading_indent {
            Some(_) if has_boxes => !line.boxed,
            Some(indent) => line.indent <= indent && !line.text.starts_with('-'),
            None => false,
        };
        if is_heading || (is_outside && is_indented == Some(true)) {
            sections.push(Section::new(std::mem::take(&mut title), start, &lines[start..index]));
            start = index + usize::from(is_heading);
            heading_indent = is_heading.then_some(line.indent);
            is_indented = None;
            if is_heading {
                title = line.text.trim_end_matches(':').trim().to_lowercase();
            }
        } else if let Some(indent) = heading_indent {
            is_indented.get_or_insert(line.indent > indent);
        }
    }
    sections.push(Section::new(title, start, &lines[start..]));
    sections
}

/// Whether `line` is like `add NAME:` at the margin, with its description or another such below it.
pub(super) fn is_term(line: &Line, next: Option<&Line>) -> bool {
    let describes = |next: &Line| {
        next.text.starts_with(char::is_alphabetic)
            && !next.text.contains("  ")
            && (next.indent > 0 || next.text.ends_with(':'))
    };
    line.indent == 0
        && line.text.starts_with(char::is_lowercase)
        && line.text.ends_with(':')
        && next.is_some_and(describes)
}

fn is_heading(lines: &[Line], index: usize, margin: usize) -> bool {
    let Line { indent, text, .. } = &lines[index];
    if !text.starts_with(char::is_alphabetic) || text.contains("  ") || text.len() > 120 {
        return false;
    }
    let Some(next) = lines[index + 1..].iter().find(|line| !line.is_blank()) else { return false };
    let opens_block = next.indent > *indent;
    let stands_apart =
        index == 0 || lines[index - 1].is_blank() || lines[index - 1].indent > *indent;
    let words = text.split_whitespace().count();
    if text.ends_with(':') {
        return opens_block || words <= 4 || next.text.starts_with('-');
    }
    // Without a colon: `OPTIONS`, or `Common options` after a blank line.
    let names_a_list =
        words <= 4 && matches!(topic(&text.to_lowercase()), Topic::Options | Topic::Commands);
    (*indent == 0 || (*indent == margin && (is_upper(text) || names_a_list && opens_block)))
        && !text.ends_with(['.', ','])
        && ((is_upper(text) && words <= 5) || (stands_apart && (opens_block || names_a_list)))
}

impl<'a> Section<'a> {
    fn new(title: String, start: usize, lines: &'a [Line]) -> Self {
        Self { topic: topic(&title), title, start, lines }
    }

    /// Whether its options are said to be shared with other commands.
    pub fn is_global(&self) -> bool {
        has_any(&self.title, &["global", "inherited", "general options"])
    }
}
