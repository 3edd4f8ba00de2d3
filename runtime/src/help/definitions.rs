//! Reads the rules of a grammar that a page gives below its usage: `OBJECT := { link | route }`.

use super::brackets::{chunks, enclosed, is_command_name, is_upper, split_outside};
use super::layout::Line;
use super::option_head::Head;

const MAX_RULE_BYTES: usize = 4_000;

/// Each name that a page defines, with what it stands for.
#[derive(Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    /// Takes the rules out of `lines`.
    pub fn take(lines: &mut [Line]) -> Self {
        let mut rules: Vec<(String, String)> = Vec::new();
        let mut is_open = false;
        for line in lines {
            let defined = line.text.split_once(":=").and_then(|(left, right)| {
                let name = left.split_whitespace().next_back().filter(|name| is_upper(name))?;
                (left.split_whitespace().count() <= 2)
                    .then(|| (name.to_owned(), right.trim().to_owned()))
            });
            match (defined, rules.last_mut()) {
                (Some(rule), _) => rules.push(rule),
                (None, Some((_, body)))
                    if is_open
                        && line.indent > 0
                        && body.len() < MAX_RULE_BYTES
                        && (body.ends_with('|') || line.text.starts_with(['[', '|', '{'])) =>
                {
                    *body = format!("{body} {}", line.text);
                }
                _ => {
                    is_open = false;
                    continue;
                }
            }
            (is_open, *line) = (true, Line::default());
        }
        Self(rules)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn alternatives(&self, name: &str) -> Vec<&str> {
        let Some((_, body)) = self.0.iter().find(|(known, _)| known == name) else {
            return Vec::new();
        };
        let body = enclosed(body, '{').or(enclosed(body, '[')).unwrap_or(body);
        split_outside(body, |char, _| char == '|').into_iter().map(str::trim).collect()
    }

    /// The words that `name` stands for, if it stands for nothing else.
    pub fn words(&self, name: &str) -> Vec<&str> {
        Some(self.alternatives(name))
            .filter(|all| all.iter().all(|it| is_command_name(it)))
            .unwrap_or_default()
    }

    /// The flags that `OPTIONS` stands for. `-br[ief]` may be cut short at its bracket.
    pub fn flags(&self) -> Vec<Head> {
        let head = |text: &str| {
            let words = chunks(text);
            let (flag, values) = words.split_first().filter(|(flag, _)| flag.starts_with('-'))?;
            let whole = flag.replace(['[', ']'], "");
            let shortest = flag.split('[').next().filter(|it| *it != whole);
            let mut head = Head::parse(&whole, false)?;
            head.flags.extend(shortest.map(str::to_owned));
            head.values
                .extend(values.first().map(|it| it.trim_matches(['[', ']']).replace(' ', "")));
            Some(head)
        };
        self.alternatives("OPTIONS").into_iter().filter_map(head).collect()
    }
}
