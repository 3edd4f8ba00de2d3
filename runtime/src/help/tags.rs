//! Reads the notes that libraries add to a description: `[default: 3]`, `(choices: "a", "b")`.

use super::brackets::{leading_group, split_outside, unquote, unwrap_lines};
use super::framework::Framework;
use super::phrases::listed_values;
use crate::model::Choice;

/// A description, and the facts that were taken out of it.
#[derive(Debug, Default)]
pub(super) struct Tags {
    pub help: String,
    pub default: Option<String>,
    pub choices: Vec<Choice>,
    pub required: bool,
    pub aliases: Vec<String>,
    /// yargs's word for the type, such as `boolean` or `array`.
    pub type_name: Option<String>,
    /// Click's bounds, such as `1<=x<=5`.
    pub range: Option<String>,
}

impl Tags {
    pub fn read(prose: &[String], framework: Framework) -> Self {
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
                    if !tags.take(inside, rest[at..].starts_with('['), framework) {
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

    /// Takes clap's `Possible values:` list, and returns the other lines.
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
    fn take(&mut self, inside: &str, is_square: bool, framework: Framework) -> bool {
        let parts = match framework {
            Framework::Click if is_square => split_outside(inside, |char, _| char == ';'),
            Framework::Commander => split_outside(inside, |char, rest| {
                char == ','
                    && [" default: ", " preset: ", " env: "].iter().any(|key| rest.starts_with(key))
            }),
            _ => vec![inside],
        };
        let taken = parts.iter().filter(|part| self.take_fact(part.trim(), is_square, framework));
        taken.count() > 0
    }

    fn take_fact(&mut self, fact: &str, is_square: bool, framework: Framework) -> bool {
        use Framework::{Clap, Click, Cobra, Commander, GoFlag, Oclif, Urfave, Yargs};
        let (key, value) = fact.split_once(": ").unwrap_or((fact, ""));
        match (key, framework) {
            ("default" | "Default", _) if !value.is_empty() => self.default = Some(value.into()),
            ("possible values", _) | ("choices", Commander | Yargs | Click) => {
                self.choices = list(value).map(Choice::from).collect();
            }
            ("alias" | "aliases" | "short aliases", Clap) => {
                self.aliases.extend(list(value).map(str::to_owned));
            }
            ("required", Click | Yargs) if is_square => self.required = true,
            ("required", Oclif) => self.required = true,
            ("boolean" | "string" | "number" | "array" | "count", Yargs) if is_square => {
                self.type_name = Some(key.into());
            }
            (_, Click) if is_square && is_range(fact) => self.range = Some(fact.into()),
            (_, Cobra | GoFlag | Urfave) if !is_square && fact.starts_with("default ") => {
                let value = &fact["default ".len()..];
                let is_literal = !value.contains(' ') || value.starts_with(['"', '[']);
                self.default = is_literal.then(|| value.into()).or(self.default.take());
                return is_literal;
            }
            _ => return false,
        }
        true
    }
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    let is_quoted = text.starts_with('"') && text.ends_with('"');
    let items = text.split(if is_quoted { "\", " } else { "," });
    items.map(|item| unquote(item.trim()).trim_matches('"')).filter(|item| !item.is_empty())
}

/// Whether it is a range in Click's notation: `x>=0`, `1<=x<5`.
pub(super) fn is_range(text: &str) -> bool {
    text.contains('x')
        && text.contains(['<', '>'])
        && text.chars().all(|char| char.is_ascii_digit() || "x<>=.-e".contains(char))
}
