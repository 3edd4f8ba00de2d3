//! Repeats and the ends of lists, from how clap judges sample lines.

use crate::enrich::{
    Questions, Reaction, SAMPLE_NUMBER, answers_long_help, ask_about_options, can_be_tried, offer,
};
use crate::model::{Command, Opt, Origin, Repeat};

/// Finds out which options repeat, by giving each twice.
pub(crate) fn find_repeats(root: &mut Command, questions: &Questions<'_>) {
    let ask = |path: &[String], option: &Opt| {
        let value = option.value.choices.first().map_or(SAMPLE_NUMBER, |choice| &choice.value);
        match offer(questions, path, option, &[value, value])? {
            Reaction::Accepted => Some(Repeat::Yes),
            Reaction::Complained(complaint) => {
                complaint.contains("multiple times").then_some(Repeat::No)
            }
        }
    };
    let wanted = |command: &Command, option: &Opt| {
        can_be_tried(command, option) && option.repeat == Repeat::Unknown
    };
    let answers = ask_about_options(root, questions, "repeats", wanted, ask);
    // A program may also let the later value replace the earlier, and then does so for most options.
    let refused = answers.iter().filter(|repeat| **repeat == Repeat::No).count();
    let mostly_refuses = refused * 2 > answers.iter().count();
    answers.apply(root, &Origin::Errors, |option, repeat| {
        if *repeat == Repeat::No || mostly_refuses {
            option.repeat = *repeat;
        }
    });
}

/// Finds out which lists end at a flag, by asking for help after one.
///
/// Where the list takes `--help` too the command runs, though in the sandbox and an empty folder.
pub(crate) fn find_list_ends(root: &mut Command, questions: &Questions<'_>) {
    let ask = |path: &[String], option: &Opt| {
        let value = option.value.choices.first().map_or("true", |choice| &choice.value);
        let words = [option.key(), value, "--help"].map(str::to_owned);
        let printed = questions.probes.risk([questions.line(path), words.into()].concat())?;
        // A complaint about the sample comes either way, and tells nothing.
        let is_help = printed.succeeded
            && printed.stdout.contains(option.key())
            && printed.stdout.to_lowercase().contains("usage:");
        let is_unclear = printed.stderr.starts_with("error:")
            && !printed.stderr.contains("value '--help'")
            && !printed.stderr.contains("required arguments");
        (!is_unclear).then_some(is_help)
    };
    let wanted = |command: &Command, option: &Opt| option.runs_on && answers_long_help(command);
    let apply = |option: &mut Opt, ends_at_flag: &bool| {
        (option.runs_on, option.takes_dashed_values) = (false, !ends_at_flag);
    };
    ask_about_options(root, questions, "list end", wanted, ask).apply(root, &Origin::Errors, apply);
}
