//! Numbers and choices, from how a parser judges sample values.
//!
//! Many parsers check each value as they meet it, so `--depth=VALUE --help` ends in either a
//! complaint or the help, and never runs the command.

use serde::{Deserialize, Serialize};

use super::questions::{Questions, ask_about_options};
use crate::model::{Arity, Choice, Command, Kind, Opt, Origin};

/// A value that is neither a number nor, by prefix, anyone's choice.
const NONSENSE: &str = "?";

/// Placeholders that stand for free text, about which there is nothing to learn.
const TEXT_LABELS: &[&str] = &[
    "cmd",
    "command",
    "date",
    "dir",
    "directory",
    "file",
    "glob",
    "name",
    "package",
    "path",
    "pattern",
    "prog",
    "program",
    "regex",
    "regexp",
    "string",
    "template",
    "text",
    "url",
];

/// A complaint with one of these words is about a number, not a name that has a numeric form.
const NUMBER_WORDS: &[&str] = &[
    "count", "depth", "digit", "factor", "float", "integer", "length", "number", "numeric", "size",
    "width",
];

/// Eight is not octal, and within most ranges.
pub(crate) const SAMPLE_NUMBER: &str = "8";
const FRACTION: &str = "8.5";

/// If the parser accepts one of these, a numeric type would forbid a valid value.
const BEYOND_NUMBERS: &[&str] = &[
    "8K",
    "8s",
    "8,9",
    "8-9",
    "8..9",
    "8:9",
    "8x9",
    "8/9",
    "8%",
    "all",
    "auto",
    "inf",
    "max",
    "none",
    "unlimited",
];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Verdict {
    Numeric(Kind),
    /// The only words accepted; none if the parser takes more than it lists.
    Choices(Vec<String>),
}

/// How a parser takes a sample.
pub(crate) enum Reaction {
    Accepted,
    Complained(String),
}

/// Gives a type or choices to the options whose parser makes them plain.
pub(crate) fn find_types(root: &mut Command, questions: &Questions<'_>) {
    let ask = |path: &[String], option: &Opt| {
        let offer = |value: &str| offer(questions, path, option, &[value]);
        if option.value.kind == Kind::String { judge(offer) } else { widen(offer) }
    };
    ask_about_options(root, questions, "type", may_have_a_type, ask).apply(
        root,
        &Origin::Errors,
        apply,
    );
}

pub(crate) fn answers_long_help(command: &Command) -> bool {
    command.help_args.last().is_none_or(|last| last == "--help")
}

/// Whether the parser accepts `option` with each of `values`, or how it complains.
pub(crate) fn offer(
    questions: &Questions<'_>,
    path: &[String],
    option: &Opt,
    values: &[&str],
) -> Option<Reaction> {
    let samples = values.iter().map(|value| format!("{}={value}", option.key()));
    let printed =
        questions.ask(questions.line(path).into_iter().chain(samples).chain(["--help".into()]))?;
    Some(if printed.succeeded { Reaction::Accepted } else { Reaction::Complained(printed.stderr) })
}

pub(crate) fn can_be_tried(command: &Command, option: &Opt) -> bool {
    answers_long_help(command)
        && matches!(option.arity, Arity::One | Arity::Optional)
        && option.key().starts_with("--")
}

fn may_have_a_type(command: &Command, option: &Opt) -> bool {
    let label = option.value.label.to_lowercase();
    let noun = label.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let is_guess = option.value.kind == Kind::Integer && option.value.accepts_text;
    can_be_tried(command, option)
        && (option.value.kind == Kind::String || is_guess)
        && !noun.is_some_and(|noun| TEXT_LABELS.contains(&noun.trim_end_matches('s')))
}

/// Help takes `NUM` for a whole number, but the parser may accept fractions.
fn widen(offer: impl Fn(&str) -> Option<Reaction>) -> Option<Verdict> {
    (matches!(offer(FRACTION)?, Reaction::Accepted)
        && matches!(offer(NONSENSE)?, Reaction::Complained(_)))
    .then_some(Verdict::Numeric(Kind::Number))
}

/// `offer` tells whether the parser accepts a value or how it complains, or `None` if it cannot.
fn judge(offer: impl Fn(&str) -> Option<Reaction>) -> Option<Verdict> {
    let refuses = |value: &str| matches!(offer(value), Some(Reaction::Complained(_)));
    let accepts = |value: &str| matches!(offer(value), Some(Reaction::Accepted));
    let Reaction::Complained(complaint) = offer(NONSENSE)? else { return None };

    let listed = listed_choices(&complaint);
    if let (Some(first), Some(last)) = (listed.first(), listed.last()) {
        let beyond = [format!("no-{last}"), format!("{first},{last}"), SAMPLE_NUMBER.into()];
        let closed = beyond.iter().all(|value| listed.contains(value) || refuses(value));
        return Some(Verdict::Choices(if closed { listed } else { Vec::new() }));
    }

    let complaint = complaint.to_lowercase();
    let reason = complaint.split("usage").next()?;
    if !NUMBER_WORDS.iter().any(|word| reason.contains(word)) || !accepts(SAMPLE_NUMBER) {
        return None;
    }
    let kind = if refuses(FRACTION) { Kind::Integer } else { Kind::Number };
    let mut beyond =
        BEYOND_NUMBERS.iter().filter(|&&value| kind == Kind::Integer || value != "inf");
    beyond.all(|value| refuses(value)).then_some(Verdict::Numeric(kind))
}

/// The words in the list under `Valid arguments are:`, which has a line of synonyms for each meaning.
fn listed_choices(complaint: &str) -> Vec<String> {
    let list = complaint.lines().skip_while(|line| *line != "Valid arguments are:").skip(1);
    let synonyms = list.map_while(|line| line.trim_start().strip_prefix("- "));
    let words = synonyms.flat_map(|line| line.split(", "));
    words.map(|word| word.trim_matches(['\'', '`', '‘', '’']).to_owned()).collect()
}

fn apply(option: &mut Opt, verdict: &Verdict) {
    match verdict {
        Verdict::Numeric(_) if !option.value.choices.is_empty() => {}
        Verdict::Numeric(kind) => {
            option.value.kind = *kind;
            option.value.accepts_text = true;
        }
        Verdict::Choices(words) => {
            let described = std::mem::take(&mut option.value.choices);
            let choice = |word: &String| {
                let known = described.iter().find(|choice| choice.value == *word);
                known.cloned().unwrap_or_else(|| Choice::from(word))
            };
            option.value.choices = words.iter().map(choice).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(complaint: &str, accepts: impl Fn(&str) -> bool) -> Option<Verdict> {
        judge(|value| {
            Some(if accepts(value) {
                Reaction::Accepted
            } else {
                Reaction::Complained(complaint.to_owned())
            })
        })
    }

    fn whole(value: &str) -> bool {
        value.parse::<u32>().is_ok()
    }

    #[test]
    fn a_number_is_what_accepts_nothing_else() {
        let complaint = "brew: invalid number of cups";
        assert_eq!(verdict(complaint, whole), Some(Verdict::Numeric(Kind::Integer)));
        let real = |value: &str| value.parse::<f64>().is_ok();
        assert_eq!(verdict(complaint, real), Some(Verdict::Numeric(Kind::Number)));
        assert_eq!(verdict(complaint, |value| whole(value.trim_end_matches('K'))), None);
        assert_eq!(verdict(complaint, |value| whole(value) || value == "auto"), None);
        assert_eq!(verdict(complaint, |_| false), None);
        assert_eq!(verdict("brew: invalid user", whole), None);
    }

    #[test]
    fn a_guessed_integer_widens_only_if_values_are_checked() {
        let offer = |accepts: fn(&str) -> bool| {
            widen(|value| {
                Some(if accepts(value) {
                    Reaction::Accepted
                } else {
                    Reaction::Complained(String::new())
                })
            })
        };
        assert_eq!(
            offer(|value| value.parse::<f64>().is_ok()),
            Some(Verdict::Numeric(Kind::Number))
        );
        assert_eq!(offer(whole), None);
        assert_eq!(offer(|_| true), None);
    }

    #[test]
    fn listed_words_are_choices_unless_more_is_accepted() {
        let complaint =
            "brew: bad\nValid arguments are:\n  - 'hot', 'warm'\n  - 'iced'\nTry again.";
        let listed = |value: &str| ["hot", "warm", "iced"].contains(&value);
        let words = ["hot", "warm", "iced"].map(String::from).to_vec();
        assert_eq!(verdict(complaint, listed), Some(Verdict::Choices(words)));
        let open = Some(Verdict::Choices(Vec::new()));
        assert_eq!(verdict(complaint, |value| value.split(',').all(listed)), open);
        assert_eq!(verdict(complaint, |value| listed(value.trim_start_matches("no-"))), open);
    }
}
