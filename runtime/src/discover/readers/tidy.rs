//! The presentation that is the same for every framework, so that the readers need not repeat it.

use crate::model::{Arity, Command, Opt, Repeat, Rule};
use crate::text::clean;

/// Puts one command, as a reader reported it, into the form that the model's other sources give.
pub(super) fn tidy(command: &mut Command) {
    split_summary(command);
    for option in &mut command.options {
        option.help = one_line(&option.help);
        option.flags.sort_by_key(|flag| flag.chars().count() <= 2);
        option.negations.sort_by_key(|flag| flag.chars().count() <= 2);
        let only_prints = option.flags.iter().any(|flag| flag == "--help" || flag == "--version");
        option.hidden |= only_prints && option.arity == Arity::Switch;
    }
    for index in 0..command.positionals.len() {
        let (earlier, rest) = command.positionals.split_at_mut(index);
        let positional = &mut rest[0];
        positional.help = one_line(&positional.help);
        if earlier.iter().any(|other| other.label == positional.label) {
            positional.label = format!("{}{}", positional.label, index + 1);
        }
    }
    join_negations(command);
    for sub in &mut command.subcommands {
        sub.hidden |= sub.name == "help";
    }
}

fn one_line(text: &str) -> String {
    plain(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn plain(text: &str) -> String {
    if text.contains('\x1b') { clean(text.as_bytes()) } else { text.to_owned() }
}

/// The first paragraph of the description serves as the summary, and is not said twice.
fn split_summary(command: &mut Command) {
    let prose = plain(&command.description);
    let lines: Vec<_> = prose.trim().lines().map(str::trim).collect();
    let first_len = lines.iter().take_while(|line| !line.is_empty()).count();
    let first = one_line(&lines[..first_len].join(" "));
    command.summary = one_line(&command.summary);
    if command.summary.is_empty() {
        command.summary.clone_from(&first);
    }
    let is_repeated = first.trim_end_matches('.') == command.summary.trim_end_matches('.');
    command.description = lines[if is_repeated { first_len } else { 0 }..].join("\n").trim().into();
}

/// Makes one option of `--x` and `--no-x` where the parser declares two.
fn join_negations(command: &mut Command) {
    let is_plain_switch = |option: &Opt| {
        option.arity == Arity::Switch
            && option.repeat != Repeat::Yes
            && option.negations.is_empty()
            && !option.hidden
    };
    let mut index = 0;
    while let Some(negative) = command.options.get(index) {
        let name = negative.key().strip_prefix("--no-").filter(|_| is_plain_switch(negative));
        let twin = name.map(|name| format!("--{name}"));
        let positive = twin.and_then(|twin| command.options.iter().position(|o| o.key() == twin));
        let Some(positive) = positive.filter(|&at| is_plain_switch(&command.options[at])) else {
            index += 1;
            continue;
        };
        let negative = negative.clone();
        let option = &mut command.options[positive];
        if option.help.is_empty() {
            option.help = format!("When false: {}", negative.help);
        }
        option.negations.clone_from(&negative.flags);
        forget_in_rules(&mut command.rules, negative.key());
        command.options.remove(index);
    }
    command.rules.dedup();
}

/// Rules speak of options that are set, so they cannot speak of a flag that now turns one off.
fn forget_in_rules(rules: &mut Vec<Rule>, negation: &str) {
    rules.retain_mut(|rule| match rule {
        Rule::AtMostOne(members) => {
            members.retain(|member| member != negation);
            members.len() > 1
        }
        Rule::AtLeastOne(members) => members.iter().all(|member| member != negation),
    });
}
