//! Finds the places where help says that there is more of it.
//!
//! Only words that ask for help or for a list are ever followed, whatever a page suggests.

use super::brackets::{has_any, is_command_name};
use super::context::PageContext;
use super::dialect::PageFacts;
use super::pointer::Pointer;
use super::usage::UsageLine;
use crate::model::Arity;

const MAX_POINTERS: usize = 8;
/// The words that may make up a request for a list of commands.
const LISTING_WORDS: &[&str] = &[
    "help",
    "--help",
    "-h",
    "-a",
    "--all",
    "all",
    "list",
    "--list",
    "commands",
    "--commands",
    "list-commands",
    "--list-commands",
    "--help-commands",
];

pub(super) fn find(
    text: &str,
    page: &PageFacts<'_>,
    has_lists: bool,
    context: &PageContext<'_>,
) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    let hints = text
        .lines()
        .filter(|line| line.len() < 400 && has_any(line, &["help", "-h ", "global", "commands"]));
    for line in hints.take(200) {
        let quoted = line.split(['"', '\'', '`']).skip(1).step_by(2);
        let first_column =
            line.trim_start().split("  ").next().and_then(|cell| cell.split(" -- ").next());
        let last_word =
            line.split_once("all commands with ").map(|(_, flag)| flag.trim_end_matches('.'));
        for phrase in quoted.chain(first_column).chain(last_word) {
            let pointer = classify(phrase, &line.to_lowercase(), page, has_lists, context);
            pointers.extend(pointer.filter(|pointer| !pointers.contains(pointer)));
        }
    }
    pointers.extend(fuller_help_flag(page));
    // `--help[=TAG]`, where one tag stands for all.
    if text.contains("--help[=") && text.contains("#all") {
        pointers.push(Pointer::Fuller(vec!["--help=#all".into()]));
    }

    if !page.lists_commands {
        pointers.extend(topics(text, page, context));
    }
    pointers.truncate(MAX_POINTERS);
    pointers
}

fn classify(
    phrase: &str,
    line: &str,
    page: &PageFacts<'_>,
    has_lists: bool,
    context: &PageContext<'_>,
) -> Option<Pointer> {
    let mut words: Vec<&str> = phrase.split_whitespace().collect();
    let names_program = words.first().is_some_and(|word| context.is_program(word));
    words.drain(..usize::from(names_program));
    let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
    let is_call = (names_program || phrase.starts_with("--")) && context.path.is_empty();
    let before = line.split(&phrase.to_lowercase()).next().unwrap_or_default();
    let lists_commands = line.contains("commands") && has_any(line, &["all ", "list", "available"]);
    match words.as_slice() {
        [help @ ("--help" | "-h" | "-help"), topic] => {
            let mut topics = topic.trim_matches(['<', '>']).split('|');
            let all =
                topics.find(|topic| matches!(*topic, "all" | "--all" | "long" | "--verbose"))?;
            Some(Pointer::Fuller(owned(&[help, all])))
        }
        ["--help=all" | "--help=full" | "--help-all"] => Some(Pointer::Fuller(owned(&words))),
        ["help", path @ ..] if !path.is_empty() && path.iter().eq(context.path) => {
            (!has_lists).then_some(Pointer::HelpCommand)
        }
        ["help", topic]
            if names_program
                && !page.lists_commands
                && is_command_name(topic)
                && !line.contains("global")
                && [before, topic].iter().any(|it| has_any(it, &["flag", "option"])) =>
        {
            Some(Pointer::Topic(owned(&words)))
        }
        ["options" | "flags"] | ["help", _]
            if is_call && line.contains("global") && has_any(line, &["flags", "options"]) =>
        {
            words
                .iter()
                .all(|word| is_command_name(word) || matches!(*word, "-v" | "--verbose"))
                .then(|| Pointer::GlobalOptions(owned(&words)))
        }
        [] | ["help" | "--help" | "-h"] => None,
        ["help", "-a" | "--all"] if is_call && page.lists_commands => {
            Some(Pointer::Commands(owned(&words)))
        }
        _ if is_call && lists_commands && (page.expects_commands || has_lists) => words
            .iter()
            .all(|word| LISTING_WORDS.contains(word))
            .then(|| Pointer::Commands(owned(&words))),
        _ => None,
    }
}

/// A flag such as `--help-all` or `--long-help`.
fn fuller_help_flag(page: &PageFacts<'_>) -> Option<Pointer> {
    let switches = page.command.options.iter().filter(|option| option.arity == Arity::Switch);
    let flag = switches.flat_map(|option| &option.flags).find(|flag| {
        let rest = flag.replace("help", "").replace('-', "");
        flag.contains("help")
            && matches!(&*rest, "all" | "long" | "full" | "more" | "advanced" | "verbose")
    })?;
    Some(Pointer::Fuller(vec![flag.clone()]))
}

/// The topics of `--help={common|warnings}`, or the usual one where a page lists no option but has topics.
fn topics(text: &str, page: &PageFacts<'_>, context: &PageContext<'_>) -> Vec<Pointer> {
    let topic = |words: &[&str]| Pointer::Topic(words.iter().map(|it| (*it).to_owned()).collect());
    if let Some((_, list)) = text.split_once("  --help={").filter(|_| page.is_root) {
        let names = list.split('|').take_while(|name| is_command_name(name));
        return names.map(|name| topic(&[&format!("--help={name}")])).collect();
    }
    let has_topics = text.contains(&format!("{} help topics", context.program));
    if page.is_root && has_topics && page.command.options.iter().all(|option| option.hidden) {
        return vec![topic(&["help", "flags"]), topic(&["help", "options"])];
    }
    Vec::new()
}

/// `shop new --help` may show `shop new item`, whose help flag is then "help for item".
pub(super) fn group_behind(
    text: &str,
    forms: &[UsageLine],
    page: &PageFacts<'_>,
) -> Option<Pointer> {
    let ([form], false) = (forms, page.is_root || page.lists_commands) else { return None };
    let name = &form.slots.first().filter(|it| !it.is_open && it.required)?.label;
    text.contains(&format!(" for {name}\n")).then(|| Pointer::Group(name.clone()))
}
