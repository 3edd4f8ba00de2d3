//! Reads what a manual page says its command, and each command below that, is for.

use super::options::opening;
use super::roff::Paragraph;
use crate::help::brackets::is_command_name;
use crate::help::context::PageContext;
use crate::help::examples::is_command_line;
use crate::text::shorten;

const MAX_DESCRIPTION_BYTES: usize = 600;
/// How many paragraphs after a tag its prose may start.
const MAX_LOOK_AHEAD: usize = 6;

/// A name that a page introduces as it would a subcommand, and what it says of that.
pub(crate) struct Mention {
    pub name: String,
    /// The first sentence of `text`.
    pub summary: String,
    pub text: String,
}

impl Mention {
    fn new(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            summary: opening(text),
            text: shorten(text, MAX_DESCRIPTION_BYTES),
        }
    }
}

pub(super) fn description(paragraphs: &[Paragraph], context: &PageContext<'_>) -> String {
    let mut described = paragraphs.iter().filter(|it| it.is_under("DESCRIPTION") && it.indent > 0);
    let Some(first) = described.next() else { return String::new() };
    // It ends at the first list or subsection.
    let rest =
        described.take_while(|it| it.indent == first.indent && it.subsection == first.subsection);
    let texts = [first].into_iter().chain(rest).map(|it| it.lines.join(" "));
    // help2man lists the options in this section.
    let prose: Vec<_> = texts
        .take_while(|it| !it.starts_with('-'))
        .filter(|it| !is_command_line(it, context))
        .collect();
    shorten(&prose.join(" "), MAX_DESCRIPTION_BYTES)
}

/// Each name that starts a tag, a heading or an item of a list. Those that are written with their
/// whole path come first, since a bare word may as well be a value.
pub(super) fn mentions(paragraphs: &[Paragraph], context: &PageContext<'_>) -> Vec<Mention> {
    let path = format!("{} ", [&[context.program.to_owned()], context.path].concat().join(" "));
    let (mut with_path, mut bare) = (Vec::new(), Vec::new());
    for (at, paragraph) in paragraphs.iter().enumerate() {
        if paragraph.is_under("SYNOPSIS") || paragraph.is_under("EXAMPLE") {
            continue;
        }
        let text = paragraph.lines.join(" ");
        // A heading may leave the program out: "Stock add".
        let heading = format!("{} {}", context.program, text.to_lowercase());
        let is_heading =
            paragraph.indent == 0 && !context.path.is_empty() && heading.starts_with(&path);
        let text = if is_heading { heading } else { text };
        let (found, text) = match text.strip_prefix(&path) {
            Some(rest) => (&mut with_path, rest),
            None => (&mut bare, &*text),
        };
        let (name, rest) = text.split_at(text.find([' ', ':', ',']).unwrap_or(text.len()));
        if !is_command_name(name) || !name.starts_with(char::is_lowercase) {
            continue;
        }
        // `shop stock add - add an item`, or `add: Add an item`.
        let beside = rest.strip_prefix(": ").or_else(|| Some(rest.split_once(" - ")?.1));
        let below = || {
            // Tags in a row share their prose.
            let is_tag =
                |it: &&Paragraph| it.indent == paragraph.indent && it.lines[0].starts_with(&path);
            let body = paragraphs[at + 1..].iter().take(MAX_LOOK_AHEAD).skip_while(is_tag);
            let mut texts =
                body.take_while(|it| it.indent > paragraph.indent).map(|it| it.lines.join(" "));
            texts.find(|it| !is_command_line(it, context))
        };
        // Fewer words are the tag of an argument: `color NAME`.
        let is_sentence = |text: &String| text.split(' ').count() > 2;
        found.extend(
            beside
                .map(str::to_owned)
                .or_else(below)
                .filter(is_sentence)
                .map(|it| Mention::new(name, &it)),
        );
    }
    with_path.append(&mut bare);
    with_path
}
