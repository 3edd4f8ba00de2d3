//! Keeps secrets, and values that came from the user's files or environment, out of the model.
//!
//! A parser cannot tell `default=os.environ.get("X")` from a literal, so the reader reports the
//! variables that the program read, and a default that resembles one of them is withheld.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::model::{Arity, Command, Kind, ValueType};
use crate::secrets::help::find_defaults;
use crate::secrets::mask::{HELP_MASK, replace_all};
use crate::secrets::names::{is_suspect_name, names_a_secret};
use crate::secrets::text::password_in_url;

/// Stands for a parameter's default in its help.
pub(crate) const PLACEHOLDER: char = '\u{e000}';
/// A shorter value turns up inside other text by chance.
const DISTINCTIVE_LEN: usize = 6;

/// What stands between the items of a list, and the parts of a URL or a connection string.
const SEPARATORS: &[char] = &[',', ' ', ';', ':', '/', '@', '?', '&', '='];

/// Variables that describe the terminal or the interpreter. Libraries read them all the time.
const AMBIENT: &[&str] = &[
    "COLORTERM",
    "COLUMNS",
    "LANG",
    "LANGUAGE",
    "LINES",
    "NODE_ENV",
    "NODE_OPTIONS",
    "NODE_PATH",
    "NO_COLOR",
    "SHLVL",
    "TERM",
    "TERMINAL_WIDTH",
    "TERM_PROGRAM",
];

/// The values that one run of a program took from its environment.
pub(crate) struct PrivateDefaults {
    /// In lower case.
    values: Vec<String>,
    /// Those that are removed from prose as well, longest first, each with what replaces it.
    distinctive: Vec<(String, String)>,
    /// The defaults, as text, that are not known to be the program's own.
    doubtful: HashSet<String>,
}

impl PrivateDefaults {
    pub fn new(variables: &BTreeMap<String, String>, doubtful: HashSet<String>) -> Self {
        let read = || variables.iter().filter(|(name, v)| !v.is_empty() && !is_ambient(name));
        // A plain word in help is more likely the author's than the environment's.
        let stands_out = |name: &str, value: &str| {
            let is_plain = value.chars().all(char::is_alphabetic) || name == "SHELL";
            value.len() >= DISTINCTIVE_LEN && (names_a_secret(name) || !is_plain)
        };
        let mut distinctive: Vec<_> = read()
            .filter(|(name, value)| stands_out(name, value))
            .map(|(name, value)| (value.clone(), format!("${name}")))
            .collect();
        let passwords = read().filter_map(|(_, value)| password_in_url(value));
        let passwords = passwords.filter(|password| stands_out("", password));
        distinctive.extend(passwords.map(|password| (password.to_owned(), HELP_MASK.to_owned())));
        distinctive.sort_by_key(|(value, _)| value.len());
        distinctive.reverse();
        Self {
            values: read().map(|(_, value)| value.to_lowercase()).collect(),
            distinctive,
            doubtful,
        }
    }

    /// Marks the command's secrets, and removes the defaults that must not be shown.
    pub fn withhold(&self, command: &mut Command) {
        for option in &mut command.options {
            let names = if option.arity == Arity::Switch { &[][..] } else { &option.flags };
            self.parameter(names, &mut option.value, &mut option.default, &mut option.help);
        }
        for place in &mut command.positionals {
            let names = std::slice::from_ref(&place.label);
            self.parameter(names, &mut place.value, &mut place.default, &mut place.help);
        }
        self.scrub(&mut command.summary);
        self.scrub(&mut command.description);
    }

    fn parameter(
        &self,
        names: &[String],
        value: &mut ValueType,
        default: &mut Option<Value>,
        help: &mut String,
    ) {
        let is_free_text = value.kind == Kind::String && value.choices.is_empty();
        value.secret |= is_free_text && names.iter().any(|name| names_a_secret(name));
        let is_suspect = is_free_text && names.iter().any(|name| is_suspect_name(name));
        let withheld =
            default.take_if(|default| value.secret || is_suspect || self.is_private(default));
        for text in
            withheld.iter().flat_map(items).map(text_of).filter(|_| value.choices.is_empty())
        {
            // The author may have written it into the help.
            let starts_note = |at: usize| {
                help[..at].rfind("efault").is_some_and(|keyword| at - keyword < DISTINCTIVE_LEN * 3)
            };
            if text.len() >= DISTINCTIVE_LEN {
                *help = help.replace(&text, HELP_MASK);
            } else if let Some(at) =
                help.rfind(&text).filter(|at| !text.is_empty() && starts_note(*at))
            {
                help.replace_range(at..at + text.len(), HELP_MASK);
            }
        }
        if help.contains(PLACEHOLDER) {
            *help = help.replace(PLACEHOLDER, &default.as_ref().map_or(HELP_MASK.into(), text_of));
        }
        self.scrub(help);
    }

    pub fn scrub(&self, text: &mut String) {
        if !self.doubtful.is_empty() {
            let noted =
                find_defaults(text).filter(|value| self.doubtful.contains(&text[value.clone()]));
            *text = replace_all(text, noted, HELP_MASK);
        }
        for (value, variable) in &self.distinctive {
            if text.contains(value) {
                *text = text.replace(value, variable);
            }
        }
    }

    /// Whether `default` holds a password, or could be a variable's value, a part of one, or text
    /// built around one.
    fn is_private(&self, default: &Value) -> bool {
        let mut parts = self.values.iter().flat_map(|value| parts(value));
        match default {
            Value::Array(items) => items.iter().any(|item| self.is_private(item)),
            _ if self.doubtful.contains(&text_of(default)) => true,
            Value::Number(number) => parts.any(|part| part.parse().ok() == number.as_f64()),
            Value::String(text) => {
                let text = text.to_lowercase();
                let is_inside =
                    |value: &String| value.len() >= DISTINCTIVE_LEN - 2 && text.contains(value);
                password_in_url(&text).is_some()
                    || parts.any(|part| part == text)
                    || self.values.iter().any(is_inside)
            }
            _ => false,
        }
    }
}

pub(crate) fn is_ambient(variable: &str) -> bool {
    let is_pythons = variable.starts_with("PYTHON") && !variable.contains('_');
    let is_known = AMBIENT.contains(&variable)
        || is_pythons
        || variable.starts_with("LC_")
        || variable.ends_with("PAGER");
    is_known && !names_a_secret(variable)
}

pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A variable's value, and the parts that a program may take it apart into.
fn parts(value: &str) -> Vec<&str> {
    // The folders on a path are everyday words.
    let is_path = value.starts_with('/');
    let inner = value.split(SEPARATORS).filter(|part| !is_path && !part.is_empty());
    inner.chain(value.split([',', ' '])).chain([value]).filter(|part| !part.is_empty()).collect()
}

/// A default's items, or the default itself.
pub(crate) fn items(default: &Value) -> &[Value] {
    default.as_array().map_or(std::slice::from_ref(default), Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Opt;

    fn shown(flag: &str, default: Value) -> Option<Value> {
        let variables = [
            ("PORT", "8080"),
            ("HOME", "/home/u"),
            ("TAGS", "a,b"),
            ("NO_COLOR", "1"),
            ("DB", "pg://ada:Pw9@inner:5433/x"),
        ];
        let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
        let option = Opt { default: Some(default), ..Opt::new([flag], Arity::One) };
        let mut command = Command { options: vec![option], ..Command::default() };
        PrivateDefaults::new(&variables, HashSet::new()).withhold(&mut command);
        command.options.remove(0).default
    }

    #[test]
    fn defaults_made_from_variables_are_withheld() {
        for default in [json!(8080), json!("8080"), json!("/home/u/.cache"), json!(["a", "b"])] {
            assert_eq!(shown("--x", default), None);
        }
    }

    #[test]
    fn the_parts_of_a_url_are_withheld_but_not_those_of_a_path() {
        for default in [json!("ada"), json!("Pw9"), json!("inner"), json!(5433)] {
            assert_eq!(shown("--x", default), None);
        }
        assert_eq!(shown("--x", json!("home")), Some(json!("home")));
    }

    #[test]
    fn secrets_are_withheld_and_literals_are_kept() {
        assert_eq!(shown("--apiKey", json!("abc")), None);
        assert_eq!(shown("--db-pass", json!("abc")), None);
        assert_eq!(shown("--url", json!("https://u:p@host/")), None);
        assert_eq!(shown("--bypass", json!("http://host:80/@a")), Some(json!("http://host:80/@a")));
        assert_eq!(shown("--token-file", json!("abc")), Some(json!("abc")));
        assert_eq!(shown("--count", json!(1)), Some(json!(1)));
    }
}
