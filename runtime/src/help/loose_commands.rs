//! Finds commands on a page that has no table of them.

use super::brackets::is_command_name;
use super::commands::{insert, stub};
use super::context::PageContext;
use super::labels::is_function_word;
use super::sections::Section;
use super::topic::Topic;
use crate::model::Command;

/// Fewer lines that start with the program may be sentences.
const MIN_CALLS: usize = 3;
const MAX_NAMES: usize = 500;

/// The names in a line such as `Available commands: add, list`, or else those with which several lines
/// go on after the program and the page's own command, as `shop add ITEM` does.
pub(super) fn read(sections: &[Section<'_>], context: &PageContext<'_>) -> Vec<Command> {
    let sections = sections.iter().filter(|it| !matches!(it.topic, Topic::Aside | Topic::Aliases));
    let lines = || sections.clone().flat_map(|it| it.lines).map(|line| line.text.as_str());
    let mut group = Command::default();
    let inline = lines().find_map(inline_names);
    let called = || lines().filter_map(|line| called_name(line, context)).collect();
    let least = if inline.is_some() { 0 } else { MIN_CALLS };
    for name in inline.unwrap_or_else(called).into_iter().take(MAX_NAMES) {
        insert(&mut group, stub(name));
    }
    if group.subcommands.len() < least { Vec::new() } else { group.subcommands }
}

fn is_name(word: &str) -> bool {
    is_command_name(word)
        && word.starts_with(char::is_lowercase)
        && !is_function_word(word)
        && !word.contains('.')
}

fn inline_names(line: &str) -> Option<Vec<&str>> {
    let (label, list) = line.split_once(": ")?;
    let label = label.to_lowercase();
    let names: Vec<_> = list.split([',', ' ', '|']).filter(|name| !name.is_empty()).collect();
    let is_list =
        label.trim_end_matches(" are").ends_with("commands") && label.split(' ').count() <= 3;
    (is_list && names.len() > 1 && names.iter().all(|name| is_name(name))).then_some(names)
}

fn called_name<'a>(line: &'a str, context: &PageContext<'_>) -> Option<&'a str> {
    let mut words = line.split_whitespace();
    let is_own = context.is_program(words.next()?)
        && context.path.iter().all(|name| words.next() == Some(name));
    // A manual writes `shop add(1)`.
    let name = words.next().filter(|_| is_own)?.split('(').next()?;
    (is_name(name) && !words.take(3).any(is_function_word)).then_some(name)
}
