//! Makes an option of an entry's head and description.

use serde_json::Value;

use super::brackets::{chunks, enclosed, has_any, strip_ellipsis, unquote};
use super::framework::Framework;
use super::option_head::Head;
use super::phrases::{only_informs, says_it_repeats};
use super::placement::{names_a_command, names_arguments};
use super::tags::Tags;
use super::values::{bare, default_value, value_type};
use crate::model::{Arity, Delimiter, Kind, Opt, Repeat};

/// Reads one entry in no particular library's notation, such as `-n <num>, --lines=<num>` with
/// its description. `None` if `head` is not the head of an option.
pub(crate) fn option_entry(head: &str, description: &str) -> Option<Opt> {
    let prose: Vec<String> = description.lines().map(|line| line.trim().to_owned()).collect();
    Some(build(&Head::parse(head, true)?, &prose, Framework::Unknown))
}

pub(super) fn build(head: &Head, prose: &[String], framework: Framework) -> Opt {
    let mut tags = Tags::read(prose, framework);
    let mut option =
        Opt { flags: head.flags.clone(), negations: head.negations.clone(), ..Opt::default() };
    for alias in &tags.aliases {
        let dashes = if alias.starts_with('-') { "" } else { &"--"[..alias.len().min(2)] };
        option.flags.push(format!("{dashes}{alias}"));
    }
    let placeholder = match (framework, head.values.as_slice()) {
        (Framework::Yargs, _) => read_yargs_type(&mut option, &tags),
        (Framework::Cobra, [default]) if head.attached && !head.optional => {
            read_default_as_type(&mut option, default, &mut tags)
        }
        (Framework::Cobra | Framework::GoFlag, [name]) => read_go_type(&mut option, name),
        (Framework::Click, [_, ..]) => read_click_type(&mut option, &head.values.join(" "), &tags),
        (Framework::Unknown, []) => read_type_line(&mut option, prose),
        _ => read_placeholders(&mut option, head, framework),
    };
    if head.repeats || (option.repeat == Repeat::Unknown && says_it_repeats(&tags.help)) {
        option.repeat = Repeat::Yes;
    }
    if option.arity == Arity::Switch {
        move_negations(&mut option);
        add_mentioned_negation(&mut option, &tags.help);
        let is_marked = tags.help.to_lowercase().trim_end_matches('.').ends_with(" [default]");
        let shown = tags.default.as_deref().and_then(|shown| switch_default(&option, shown));
        option.default = shown.or(is_marked.then_some(true.into()));
    } else {
        let kinds_by_place = std::mem::take(&mut option.value.kinds_by_place);
        let delimiter = option.value.delimiter;
        option.value = value_type(&placeholder, &tags, framework);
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
fn read_placeholders(option: &mut Opt, head: &Head, framework: Framework) -> String {
    let Some(first) = head.values.first() else { return String::new() };
    let written = head.values.join(" ");
    let is_bracketed = |value: &String| enclosed(strip_ellipsis(value).0, '[').is_some();
    let needed = head.values.iter().filter(|value| !is_bracketed(value) && *value != "...").count();
    let (stem, has_dots) = strip_ellipsis(written.trim_end_matches([']', '>']));
    // In `--name=...` the dots are the placeholder.
    let has_dots = has_dots && !(stem.is_empty() && head.attached && head.values.len() == 1);
    // `--tag=A,...` and `--tag <A>[,<A>...]` are one word that the program splits.
    let is_one_word = has_any(&written, &[",...", ", ...", "[,", "[:"]);
    option.arity = match framework {
        _ if head.optional => Arity::Optional,
        _ if has_dots && !is_one_word && head.attached => {
            option.repeat = Repeat::Yes;
            Arity::One
        }
        _ if has_dots && !is_one_word => Arity::Many { min: needed, max: None },
        _ if needed > 1 => Arity::Fixed(needed),
        // Brackets around a hand-written placeholder as often hold choices or a type.
        Framework::Unknown if needed == 0 && first.contains('|') => Arity::One,
        _ if needed == 0 && !head.attached => Arity::Optional,
        _ => Arity::One,
    };
    // clap's help does not show which lists take flags too, and a command line surely holds some.
    let is_command_line = names_a_command(bare(first)) || names_arguments(bare(first));
    option.runs_on = matches!(option.arity, Arity::Many { .. })
        && match framework {
            Framework::Clap => true,
            Framework::Argparse => written == "...",
            Framework::Commander => false,
            _ => is_command_line,
        };
    let is_glued_short = !head.equals && head.flags.iter().all(|flag| !flag.starts_with("--"));
    option.attached_only = head.attached
        && (head.optional
            || is_glued_short
            || matches!(&*written, "true" | "false")
            || framework == Framework::Clap);
    if framework == Framework::Urfave && written.contains("[ -") {
        (option.arity, option.repeat) = (Arity::One, Repeat::Yes);
        option.value.delimiter = Some(Delimiter::Char(','));
    }
    match option.arity {
        Arity::Fixed(_) => {
            head.values.iter().map(|value| bare(value)).collect::<Vec<_>>().join(" ")
        }
        _ if framework == Framework::Argparse => {
            chunks(enclosed(first, '[').unwrap_or(first)).first().map_or("", |label| label).into()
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

/// Reads pflag's and Go's word for the type, which may end in `[="value when bare"]`.
fn read_go_type(option: &mut Opt, written: &str) -> String {
    let (name, when_bare) = written.split_once("[=").unwrap_or((written, ""));
    option.arity = if when_bare.is_empty() { Arity::One } else { Arity::Optional };
    option.attached_only = !when_bare.is_empty();
    match name {
        // Such a phrase is as often a switch's as a value's, and `=true` is safe for both.
        _ if name.starts_with("--")
            || (name.contains(' ') && name.starts_with(char::is_lowercase)) =>
        {
            return "bool".into();
        }
        "count" => (option.arity, option.repeat) = (Arity::Switch, Repeat::Yes),
        "strings" | "stringSlice" => {
            (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::Csv));
        }
        "stringToString" => {
            (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::CsvPairs));
        }
        "list" | "map" | "ints" | "uints" | "bools" => option.repeat = Repeat::Yes,
        _ if has_any(name, &["Array", "Slice", "stringTo"]) => option.repeat = Repeat::Yes,
        "string" | "int" | "uint" | "float" | "duration" => option.repeat = Repeat::No,
        _ => {}
    }
    name.into()
}

/// Reads the cobra template that shows `--name=DEFAULT:` in place of a type.
fn read_default_as_type(option: &mut Opt, default: &str, tags: &mut Tags) -> String {
    tags.default = Some(default.into());
    option.arity = if matches!(default, "true" | "false") { Arity::Switch } else { Arity::One };
    if default.starts_with('[') {
        (option.repeat, option.value.delimiter) = (Repeat::Yes, Some(Delimiter::PerhapsCsv));
    }
    if default.parse::<i64>().is_ok() { "int" } else { "" }.into()
}

fn read_click_type(option: &mut Opt, written: &str, tags: &Tags) -> String {
    let (stem, has_dots) = strip_ellipsis(written);
    let label = bare(stem);
    let places: Vec<&str> = label.split(' ').collect();
    let is_tuple =
        !has_any(label, &["RANGE", " range", "|"]) && stem.starts_with('<') && places.len() > 1;
    option.arity = Arity::One;
    if label == "bool" {
        option.arity = Arity::Switch;
    } else if label == "INTEGER RANGE" && tags.range.is_none() {
        // rich-click's way to show a counter; a real range comes with its bounds.
        (option.arity, option.repeat) = (Arity::Switch, Repeat::Yes);
    } else if label.starts_with("list[") {
        option.repeat = Repeat::Yes;
    } else if is_tuple {
        option.arity = Arity::Fixed(places.len());
        if places.iter().all(|place| *place == places[0]) {
            return places[0].into();
        }
        let kind = |place: &&str| value_type(place, &Tags::default(), Framework::Click).kind;
        option.value.kinds_by_place = places.iter().map(kind).collect();
        return String::new();
    } else if has_dots {
        // Click does not show how many.
        option.arity = Arity::Many { min: 2, max: None };
    }
    stem.into()
}

fn read_yargs_type(option: &mut Opt, tags: &Tags) -> String {
    let has_switch_default = matches!(tags.default.as_deref(), Some("true" | "false"));
    match tags.type_name.as_deref() {
        Some("count") => option.repeat = Repeat::Yes,
        Some("array") => {
            (option.arity, option.repeat, option.greedy) = (Arity::One, Repeat::Yes, true)
        }
        Some("boolean") | None if has_switch_default || tags.type_name.is_some() => {
            let long = option.flags.iter().find_map(|flag| flag.strip_prefix("--"));
            option.negations.extend(
                long.filter(|name| !name.starts_with("no-")).map(|name| format!("--no-{name}")),
            );
        }
        _ => option.arity = Arity::One,
    }
    String::new()
}

/// Of `--cache, --no-cache`, the second turns the first off.
fn move_negations(option: &mut Opt) {
    let all = option.flags.clone();
    let negates = |flag: &String| {
        let name = flag.strip_prefix("--no-").or_else(|| flag.strip_prefix("--skip-"));
        name.is_some_and(|name| all.iter().any(|other| other.strip_prefix("--") == Some(name)))
    };
    option.negations.extend(option.flags.extract_if(.., |flag| negates(flag)));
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

/// Click shows a switch's default as the name of the flag that is in force.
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
