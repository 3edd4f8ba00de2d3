//! Reads what a page says a command is for.

use super::brackets::{has_any, is_command_name, unwrap_lines};
use super::context::PageContext;
use super::dialect::Dialect;
use super::entries;
use super::layout::Line;
use super::sections::Section;
use super::topic::Topic;
use crate::text::CharBoundary;

const MAX_DESCRIPTION_BYTES: usize = 1_500;
const MAX_SUMMARY_BYTES: usize = 200;
/// Starts the paragraph that says which command a shortcut stands for.
pub(crate) const SHORTCUT_LABEL: &str = "Short for ";

/// The paragraphs that describe the command, up to a length that a tool's description can bear.
pub(super) fn paragraphs(
    sections: &[Section<'_>],
    context: &PageContext<'_>,
    dialect: &Dialect,
) -> Vec<String> {
    let is_list = |section: &Section<'_>| {
        matches!(section.topic, Topic::Options | Topic::Commands)
            || section
                .lines
                .iter()
                .any(|line| line.text.starts_with("--") && line.text.contains("  "))
    };
    let first_list = sections.iter().position(is_list).unwrap_or(sections.len());
    let mut paragraphs: Vec<String> = Vec::new();
    let mut room = MAX_DESCRIPTION_BYTES;
    for (index, section) in sections.iter().enumerate() {
        if section.topic != Topic::Prose || (index > first_list && section.title.is_empty()) {
            continue;
        }
        let first_entry =
            entries::read(section, &Dialect::HANDWRITTEN).first().map(|entry| entry.start);
        // Arguments may be described under no heading too: `<title>  What it is called.`
        let is_row = |line: &Line| {
            line.text.trim_start_matches('[').starts_with('<') && line.text.contains("  ")
        };
        let first_row = section
            .lines
            .iter()
            .position(is_row)
            .filter(|_| dialect.arguments_topic == Some(Topic::Prose));
        for lines in section.lines
            [..first_entry.into_iter().chain(first_row).min().unwrap_or(section.lines.len())]
            .split(|line| line.is_blank())
        {
            let mut text = unwrap_lines(lines.iter().map(|line| line.text.as_str()));
            if let Some((_, purpose)) = text.split_once(" - ").filter(|_| section.title == "name") {
                text = purpose.into();
            }
            let only_introduces = paragraphs.is_empty() && lines.len() == 1 && text.ends_with(':');
            if only_introduces || is_noise(&text, context) || paragraphs.contains(&text) {
                continue;
            }
            if text.len() > room && !paragraphs.is_empty() {
                return paragraphs;
            }
            text.truncate(text.boundary_before(room));
            room -= text.len();
            paragraphs.push(text);
        }
        if first_entry.is_some() {
            break;
        }
    }
    if !paragraphs.is_empty() {
        paragraphs.extend(shortcut_note(sections, context));
    }
    paragraphs
}

/// The note for a shortcut, whose "Aliases" start with a command of another group: `shop item add, shop add`.
fn shortcut_note(sections: &[Section<'_>], context: &PageContext<'_>) -> Option<String> {
    let list = sections.iter().find(|section| section.topic == Topic::Aliases)?;
    let names = &list.lines.iter().find(|line| !line.is_blank())?.text;
    let own = format!("{} {}", context.program, context.path.join(" "));
    let (first, others) = names.split_once(", ")?;
    let is_longer = first.split(' ').count() > own.split(' ').count();
    (is_longer && others.split(", ").any(|name| name == own))
        .then(|| format!("{SHORTCUT_LABEL}`{first}`."))
}

/// Errors, banners and boilerplate.
fn is_noise(text: &str, context: &PageContext<'_>) -> bool {
    let lower = text.to_lowercase();
    let letters = text.chars().filter(|char| char.is_alphabetic()).count();
    let mut words = text.split([' ', '/']);
    let is_version = words.next().is_some_and(|word| context.is_program(&word.to_lowercase()))
        && words.find(|word| *word != "version").is_some_and(|word| {
            word.trim_start_matches('v').starts_with(|char: char| char.is_ascii_digit())
        });
    // `Shop: the shop keeper - Version 1.2.3`
    let is_release = |word: &str| {
        let word = word.trim_matches(['(', ')', '[', ']', ',', 'v']);
        word.starts_with(|it: char| it.is_ascii_digit())
            && word.matches('.').count() == 2
            && !word.ends_with('.')
    };
    let is_banner = text.len() < 100 && text.split(' ').any(is_release);
    is_banner
        || (text.ends_with("(1)") && !text.contains(char::is_lowercase))
        // `SHOP-ADD(1) Shop Manual SHOP-ADD(1)`
        || text.split_once(' ').is_some_and(|(title, rest)| {
            title.ends_with(')') && title.contains('(') && rest.ends_with(title)
        })
        || letters * 2 <= text.chars().count()
        || is_version
        || (text.len() < 40 && text.ends_with('>'))
        || [
            "error",
            "fatal",
            "panic:",
            "traceback",
            "exception",
            "deprecationwarning",
            "unknown ",
            "license",
            "this is free software",
            "written by",
            "report bugs",
            "home: ",
            "http://",
            "https://",
            "version: ",
            "warning",
            "info:",
            "copyright",
            "mandatory arguments to long",
            "[",
            "usage of ",
            "or: ",
            "try \"",
            "try '",
            "run '",
            "where ",
        ]
        .iter()
        .any(|start| lower.starts_with(start))
        || has_any(
            &lower,
            &[
                "unknown option",
                "illegal option",
                "invalid option",
                "unrecognized option",
                "no warranty",
                "copyright (c)",
                "copyright ©",
                ": error",
                "not found",
                "no such file",
                "unrecognised option",
                "unknown flag",
                "unknown command",
            ],
        )
}

/// The summary, and the rest of the description.
pub(super) fn divide(paragraphs: &[String]) -> (String, String) {
    let Some((first, others)) = paragraphs.split_first() else { return Default::default() };
    let end = match first.find(". ") {
        Some(at) if first.len() > MAX_SUMMARY_BYTES / 2 => at + 1,
        _ => first.len(),
    };
    let (summary, rest) = first.split_at(end);
    let rest = std::iter::once(rest.trim()).chain(others.iter().map(String::as_str));
    (summary.into(), rest.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n"))
}

/// The other names under an "Aliases" heading, and in a line such as `aliases: a, b`.
pub(super) fn aliases(sections: &[Section<'_>], context: &PageContext<'_>) -> Vec<String> {
    let lists = sections.iter().flat_map(|section| {
        section.lines.iter().filter_map(|line| match section.topic {
            Topic::Aliases => Some(line.text.trim_start_matches("$ ")),
            _ => line.text.strip_prefix("aliases: ").or_else(|| line.text.strip_prefix("alias: ")),
        })
    });
    let parents = context.path.split_last().map_or(&[][..], |(_, parents)| parents);
    let sibling = |alias: &str| {
        let words: Vec<&str> = alias.split_whitespace().collect();
        let (name, before) = words.split_last()?;
        let is_sibling = before.is_empty() || before[1..].iter().eq(parents);
        (is_sibling && is_command_name(name) && context.path.last().is_some_and(|own| own != name))
            .then(|| (*name).to_owned())
    };
    lists.flat_map(|list| list.split(',')).filter_map(sibling).take(64).collect()
}
