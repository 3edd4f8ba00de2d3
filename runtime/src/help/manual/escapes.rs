//! The escapes and the argument quoting of roff.

use std::borrow::Cow;
use std::str::Chars;

/// The words that a page defines with `.ds`, such as its program's name, by their references.
#[derive(Default)]
pub(super) struct Strings(Vec<(String, String)>);

impl Strings {
    /// Other strings draw accents and quotes.
    pub fn define(&mut self, arguments: &[String]) {
        const MAX_STRINGS: usize = 32;
        let [name, word] = arguments else { return };
        let is_word =
            |text: &str| (2..40).contains(&text.len()) && text.chars().all(char::is_alphanumeric);
        if is_word(name) && is_word(word) && self.0.len() < MAX_STRINGS {
            let reference =
                if name.len() == 2 { format!("\\*({name}") } else { format!("\\*[{name}]") };
            self.0.push((reference, word.clone()));
        }
    }

    pub fn expand<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let used = self.0.iter().filter(|(reference, _)| line.contains(reference));
        used.fold(line.into(), |line, (reference, word)| line.replace(reference, word).into())
    }
}

/// `source` as it would be printed, without fonts and sizes.
pub(super) fn plain(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    let mut chars = source.chars();
    while let Some(char) = chars.next() {
        if char != '\\' {
            text.push(char);
            continue;
        }
        match chars.next() {
            None | Some('"' | '#') => break,
            Some('(') => text.push_str(glyph(&chars.by_ref().take(2).collect::<String>())),
            Some('[') => text.push_str(glyph(&until(&mut chars, ']'))),
            Some('*') => text.push_str(glyph(&name(&mut chars))),
            Some('f' | 'F' | 'm' | 'M' | 'n' | 'k') => drop(name(&mut chars)),
            Some('s') => {
                if matches!(chars.clone().next(), Some('+' | '-')) {
                    chars.next();
                }
                name(&mut chars);
            }
            Some('h' | 'v' | 'w' | 'l' | 'X' | 'N') => {
                if let Some(quote) = chars.next() {
                    until(&mut chars, quote);
                }
            }
            Some('&' | '^' | '|' | ':' | '%' | ',' | '/' | ')' | 'c' | '{' | '}' | 'u' | 'd') => {}
            Some('~' | '0' | 't') => text.push(' '),
            Some('e') => text.push('\\'),
            Some(other) => text.push(other),
        }
    }
    text
}

/// A name of one character, of two after `(`, or of any length in brackets.
fn name(chars: &mut Chars<'_>) -> String {
    match chars.next() {
        Some('(') => chars.take(2).collect(),
        Some('[') => until(chars, ']'),
        other => other.into_iter().collect(),
    }
}

fn until(chars: &mut Chars<'_>, end: char) -> String {
    chars.take_while(|&char| char != end).collect()
}

fn glyph(name: &str) -> &'static str {
    match name {
        "aq" | "Aq" | "oq" | "cq" => "'",
        "dq" | "lq" | "rq" | "Lq" | "Rq" | "L\"" | "R\"" | "C`" | "C'" => "\"",
        "hy" | "mi" | "en" => "-",
        "em" | "--" => "—",
        "la" => "<",
        "ra" => ">",
        "ti" => "~",
        "ha" => "^",
        "ga" => "`",
        "rs" => "\\",
        "ba" | "or" | "bv" => "|",
        "bu" => "•",
        _ => "",
    }
}

/// The arguments of a macro, as they would be printed.
pub(super) fn arguments(source: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut chars = source.chars().peekable();
    while let Some(&first) = chars.peek() {
        if first.is_ascii_whitespace() {
            chars.next();
            continue;
        }
        let quoted = chars.next_if_eq(&'"').is_some();
        let mut word = String::new();
        while let Some(char) = chars.next() {
            match char {
                '\\' if chars.peek() == Some(&'"') => chars.by_ref().for_each(drop),
                '\\' => word.extend([char].into_iter().chain(chars.next())),
                '"' if quoted && chars.next_if_eq(&'"').is_none() => break,
                ' ' | '\t' if !quoted => break,
                _ => word.push(char),
            }
        }
        if quoted || !word.is_empty() {
            arguments.push(plain(&word));
        }
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fonts_and_sizes_vanish_and_glyphs_appear() {
        assert_eq!(
            plain(r"\fB\-\^\-out\fP=\f[I]\s-1FILE\s0\f(CW \(lqx\[rq]\&."),
            "--out=FILE \"x\"."
        );
        assert_eq!(plain(r#"a\eb \" a comment"#), r"a\b ");
    }

    #[test]
    fn a_defined_word_is_filled_in() {
        let mut strings = Strings::default();
        strings.define(&arguments(r"Sh \fIShop\fP"));
        assert_eq!(plain(&strings.expand(r"\*(Sh's \*(Aqway\*(Aq")), "Shop's 'way'");
    }

    #[test]
    fn quotes_and_escaped_spaces_hold_an_argument_together() {
        assert_eq!(arguments(r#"\-e " A ""B""" c\ d \" no"#), ["-e", " A \"B\"", "c d"]);
    }
}
