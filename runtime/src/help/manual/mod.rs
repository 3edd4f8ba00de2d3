//! Reads the options, commands, prose and examples out of a manual page.
mod commands;
mod escapes;
mod mdoc;
mod options;
mod prose;
pub(crate) mod roff;

use super::context::PageContext;
use super::examples::{MAX_EXAMPLES, captioned, example};
use super::layout::Line;
use crate::model::Opt;
pub(crate) use commands::documented_commands;
pub(crate) use options::overlap;
use prose::Mention;

/// What a page says of its own command.
pub(crate) struct Documented {
    pub summary: String,
    /// The start of its description.
    pub description: String,
    pub mentions: Vec<Mention>,
    /// It describes several programs at once.
    pub is_shared: bool,
    /// Its synopsis, as a page of help would show it.
    pub usage: String,
    pub options: Vec<Opt>,
    /// The long flags with which a line of its synopsis starts, as `--build` does in `shop --build DIR`.
    pub modes: Vec<String>,
    pub examples: Vec<String>,
}

pub(crate) fn documented(source: &str, context: &PageContext<'_>) -> Documented {
    let page = roff::parse(source);
    let under = |heading: &'static str| {
        page.lines
            .iter()
            .filter(move |(section, _)| section.contains(heading))
            .map(|(_, line)| line.as_str())
    };
    let synopsis: Vec<_> = under("SYNOPSIS").flat_map(str::split_whitespace).collect();
    let is_mode = |pair: &&[&str]| context.is_program(pair[0]) && pair[1].starts_with("--");
    let name = page.lines.iter().find(|(section, line)| section == "NAME" && line.contains(" - "));
    Documented {
        summary: name.and_then(|(_, line)| line.split_once(" - ")).map_or("", |(_, it)| it).into(),
        description: prose::description(&page.paragraphs, context),
        mentions: prose::mentions(&page.paragraphs, context),
        options: options::options(&page.entries),
        is_shared: name
            .is_some_and(|(_, line)| line.split(" - ").next().is_some_and(|it| it.contains(','))),
        usage: usage(&synopsis, context),
        modes: synopsis.windows(2).filter(is_mode).map(|pair| pair[1].into()).collect(),
        examples: examples(&page.paragraphs, context),
    }
}

fn examples(paragraphs: &[roff::Paragraph], context: &PageContext<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in paragraphs.iter().filter(|it| it.section.contains("EXAMPLE")) {
        let line =
            |text: &String| Line { indent: paragraph.indent, text: text.clone(), boxed: false };
        lines.extend(paragraph.lines.iter().map(line).chain([Line::default()]));
    }
    let found = lines.iter().enumerate().filter_map(|(at, line)| {
        // A macro may split an example, and leave the program alone on a line.
        let found = example(&line.text, context).filter(|it| it.contains(' '))?;
        Some(captioned(found, &lines[..at], line, &lines[at + 1..], context))
    });
    found.take(MAX_EXAMPLES).collect()
}

/// Starts a line at each mention of the program, and at each rule of a grammar.
fn usage(synopsis: &[&str], context: &PageContext<'_>) -> String {
    let mut text = String::from("Usage:");
    for (index, word) in synopsis.iter().enumerate() {
        let is_defined = synopsis.get(index + 1) == Some(&":=");
        text.push_str(match () {
            () if is_defined => "\n",
            () if context.is_program(word) => "\n  ",
            () => " ",
        });
        text.push_str(word);
    }
    text
}
