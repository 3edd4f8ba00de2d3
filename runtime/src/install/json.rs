//! Edits JSON, with comments, by splicing text at the places that the parser reports.

use jsonc_parser::ast::{Object, ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde_json::{Map, Value};

use super::slot::{Members, Slot, lines_of, newline, spliced};
use crate::Error;

/// What the most lenient client accepts.
const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn read(text: &str) -> Result<Map<String, Value>, Error> {
    match jsonc_parser::parse_to_serde_value(text, &WITH_COMMENTS) {
        Ok(Some(Value::Object(members))) => Ok(members),
        Ok(None) => Ok(Map::new()),
        Ok(Some(_)) => Err(Error::new("it does not hold a JSON object")),
        Err(error) => Err(Error::new(format!("it is not valid JSON: {error}"))),
    }
}

pub(super) fn put(text: &str, slot: &Slot<'_>, entry: Option<&Members>) -> Result<String, Error> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let parsed = jsonc_parser::parse_to_ast(text, &collect, &WITH_COMMENTS);
    let parsed = parsed.map_err(|error| Error::new(error.to_string()))?;
    let Some(Node::Object(root)) = &parsed.value else {
        let end = newline(text);
        let gap = if parsed.tokens.is_some_and(|comments| !comments.is_empty()) { end } else { "" };
        return match (entry, parsed.value) {
            (Some(_), None) => put(&format!("{text}{gap}{{}}{end}"), slot, entry),
            _ => Ok(text.to_owned()),
        };
    };
    let tokens = parsed.tokens.as_deref().unwrap_or_default();
    let mut editor = Editor { text, tokens, unit: "  " };
    let first_indent = root.properties.first().map(|first| editor.indent_at(first.start()));
    editor.unit = first_indent.filter(|indent| !indent.is_empty()).unwrap_or(editor.unit);

    let servers = member(root, slot.key)?.and_then(|servers| servers.value.as_object());
    let old = servers.map(|servers| member(servers, slot.name)).transpose()?.flatten();
    if let Some((old, members)) = old.and_then(|old| old.value.as_object()).zip(entry) {
        return match editor.first_change(old, &members.iter().cloned().collect()) {
            Some(changed) => put(&changed, slot, entry),
            None => Ok(text.to_owned()),
        };
    }
    let entry = entry.map(|members| editor.object(members));
    Ok(match (servers, old, entry) {
        (_, Some(old), Some(entry)) => editor.replace(old, &entry),
        (_, Some(old), None) => editor.remove(old),
        (Some(servers), None, Some(entry)) => editor.insert(servers, &named(slot.name, &entry)),
        (None, None, Some(entry)) => {
            editor.insert(root, &named(slot.key, &editor.braced(&[named(slot.name, &entry)])))
        }
        (_, None, None) => text.to_owned(),
    })
}

fn member<'a>(object: &'a Object<'a>, name: &str) -> Result<Option<&'a ObjectProp<'a>>, Error> {
    let mut found = object.properties.iter().filter(|member| member.name.as_str() == name);
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(Error::new(format!("it has `{name}` twice"))),
        (only, None) => Ok(only),
    }
}

fn named(name: &str, value: &str) -> String {
    format!("{}: {value}", Value::from(name))
}

/// New text is built with `\n` and no outer indent, and gets the file's own when it is placed.
struct Editor<'a> {
    text: &'a str,
    tokens: &'a [TokenAndRange<'a>],
    /// One level of indentation.
    unit: &'a str,
}

impl<'a> Editor<'a> {
    fn object(&self, members: &Members) -> String {
        let member = |(name, value): &(String, Value)| named(name, &self.written(value));
        self.braced(&members.iter().map(member).collect::<Vec<_>>())
    }

    fn written(&self, value: &Value) -> String {
        match value {
            Value::Object(inner) => self.object(&inner.clone().into_iter().collect::<Vec<_>>()),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            scalar => scalar.to_string(),
        }
    }

    /// The text with one member of `object` made as `wanted`, so that comments among the others
    /// stay. `None` once all are.
    fn first_change(&self, object: &Object<'_>, wanted: &Map<String, Value>) -> Option<String> {
        let change = |old: &ObjectProp<'_>| match (wanted.get(old.name.as_str()), &old.value) {
            (None, _) => Some(self.remove(old)),
            (Some(Value::Object(wanted)), Node::Object(inner)) => self.first_change(inner, wanted),
            (Some(wanted), found) => {
                let found = &self.text[found.start()..found.end()];
                let found = jsonc_parser::parse_to_serde_value::<Value>(found, &WITH_COMMENTS);
                (found.ok()? != *wanted).then(|| self.replace(old, &self.written(wanted)))
            }
        };
        object.properties.iter().find_map(change).or_else(|| {
            let (name, value) = wanted.iter().find(|(name, _)| object.get(name).is_none())?;
            Some(self.insert(object, &named(name, &self.written(value))))
        })
    }

    fn braced(&self, members: &[String]) -> String {
        let inner = format!("\n{}", members.join(",\n")).replace('\n', &format!("\n{}", self.unit));
        if members.is_empty() { "{}".to_owned() } else { format!("{{{inner}\n}}") }
    }

    fn placed(&self, new: &str, indent: &str) -> String {
        new.replace('\n', &format!("{}{indent}", newline(self.text)))
    }

    fn indent_at(&self, at: usize) -> &'a str {
        let line = &self.text[lines_of(self.text, at..at)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn replace(&self, old: &ObjectProp<'_>, value: &str) -> String {
        let value = self.placed(value, self.indent_at(old.start()));
        spliced(self.text, old.value.start()..old.end(), &value)
    }

    /// Adds `member` first, where it needs no change to a neighbour's comma.
    fn insert(&self, object: &Object<'_>, member: &str) -> String {
        let (open, outer) = (object.start() + 1, self.indent_at(object.start()));
        let first = object.properties.first();
        let comma = if first.is_some() { "," } else { "" };
        let mut indent = format!("{outer}{}", self.unit);
        // The start of the line after the brace and any comments beside it.
        let mut gap_start = open;
        for token in self.tokens_from(open) {
            if let Some(end) = self.text[gap_start..token.start()].find('\n') {
                indent = first.map_or(indent, |first| self.indent_at(first.start()).to_owned());
                let (at, member) = (gap_start + end + 1, self.placed(member, &indent));
                let line = format!("{indent}{member}{comma}{}", newline(self.text));
                return spliced(self.text, at..at, &line);
            } else if !is_comment(token) {
                break;
            }
            gap_start = token.end();
        }
        let new = match first {
            Some(_) => member.lines().map(str::trim_start).chain([comma]).collect(),
            None => self.placed(&format!("\n{member}"), &indent) + &self.placed("\n", outer),
        };
        spliced(self.text, open..open, &new)
    }

    fn remove(&self, old: &ObjectProp<'_>) -> String {
        let after = self.tokens_from(old.end()).iter().find(|token| !is_comment(token));
        let before =
            self.tokens.iter().rfind(|token| token.end() <= old.start() && !is_comment(token));
        let mut comma = after.into_iter().chain(before).find(|token| token.token == Token::Comma);
        let end = comma.take_if(|comma| comma.start() == old.end()).map_or(old.end(), Ranged::end);
        let lines = lines_of(self.text, old.start()..end);
        let beside = [&self.text[lines.start..old.start()], &self.text[end..lines.end]];
        let has_own_lines = beside.iter().all(|text| text.trim().is_empty());
        let mut cuts = vec![if has_own_lines { lines } else { old.start()..end }];
        cuts.extend(comma.map(|comma| comma.start()..comma.end()));
        cuts.sort_by_key(|cut| cut.start);
        cuts.into_iter().rfold(self.text.to_owned(), |text, cut| spliced(&text, cut, ""))
    }

    fn tokens_from(&self, at: usize) -> &'a [TokenAndRange<'a>] {
        &self.tokens[self.tokens.partition_point(|token| token.start() < at)..]
    }
}

fn is_comment(token: &TokenAndRange<'_>) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}
