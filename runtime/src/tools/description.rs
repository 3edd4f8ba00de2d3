//! What a command's tool says that it does, and what its schema cannot say.

use std::collections::HashSet;

use super::room::Room;
use crate::argv::{Parameter, Signature};
use crate::help::split_caption;
use crate::model::{Command, Rule};
use crate::text::{append, shorten};

const MAX_SUMMARY_BYTES: usize = 300;
const MAX_RULES_SHOWN: usize = 6;
/// For a command that is not understood, whose examples are the best guide.
const MAX_EXAMPLES_SHOWN: usize = 3;
const MAX_EXAMPLE_BYTES: usize = 200;
const BRIEF_EXAMPLE_BYTES: usize = 100;

/// What a description has to tell of, beside its command.
pub(super) struct Context<'a> {
    pub room: Room,
    /// The parameters that its schema lacks.
    pub left_out: &'a [&'a Parameter<'a>],
    /// The tool that tells of those.
    pub guide: Option<&'a str>,
    /// The tool that runs its reading uses without approval, if its own cannot.
    pub read_tool: Option<&'a str>,
    /// The command as people type it, unless it runs inside the server.
    pub spelling: Option<&'a str>,
}

pub(super) fn description(signature: &Signature<'_>, context: &Context<'_>) -> String {
    let command = signature.command();
    let declared = command.settings.description.as_ref();
    let mut text = declared.cloned().unwrap_or_else(|| prose(command, context.room.prose_bytes));
    let sentences =
        signature.rules().filter_map(|rule| rule_sentence(signature, rule, context.left_out));
    sentences.take(MAX_RULES_SHOWN).for_each(|sentence| append(&mut text, &sentence));
    if command.settings.needs_terminal {
        append(&mut text, "It waits for a person, so send the answers as its input.");
    }
    if let Some(tool) = context.read_tool {
        append(&mut text, &format!("To only read, use {tool}, which needs no approval."));
    }
    append(&mut text, &rest_sentence(signature, context));
    if declared.is_none() {
        if let Some(name) = signature
            .extra_args()
            .filter(|_| !command.is_understood() && command.positionals.is_empty())
        {
            append(&mut text, &format!("Its arguments are not known: pass them in {name}."));
        }
        text.extend(examples(signature).iter().map(|example| format!("\nExample: {example}")));
    }
    match context.spelling {
        Some(spelling) if text.is_empty() => format!("Runs `{spelling}`"),
        Some(spelling) => format!("{text}\n\nRuns `{spelling}`"),
        None => text,
    }
}

/// The summary and what follows it. Many pages say the same twice: "List items", "List the items of a shop."
fn prose(command: &Command, prose_bytes: usize) -> String {
    let mut text = shorten(&command.summary, MAX_SUMMARY_BYTES);
    let first = command.description.split_inclusive(". ").next().unwrap_or_default();
    let first = first.split("\n\n").next().unwrap_or_default();
    if is_repeated_in(&text, first) && first.len() <= prose_bytes {
        text.clear();
    }
    if prose_bytes > 0 {
        append(&mut text, &shorten(&command.description, prose_bytes));
    }
    text
}

/// Whether `sentence` holds three quarters of the longer words of `summary`, whatever their endings.
fn is_repeated_in(summary: &str, sentence: &str) -> bool {
    const STEM_CHARS: usize = 4;
    let stems = |text: &str| -> HashSet<String> {
        let words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > "an".len() && *word != "the");
        words
            .map(|word| {
                word.to_lowercase().trim_end_matches('s').chars().take(STEM_CHARS).collect()
            })
            .collect()
    };
    let wanted = stems(summary);
    !wanted.is_empty() && wanted.intersection(&stems(sentence)).count() * 4 >= wanted.len() * 3
}

fn rule_sentence(
    signature: &Signature<'_>,
    (depth, rule): (usize, &Rule),
    left_out: &[&Parameter<'_>],
) -> Option<String> {
    let (Rule::AtMostOne(keys) | Rule::AtLeastOne(keys)) = rule;
    let members = keys.iter().filter_map(|key| signature.by_key(depth, key));
    let mut names: Vec<_> =
        members.filter(|it| it.pinned().is_none()).map(|it| it.name.as_str()).collect();
    match rule {
        Rule::AtMostOne(_) => {
            names.retain(|name| left_out.iter().all(|it| it.name != *name));
            (names.len() > 1).then(|| format!("At most one of: {}.", names.join(", ")))
        }
        Rule::AtLeastOne(_) => {
            (!names.is_empty()).then(|| format!("Needs one of: {}.", names.join(", ")))
        }
    }
}

/// Says how to find the parameters that are left out.
fn rest_sentence(signature: &Signature<'_>, context: &Context<'_>) -> String {
    let own = context.left_out.iter().filter(|it| it.depth + 1 == signature.chain.len());
    let names = own.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
    let guide = context.guide.map(|guide| format!("; see {guide}")).unwrap_or_default();
    match context.room.names_bytes {
        _ if context.left_out.is_empty() => String::new(),
        room if room == 0 || names.is_empty() => {
            format!("More options are accepted by name{guide}.")
        }
        room => format!("Also accepted by name: {}{guide}.", shorten(&names, room)),
    }
}

/// One example that shows more than the command's name, or several where little else is known.
fn examples<'a>(signature: &Signature<'a>) -> Vec<&'a str> {
    let command = signature.command();
    let all = command.examples.iter().map(|it| split_caption(it).0);
    if !command.is_understood() {
        return all.filter(|it| it.len() <= MAX_EXAMPLE_BYTES).take(MAX_EXAMPLES_SHOWN).collect();
    }
    // A manual also shows the commands that lead up to this one.
    let is_telling = |example: &&str| {
        let mut words = example.split(' ').skip(1);
        let is_own = signature.chain[1..].iter().all(|it| words.any(|word| it.answers_to(word)));
        is_own && words.next().is_some() && example.len() <= BRIEF_EXAMPLE_BYTES
    };
    all.filter(is_telling).take(1).collect()
}
