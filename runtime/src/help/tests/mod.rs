//! Pages in each notation, written for these tests, and what must be read from them.

/// A page in `tests/pages`.
macro_rules! page {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/", $name, ".txt"))
    };
}

mod frameworks;
mod handwritten;
mod robustness;
mod snapshots;
mod usage;

use super::context::PageContext;
use super::page::Page;
use crate::model::{Arity, Command, Kind, Opt, Positional, Repeat};

/// Reads the page of `shop PATH`.
fn read(path: &str, text: &str) -> Page {
    let path: Vec<String> = path.split_whitespace().map(str::to_owned).collect();
    crate::frameworks::read_page(
        text,
        &PageContext { program: "shop", path: &path, aliases: &[] },
        None,
    )
}

fn value(arity: Arity, value: &crate::model::ValueType) -> String {
    let choices: Vec<&str> = value.choices.iter().map(|choice| choice.value.as_str()).collect();
    let kind = match value.kind {
        _ if !choices.is_empty() => choices.join("|"),
        Kind::String => "text".into(),
        kind => format!("{kind:?}").to_lowercase(),
    };
    match arity {
        Arity::Switch => String::new(),
        Arity::One => format!(" {kind}"),
        Arity::Optional => format!(" [{kind}]"),
        Arity::Fixed(count) => format!(" {kind}*{count}"),
        Arity::Many { min, .. } => format!(" {kind}*{min}+"),
    }
}

/// The advertised options, as `--flag/-f !--negation type repeats required =default`.
fn options(command: &Command) -> Vec<String> {
    let show = |option: &Opt| {
        let mut shown = option.flags.join("/");
        shown.extend(option.negations.iter().map(|negation| format!(" !{negation}")));
        shown += &value(option.arity, &option.value);
        shown.extend((option.repeat == Repeat::Yes).then_some(" repeats"));
        shown.extend(option.required.then_some(" required"));
        shown.extend(option.default.as_ref().map(|default| format!(" ={default}")));
        shown
    };
    command.options.iter().filter(|option| !option.hidden).map(show).collect()
}

/// The positionals, as `-- label type required`.
fn positionals(command: &Command) -> Vec<String> {
    let show = |positional: &Positional| {
        let separator = if positional.after_separator { "-- " } else { "" };
        let required = if positional.required { " required" } else { "" };
        format!(
            "{separator}{}{}{required}",
            positional.label,
            value(positional.arity, &positional.value)
        )
    };
    command.positionals.iter().map(show).collect()
}

/// The paths of the advertised commands below `command`, each with its aliases.
fn commands(command: &Command) -> Vec<String> {
    let visible = command.subcommands.iter().filter(|sub| !sub.hidden);
    let show = |sub: &Command| {
        let own = [std::slice::from_ref(&sub.name), &sub.aliases].concat().join("/");
        let below: Vec<String> =
            commands(sub).iter().map(|path| format!("{} {path}", sub.name)).collect();
        [vec![own], below].concat()
    };
    visible.flat_map(show).collect()
}
