//! The presentation that is the same for every framework, so that the readers need not repeat it.

use crate::model::{Arity, Command};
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
    command.fold_negations();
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
    // A name drawn in slashes and bars is no summary.
    let is_drawing = |line: &&str| !line.contains(char::is_alphabetic);
    let lines: Vec<_> = prose.lines().map(str::trim).skip_while(is_drawing).collect();
    let first_len = lines.iter().take_while(|line| !line.is_empty()).count();
    let first = one_line(&lines[..first_len].join(" "));
    command.summary = one_line(&command.summary);
    if command.summary.is_empty() {
        command.summary.clone_from(&first);
    }
    let is_repeated = first.trim_end_matches('.') == command.summary.trim_end_matches('.');
    command.description = lines[if is_repeated { first_len } else { 0 }..].join("\n").trim().into();
}
