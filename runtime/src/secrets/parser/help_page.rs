//! Keeps the help tool from showing the defaults that the schema withholds.

use serde_json::Value;

use super::defaults::text_of;
use crate::model::Command;
use crate::secrets::help::find_defaults;
use crate::secrets::mask::{HELP_MASK, replace_all};

/// How an author leads up to a default, without spaces and punctuation.
const LEADS: [&str; 4] = ["default", "defaultsto", "defaultis", "current"];

/// `help` without each default that the parser of `command` did not vouch for; `None` if one cannot be found.
pub(crate) fn without_withheld_defaults(help: &str, command: &Command) -> Option<String> {
    let withheld = find_defaults(help).filter(|value| !is_public(&help[value.clone()], command));
    let masked = replace_all(help, withheld, HELP_MASK);
    // A default in the author's own notation, such as `[%(default)s]`, cannot be found in the page.
    let shown = bare(&masked);
    let mut helps = command
        .options
        .iter()
        .filter(|it| !it.hidden)
        .map(|it| &it.help)
        .chain(command.positionals.iter().map(|it| &it.help));
    helps.all(|help| !help.contains(HELP_MASK) || shown.contains(&bare(help))).then_some(masked)
}

/// Whether the model holds this default, or the author's own words about it.
fn is_public(value: &str, command: &Command) -> bool {
    // A range, or "required", may follow a semicolon.
    let (whole, first) = (bare(value), bare(value.split("; ").next().unwrap_or(value)));
    let options = command.options.iter().map(|option| (&option.default, &option.help));
    let places = command.positionals.iter().map(|place| (&place.default, &place.help));
    // For a switch, help may name the flag that applies.
    let switches =
        command.options.iter().filter(|it| it.default.as_ref().is_some_and(Value::is_boolean));
    let is_said =
        |text: &str| LEADS.iter().any(|lead| bare(text).contains(&format!("{lead}{whole}")));
    ["", "none", "true", "false"].contains(&first.as_str())
        || switches.flat_map(|option| option.spellings()).any(|flag| bare(flag) == first)
        || [&command.summary, &command.description].iter().any(|text| is_said(text))
        || options.chain(places).any(|(default, help)| {
            default.as_ref().is_some_and(|default| bare(&text_of(default)) == first)
                || is_said(help)
        })
}

/// Only the letters, digits and masks, since frameworks wrap, quote and box a value each in their own way.
fn bare(text: &str) -> String {
    text.chars()
        .filter(|sign| sign.is_alphanumeric() || HELP_MASK.contains(*sign))
        .collect::<String>()
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Arity, Opt};

    #[test]
    fn only_defaults_that_the_model_holds_stay() {
        let tags = Opt { default: Some(["a", "b"].into()), ..Opt::new(["--tag"], Arity::One) };
        let jobs = Opt { help: "How many (default: all).".into(), ..Opt::new(["-j"], Arity::One) };

        let command = Command { options: vec![tags, jobs], ..Command::default() };
        for help in ["[default: a, b; required]", "(default:\n all)", "By default, x (y)."] {
            assert_eq!(without_withheld_defaults(help, &command).unwrap(), help);
        }
        for (help, shown) in [
            ("[env var: X;\n  default: hun\n  ter[2]] x", "[env var: X;\n  default: ***] x"),
            ("(default: \"hunter2\", env: X)", "(default: \"***\", env: X)"),
            ("Wait (default 42 seconds).", "Wait (default ***)."),
        ] {
            assert_eq!(without_withheld_defaults(help, &command).unwrap(), shown);
        }
    }
}
