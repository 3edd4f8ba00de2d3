//! Makes an option of an entry's head and description.

use serde_json::Value;

use super::brackets::{enclosed, has_any, is_command_name, strip_ellipsis, unquote};
use super::dialect::Dialect;
use super::labels::{bare, names_a_command, names_a_value, names_arguments};
use super::option_head::Head;
use super::phrases::{only_informs, says_it_repeats};
use super::tags::Tags;
use super::values::{default_value, value_type};
use crate::model::{Arity, Kind, Opt, Repeat};

/// Reads one entry in no particular library's notation, such as `-n <num>, --lines=<num>` with
/// its description. `None` if `head` is not the head of an option.
pub(crate) fn option_entry(head: &str, description: &str) -> Option<Opt> {
    let prose: Vec<String> = description.lines().map(|line| line.trim().to_owned()).collect();
    Some(build(&Head::parse(head, true)?, &prose, &Dialect::HANDWRITTEN))
}

pub(super) fn build(head: &Head, prose: &[String], dialect: &Dialect) -> Opt {
    let mut tags = Tags::read(prose, dialect);
    let mut option =
        Opt { flags: head.flags.clone(), negations: head.negations.clone(), ..Opt::default() };
    for alias in &tags.aliases {
        let dashes = if alias.starts_with('-') { "" } else { &"--"[..alias.len().min(2)] };
        option.flags.push(format!("{dashes}{alias}"));
    }
    let placeholder = match dialect.read_value {
        Some(read) => read(&mut option, head, &mut tags),
        None if dialect.is_handwritten && head.values.is_empty() => {
            read_type_line(&mut option, prose)
        }
        None => read_placeholders(&mut option, head, dialect),
    };
    if head.repeats || (option.repeat == Repeat::Unknown && says_it_repeats(&tags.help)) {
        option.repeat = Repeat::Yes;
    }
    if option.arity == Arity::Switch {
        option.split_off_negations();
        add_mentioned_negation(&mut option, &tags.help);
        // `--color  Use colours [default]`
        let is_marked = tags.help.to_lowercase().trim_end_matches('.').ends_with(" [default]");
        let shown = tags.default.as_deref().and_then(|shown| switch_default(&option, shown));
        option.default = shown.or(is_marked.then_some(true.into()));
    } else {
        let kinds_by_place = std::mem::take(&mut option.value.kinds_by_place);
        let delimiter = option.value.delimiter;
        option.value = value_type(&placeholder, &tags, dialect);
        (option.value.kinds_by_place, option.value.delimiter) = (kinds_by_place, delimiter);
        option.negations.clear();
        let is_list = option.repeat == Repeat::Yes
            || matches!(option.arity, Arity::Many { .. } | Arity::Fixed(_));
        option.default = tags
            .default
            .as_deref()
            .filter(|_| !is_list)
            .and_then(|shown| default_value(shown, option.value.kind));
    }
    // The first long spelling names the parameter and is the one that is sent.
    option.flags.sort_by_key(|flag| (!flag.starts_with("--"), flag.len() <= 2));
    option.required = tags.required && option.arity != Arity::Switch;
    option.hidden = only_informs(&option, &tags.help);
    option.help = match tags
        .default
        .filter(|shown| option.default.is_none() && default_value(shown, Kind::String).is_some())
    {
        Some(shown) => format!("{} (default: {shown})", tags.help).trim_start().into(),
        None => tags.help,
    };
    option
}

/// Reads the usual notations: `FILE`, `[WHEN]`, `W H`, `FILE...`, `FILE [FILE ...]`.
pub(crate) fn read_placeholders(option: &mut Opt, head: &Head, dialect: &Dialect) -> String {
    let Some(first) = head.values.first() else { return String::new() };
    let written = head.values.join(" ");
    let is_bracketed = |value: &String| enclosed(strip_ellipsis(value).0, '[').is_some();
    let needed = head.values.iter().filter(|value| !is_bracketed(value) && *value != "...").count();
    let (stem, has_dots) = strip_ellipsis(written.trim_end_matches([']', '>']));
    // In `--name=...` the dots are the placeholder.
    let has_dots = has_dots && !(stem.is_empty() && head.attached && head.values.len() == 1);
    // `--tag=A,...` and `--tag <A>[,<A>...]` are one word that the program splits.
    let is_one_word = has_any(&written, &[",...", ", ...", "[,", "[:"]);
    option.arity = match needed {
        _ if head.optional => Arity::Optional,
        _ if has_dots && !is_one_word && head.attached => {
            option.repeat = Repeat::Yes;
            Arity::One
        }
        _ if has_dots && !is_one_word => Arity::Many { min: needed, max: None },
        // `-o output file` is one placeholder, unlike `--load name file`.
        2 if dialect.is_handwritten
            && is_command_name(first)
            && !names_a_value(first)
            && names_a_value(&head.values[1]) =>
        {
            Arity::One
        }
        2.. => Arity::Fixed(needed),
        // Brackets around a hand-written placeholder as often hold choices: `--mode [a|b]`.
        0 if dialect.is_handwritten && first.contains('|') => Arity::One,
        0 if !head.attached => Arity::Optional,
        _ => Arity::One,
    };
    // A command line, as in `--exec CMD...`, surely holds flags.
    let is_command_line = names_a_command(bare(first)) || names_arguments(bare(first));
    option.runs_on = matches!(option.arity, Arity::Many { .. }) && is_command_line;
    // `-Dname`, `--color[=WHEN]` and `--cache=false` show no form with a space.
    let is_glued_short = !head.equals && head.flags.iter().all(|flag| !flag.starts_with("--"));
    option.attached_only = head.attached
        && (head.optional
            || is_glued_short
            || option.key().ends_with(':')
            || matches!(&*written, "true" | "false"));
    match option.arity {
        Arity::Fixed(_) => {
            head.values.iter().map(|value| bare(value)).collect::<Vec<_>>().join(" ")
        }
        _ => first.clone(),
    }
}

/// Where heads show no value, a line below may: `type: string`, `one of: a, b`.
fn read_type_line(option: &mut Opt, prose: &[String]) -> String {
    let takes_value = |line: &String| match line.split_once(": ") {
        Some(("type", name)) => matches!(name, "string" | "number" | "list" | "object"),
        Some((key, _)) => matches!(key, "one of" | "one or more"),
        None => false,
    };
    if prose.iter().skip(1).any(takes_value) {
        option.arity = Arity::One;
    }
    String::new()
}

/// "Use `--no-fix` to disable" may be all that shows such a flag.
fn add_mentioned_negation(option: &mut Opt, help: &str) {
    let Some(name) = option.flags.iter().find_map(|flag| flag.strip_prefix("--")) else { return };
    let negation = format!("--no-{name}");
    let mut words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
    if option.negations.is_empty()
        && option.repeat != Repeat::Yes
        && words.any(|word| word == negation)
    {
        option.negations.push(negation);
    }
}

/// A switch's default may be the name of the flag that is in force, as in `[default: no-cache]`.
fn switch_default(option: &Opt, shown: &str) -> Option<Value> {
    let names =
        |flags: &[String]| flags.iter().any(|flag| flag.trim_start_matches('-') == unquote(shown));
    if names(&option.negations) {
        Some(false.into())
    } else if names(&option.flags) {
        Some(true.into())
    } else {
        default_value(shown, Kind::Boolean)
    }
}
