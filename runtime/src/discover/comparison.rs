//! Compares a parser with the root's help, since the first parser that a program builds may not be its own.

use super::observations::Observations;
use super::readers::ParserModel;
use super::walk::HelpWalk;
use crate::help::stands_for_command;
use crate::model::Command;
use crate::source::Focus;

/// Fewer may be words of prose that were taken for an entry.
const MIN_COMMANDS_MISSED: usize = 2;
const MIN_OPTIONS_MISSED: usize = 3;
/// A parser with more is the program's own, whatever it does with other words.
const MAX_COMMANDS_DOUBTED: usize = 4;
/// How many of the listed commands are asked whether they have help of their own.
const COMMANDS_SAMPLED: usize = 3;

/// Whether the parser may be only a part of the program, and `--help` would not run a command.
pub(super) fn is_doubtful(model: &ParserModel, fixed_args: &[String]) -> bool {
    let root = &model.program.root;
    let swallows_help = !fixed_args.is_empty() && root.positionals.iter().any(|it| it.takes_rest);
    let answers_help = root.option("--help").is_some() && !swallows_help;
    match root.subcommands.iter().filter(|sub| !sub.hidden).count() {
        0 if answers_help => true,
        commands => commands <= MAX_COMMANDS_DOUBTED && model.leaves_words && !swallows_help,
    }
}

/// What help shows beyond the parser, if that is more than the parser itself has.
pub(super) fn what_help_adds(model: &ParserModel, walk: &HelpWalk<'_>) -> Option<String> {
    let learn = |focus: &Focus| walk.learn(Some(focus), &Observations::default(), &mut |_| {}).root;
    let (parser, page) = (&model.program.root, learn(&Focus::default()));
    let missed = commands_missed(parser, &page);
    let has_own_help = || {
        let sample = &missed[..COMMANDS_SAMPLED.min(missed.len())];
        let asked = learn(&Focus::default().and(sample));
        // One that only repeats the root's page is given the root's request.
        let is_own = |sub: &Command| {
            !sub.unexplored && (sub.help_args.is_empty() || sub.help_args.contains(&sub.name))
        };
        sample.iter().filter_map(|name| asked.subcommand(name)).any(is_own)
    };
    let awaits_command = parser.positionals.first().is_some_and(|it| stands_for_command(&it.label));
    if missed.len() >= MIN_COMMANDS_MISSED.max(parser.subcommands.len() + 1)
        && (model.leaves_words || awaits_command || has_own_help())
    {
        return Some(format!("{} commands", missed.len()));
    }
    let known = parser.offered().map(|command| command.options.len()).sum::<usize>();
    let is_missed = |flags: &[String]| flags.iter().all(|flag| parser.option(flag).is_none());
    let missed = page.options.iter().filter(|option| is_missed(&option.flags)).count();
    (model.leaves_words && missed >= MIN_OPTIONS_MISSED.max(known + 1))
        .then(|| format!("{missed} options"))
}

/// The commands on `page` that the parser knows neither as commands nor as a positional's choices.
fn commands_missed<'a>(parser: &Command, page: &'a Command) -> Vec<&'a str> {
    let choices = || parser.positionals.iter().flat_map(|positional| &positional.value.choices);
    let is_missed =
        |name: &&str| parser.subcommand(name).is_none() && choices().all(|it| it.value != *name);
    let listed = page.subcommands.iter().filter(|sub| !sub.hidden);
    listed.map(|sub| sub.name.as_str()).filter(is_missed).collect()
}
