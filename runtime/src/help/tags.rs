//! Reads the notes that libraries add to a description: `[default: 3]`, `(choices: "a", "b")`.

use super::brackets::{leading_group, unquote, unwrap_lines};
use super::dialect::Dialect;
use super::phrases::listed_values;
use crate::model::Choice;

/// A description, and the facts that were taken out of it.
#[derive(Debug, Default)]
pub(crate) struct Tags {
    pub help: String,
    pub default: Option<String>,
    pub choices: Vec<Choice>,
    pub required: bool,
    pub aliases: Vec<String>,
    /// The library's word for the type, such as `boolean` or `array`.
    pub type_name: Option<String>,
    /// The bounds, such as `1<=x<=5`.
    pub range: Option<String>,
}

impl Tags {
    pub fn read(prose: &[String], dialect: &Dialect) -> Self {
        let mut tags = Self::default();
        let text = unwrap_lines(tags.take_value_list(prose));
        if tags.choices.is_empty() {
            tags.choices = listed_values(prose);
        }
        let mut rest = text.as_str();
        let mut help = String::new();
        // Each search for a closing bracket can run to the end, so their number is bounded.
        for _ in 0..64 {
            let Some(at) = rest.find(['[', '(']) else { break };
            help.push_str(&rest[..at]);
            match leading_group(&rest[at..]) {
                Some((inside, after)) => {
                    if !tags.take(inside, rest[at..].starts_with('['), dialect) {
                        help.push_str(&rest[at..rest.len() - after.len()]);
                    }
                    rest = after;
                }
                None => {
                    help.push_str(&rest[at..=at]);
                    rest = &rest[at + 1..];
                }
            }
        }
        help.push_str(rest);
        tags.help = unwrap_lines([help.as_str()]);
        tags
    }

    /// Takes a list under `Possible values:`, and returns the other lines.
    fn take_value_list<'a>(&mut self, prose: &'a [String]) -> Vec<&'a str> {
        let mut others = Vec::new();
        let mut is_in_list = false;
        for line in prose {
            match (line.strip_prefix("- "), self.choices.last_mut()) {
                _ if line == "Possible values:" => is_in_list = true,
                (Some(item), _) if is_in_list => {
                    let (value, help) = item.split_once(": ").unwrap_or((item, ""));
                    let value = value.trim_end_matches(':').into();
                    self.choices.push(Choice { value, help: help.trim().into() });
                }
                (None, Some(choice)) if is_in_list && !line.starts_with('[') => {
                    choice.help = unwrap_lines([choice.help.as_str(), line]);
                }
                _ => {
                    is_in_list = false;
                    others.push(line.as_str());
                }
            }
        }
        // A list that an author wrote under that heading may be partial, or hold sentences.
        if self.choices.iter().any(|choice| choice.value.contains([' ', '<', '`'])) {
            self.choices.clear();
            return prose.iter().map(String::as_str).collect();
        }
        others
    }

    /// Takes the facts in one pair of brackets; false if it is to stay in the description.
    fn take(&mut self, inside: &str, is_square: bool, dialect: &Dialect) -> bool {
        let parts = (dialect.split_note)(inside, is_square);
        let taken = parts.iter().filter(|part| self.take_fact(part.trim(), is_square, dialect));
        taken.count() > 0
    }

    fn take_fact(&mut self, fact: &str, is_square: bool, dialect: &Dialect) -> bool {
        match fact.split_once(": ") {
            Some(("default" | "Default", value)) if !value.is_empty() => {
                self.default = Some(value.into())
            }
            Some(("possible values", values)) => self.set_choices(values),
            _ => return (dialect.read_note)(self, fact, is_square),
        }
        true
    }

    /// Takes a list such as `a, b` or `"a", "b"` for the choices.
    pub fn set_choices(&mut self, values: &str) {
        self.choices = note_items(values).map(Choice::from).collect();
    }

    /// Takes `default 3` or `default "a b"`, as Go's libraries write it, unless it is a sentence.
    pub fn take_bare_default(&mut self, fact: &str, is_square: bool) -> bool {
        let is_literal = |value: &&str| !value.contains(' ') || value.starts_with(['"', '[']);
        let value = fact.strip_prefix("default ").filter(|value| !is_square && is_literal(value));
        self.default = value.map(str::to_owned).or(self.default.take());
        value.is_some()
    }
}

/// The items of a list in a note, without their quotes.
pub(crate) fn note_items(text: &str) -> impl Iterator<Item = &str> {
    let is_quoted = text.starts_with('"') && text.ends_with('"');
    let items = text.split(if is_quoted { "\", " } else { "," });
    items.map(|item| unquote(item.trim()).trim_matches('"')).filter(|item| !item.is_empty())
}

/// Whether it is a range such as `x>=0` or `1<=x<5`.
pub(crate) fn is_range(text: &str) -> bool {
    text.contains('x')
        && text.contains(['<', '>'])
        && text.chars().all(|char| char.is_ascii_digit() || "x<>=.-e".contains(char))
}
