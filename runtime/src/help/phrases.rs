//! Facts that a description states in English. Only unmistakable phrases count.

use super::brackets::{has_any, is_command_name};
use crate::model::{Arity, Choice, Opt};
use crate::text::CharBoundary;

/// These say by themselves that an option may be given again.
const REPEATS: &[&str] = &[
    "can be repeated",
    "may be repeated",
    "(repeatable",
    "repeatable)",
    "is repeatable",
    "multiple values allowed",
    "multiple allowed",
    "can specify multiple",
    "option is additive",
    "repeat this option",
    "repeat the flag",
    "repeat this flag",
    "repeat for ",
    "repeat to ",
];
/// These say so after one of [`GIVING`].
const OFTEN: &[&str] = &["multiple times", "several times", "more than once"];
const GIVING: &[&str] =
    &["use", "specif", "given", "provid", "pass", "suppl", "set", "repeat", "appear"];
/// After one of these the phrase is denied, or is about something else.
const DOUBTS: &[&str] = &["not ", "n't ", "last ", "that ", "which ", "if a", "when a"];
/// How many bytes before a phrase belong to its clause.
const REACH: usize = 32;

pub(super) fn says_it_repeats(help: &str) -> bool {
    help.to_lowercase().split(". ").any(|sentence| {
        let lead = |phrases: &[&str]| {
            let at = phrases.iter().filter_map(|phrase| sentence.find(phrase)).min()?;
            let lead = &sentence[sentence.boundary_before(at.saturating_sub(REACH))..at];
            (!has_any(lead, DOUBTS) && !has_any(&sentence[at..], &["last ", "overrid"]))
                .then_some(lead)
        };
        lead(REPEATS).is_some()
            || lead(OFTEN).is_some_and(|lead| has_any(lead, GIVING))
            || (sentence.starts_with("multiple ")
                && has_any(sentence, &["flags may be ", "flags can be "]))
    })
}

/// The `name: meaning` paragraphs after "The possible values … are:".
pub(super) fn listed_values(prose: &[String]) -> Vec<Choice> {
    let introduces =
        |line: &&String| line.starts_with("The possible values") && line.ends_with("are:");
    let choice = |line: &String| {
        let (value, help) = line.split_once(": ")?;
        let is_value = is_command_name(value) && value.starts_with(char::is_lowercase);
        is_value.then(|| Choice { value: value.into(), help: help.into() })
    };
    let choices: Vec<Choice> =
        prose.iter().skip_while(|line| !introduces(line)).filter_map(choice).collect();
    if choices.len() > 1 { choices } else { Vec::new() }
}

/// Whether it only prints help or the version.
pub(super) fn only_informs(option: &Opt, help: &str) -> bool {
    let help = help.to_lowercase();
    let is_switch = option.arity == Arity::Switch;
    match option.key().trim_start_matches('-') {
        "help" | "?" => true,
        "version" | "usage" => is_switch,
        "h" => is_switch && has_any(&help, &["help", "usage"]),
        "V" | "v" => {
            is_switch
                && help.contains("version")
                && !help.contains("verbos")
                && has_any(&help, &["print", "show", "display"])
        }
        name => is_switch && name.starts_with("help-"),
    }
}

/// Whether it reads as the description of a value, as "how to sort" does.
pub(super) fn describes_a_value(help: &str) -> bool {
    let help = help.to_lowercase();
    [
        "how to ",
        "how many ",
        "which ",
        "number of ",
        "path to ",
        "name of ",
        "comma-separated ",
        "list of ",
    ]
    .iter()
    .any(|start| help.trim_start_matches("the ").starts_with(start))
}

/// Whether some of a group's `options` do work with no command, as `--list-locales` does.
pub(crate) fn act_alone(options: &[Opt]) -> bool {
    let switches = || {
        options
            .iter()
            .filter(|it| it.arity == Arity::Switch && !it.hidden && !only_informs(it, &it.help))
    };
    let helps = || {
        switches().filter(|it| !it.key().contains("completion")).map(|it| it.help.to_lowercase())
    };
    let reports = |help: &String| {
        ["output ", "print ", "list "].iter().any(|verb| help.starts_with(verb))
            && help.contains(" information")
    };
    helps().any(|help| {
        has_any(&help, &[" and exit", " then exit"]) && !has_any(&help, &["version", "help"])
    }) || helps().filter(reports).count() > 1
}
