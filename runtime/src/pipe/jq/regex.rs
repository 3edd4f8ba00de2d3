//! jq's regular expressions, which are Perl's over Unicode text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use fancy_regex::{Captures, Regex, RegexBuilder};

use super::value::Value;
use crate::Error;
use crate::text::quoted;

const MAX_KEPT: usize = 64;

pub(super) struct Search<'a> {
    pub text: &'a str,
    pub pattern: &'a str,
    pub flags: &'a str,
}

/// Reads `pattern` without building it, which could take long.
pub(super) fn check(pattern: &str) -> Result<(), Error> {
    fancy_regex::Expr::parse_tree(&translate(pattern, false)?)
        .map(drop)
        .map_err(|why| bad(pattern, why))
}

pub(super) fn test(search: &Search<'_>) -> Result<Value, Error> {
    search.regex()?.is_match(search.text).map(Value::from).map_err(|why| bad(search.pattern, why))
}

/// What `match` gives. Its offsets count characters.
pub(super) fn matches(search: &Search<'_>) -> Result<Value, Error> {
    let (regex, text) = (search.regex()?, search.text);
    let (mut byte, mut offset) = (0, 0);
    let mut offset_of = |at: usize| {
        let count = |part: &str| part.chars().count();
        offset = if at < byte {
            offset - count(&text[at..byte])
        } else {
            offset + count(&text[byte..at])
        };
        byte = at;
        offset
    };
    let describe = |groups: Captures<'_, str>| {
        let mut groups = groups.iter().zip(regex.capture_names()).map(|(group, name)| {
            let name = ("name", name.map(Value::from).unwrap_or_default());
            let Some(group) = group else {
                return Value::object([
                    ("offset", (-1.0).into()),
                    ("string", Value::Null),
                    ("length", 0.0.into()),
                    name,
                ]);
            };
            let (offset, string) =
                (("offset", offset_of(group.start()).into()), ("string", group.as_str().into()));
            Value::object([offset, ("length", group.as_str().chars().count().into()), string, name])
        });
        let mut whole = groups.next().unwrap_or_default();
        if let Value::Object(members) = &mut whole {
            let members = Rc::make_mut(members);
            members.pop();
            members.insert(Rc::new("captures".into()), groups.collect());
        }
        whole
    };
    Ok(search.all(&regex)?.into_iter().map(describe).collect())
}

/// The text before, between and after the matches.
pub(super) fn gaps(search: &Search<'_>) -> Result<Value, Error> {
    let (mut gaps, mut from) = (Vec::new(), 0);
    for found in search.all(&*search.regex()?)?.iter().filter_map(|groups| groups.get(0)) {
        gaps.push(&search.text[from..found.start().max(from)]);
        from = found.end();
    }
    Ok(gaps.into_iter().chain([&search.text[from..]]).map(Value::from).collect())
}

impl<'a> Search<'a> {
    fn all(&self, regex: &Regex) -> Result<Vec<Captures<'a, str>>, Error> {
        let (mut all, mut from) = (Vec::new(), 0);
        while from <= self.text.len()
            && let Some(groups) =
                regex.captures_from_pos(self.text, from).map_err(|why| bad(self.pattern, why))?
        {
            let found = groups.get(0).map_or(0..0, |found| found.range());
            all.push(groups);
            if !self.flags.contains('g') {
                break;
            }
            let next = self.text[found.end..].chars().next().map_or(1, char::len_utf8);
            from = found.end + if found.is_empty() { next } else { 0 };
        }
        Ok(all)
    }

    fn regex(&self) -> Result<Rc<Regex>, Error> {
        thread_local! {
            static KEPT: RefCell<HashMap<(String, String, bool), Rc<Regex>>> = RefCell::default();
        }
        let key = (self.pattern.to_owned(), self.flags.to_owned(), self.text.ends_with('\n'));
        KEPT.with_borrow_mut(|kept| {
            if let Some(regex) = kept.get(&key) {
                return Ok(regex.clone());
            }
            if kept.len() == MAX_KEPT {
                kept.clear();
            }
            let regex = Rc::new(self.build(key.2)?);
            kept.insert(key, regex.clone());
            Ok(regex)
        })
    }

    fn build(&self, has_last_line_end: bool) -> Result<Regex, Error> {
        if let Some(flag) = self.flags.chars().find(|flag| !"gixnps".contains(*flag)) {
            return Err(Error::new(format!(
                "the regex flag {flag} is not supported; these are: g i x n p s"
            )));
        }
        RegexBuilder::new(&translate(self.pattern, has_last_line_end)?)
            .case_insensitive(self.flags.contains('i'))
            .ignore_whitespace(self.flags.contains('x'))
            .dot_matches_new_line(self.flags.contains('p'))
            .find_not_empty(self.flags.contains('n'))
            .build()
            .map_err(|why| bad(self.pattern, why))
    }
}

/// Respells what the engine would read otherwise than jq does.
fn translate(pattern: &str, has_last_line_end: bool) -> Result<String, Error> {
    let (mut out, mut rest, mut class_start) = (String::new(), pattern.chars(), None);
    while let Some(c) = rest.next() {
        match (c, class_start) {
            ('\\', _) => match rest.next() {
                Some(plain @ ('<' | '>' | '`' | '\'')) => out.push(plain),
                Some(letter @ ('h' | 'H' | 'v' | 'u' | 'U')) => {
                    return Err(bad(pattern, format!(r"\{letter} is not supported")));
                }
                next => out.extend([c].into_iter().chain(next)),
            },
            ('[', None) => {
                out.push(c);
                class_start = Some(out.len());
            }
            ('[', Some(_)) => {
                match rest.as_str().strip_prefix(':').and_then(|it| it.split_once(":]")) {
                    Some((name, after)) => {
                        out += named_class(name)
                            .ok_or_else(|| bad(pattern, format!("[:{name}:] is not supported")))?;
                        rest = after.chars();
                    }
                    None => out += r"\[",
                }
            }
            (']', Some(start)) if !matches!(&out[start..], "" | "^") => {
                out.push(c);
                class_start = None;
            }
            (']' | '&' | '~', Some(_)) => out.extend(['\\', c]),
            // It also matches before a last line end. Looking ahead is slow, so only if there is one.
            ('$', None) if has_last_line_end => out += r"(?:$|(?=\n\z))",
            _ => out.push(c),
        }
    }
    Ok(out)
}

fn named_class(name: &str) -> Option<&'static str> {
    Some(match name {
        "alpha" => r"\p{Alphabetic}",
        "alnum" => r"\p{Alphabetic}\d",
        "digit" => r"\d",
        "lower" => r"\p{Lowercase}",
        "upper" => r"\p{Uppercase}",
        "space" => r"\s",
        "blank" => r"\t\p{Zs}",
        "cntrl" => r"\p{Cc}",
        "word" => r"\w",
        "xdigit" => "0-9A-Fa-f",
        _ => return None,
    })
}

fn bad(pattern: &str, why: impl std::fmt::Display) -> Error {
    Error::new(format!("a bad regex, {}: {why}", quoted(pattern)))
}
