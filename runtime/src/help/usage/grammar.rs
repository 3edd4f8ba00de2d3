//! Parses a usage line into a tree of options, alternatives and repetitions.

use crate::help::brackets::{chunks, enclosed, leading_group, split_outside, strip_ellipsis};
use crate::help::labels::is_function_word;
use crate::help::option_head::starts_with_flag;

/// Brackets nested deeper than this are read as one word.
const MAX_DEPTH: usize = 8;

/// One element of a usage line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node<'a> {
    pub shape: Shape<'a>,
    /// The element as written, without dots that follow it.
    pub text: &'a str,
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape<'a> {
    /// A placeholder, or a literal word.
    Word,
    /// A flag, perhaps with further spellings and an attached value.
    Flag,
    /// `--`
    Separator,
    /// Dots that stand apart from what they follow.
    Dots,
    Group {
        optional: bool,
        alternatives: Vec<Vec<Node<'a>>>,
    },
}

/// The elements of `text`, in order.
pub(super) fn parse(text: &str) -> Vec<Node<'_>> {
    let mut alternatives = alternatives(text, 0);
    match alternatives.len() {
        1 => alternatives.remove(0),
        _ => vec![Node {
            shape: Shape::Group { optional: false, alternatives },
            text,
            repeats: false,
        }],
    }
}

fn alternatives(text: &str, depth: usize) -> Vec<Vec<Node<'_>>> {
    chunks(text)
        .split(|word| *word == "|")
        .map(|words| {
            words
                .iter()
                .filter(|word| !is_aside(word))
                .flat_map(|word| adjacent_groups(word))
                .map(|word| node(word, depth))
                .collect()
        })
        .collect()
}

/// A remark among the arguments: `(same as --all)`.
fn is_aside(word: &str) -> bool {
    enclosed(word, '(').is_some_and(|inside| {
        inside.starts_with(char::is_lowercase)
            && !inside.contains('|')
            && inside.split(' ').any(is_function_word)
    })
}
/// Splits `[-a][-b]`, but not `[user@]host[:port]`.
fn adjacent_groups(word: &str) -> Vec<&str> {
    let mut groups = Vec::new();
    let mut rest = word;
    while let Some((_, after)) =
        leading_group(rest).filter(|(_, after)| rest.starts_with("[-") && after.starts_with('['))
    {
        groups.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    groups.push(rest);
    groups
}

fn node(word: &str, depth: usize) -> Node<'_> {
    let (text, repeats) =
        match word.strip_suffix(['+', '*']).filter(|stem| stem.ends_with([']', '>', ')'])) {
            Some(stem) => (stem, true),
            None => strip_ellipsis(word),
        };
    // In `MODE[,MODE]...` the dots repeat a part of one word.
    let repeats = repeats
        && !(text.ends_with(']') && !text.starts_with('[') && text.rfind('[') == text.rfind("[,"));
    let group = |optional, alternatives| Shape::Group { optional, alternatives };
    let bars = split_outside(text, |char, next| {
        char == '|' && (!text.starts_with('-') || next.starts_with('-'))
    });
    let is_pair =
        matches!(bars.as_slice(), [short, long] if short.len() == 2 && long.starts_with("--"));
    let shape = if text.is_empty() {
        Shape::Dots
    } else if text == "--" {
        Shape::Separator
    } else if depth >= MAX_DEPTH {
        Shape::Word
    } else if text.starts_with("(-") && leading_group(text).is_none_or(|(_, rest)| !rest.is_empty())
    {
        // `(-o|--output=)json|yaml` is one option with its value.
        group(true, Vec::new())
    } else if bars.len() > 1 && !is_pair && (text.starts_with('-') || !bars[0].contains('=')) {
        group(false, bars.into_iter().map(|word| vec![node(word, depth + 1)]).collect())
    } else if starts_with_flag(text) {
        Shape::Flag
    } else if is_phrase(text) || is_braced_phrase(text) {
        Shape::Word
    } else if let Some(inside) = enclosed(text, '[') {
        group(true, inner_alternatives(inside, depth + 1))
    } else if let Some(inside) = required_group(text) {
        group(false, inner_alternatives(inside, depth + 1))
    } else {
        Shape::Word
    };
    Node { shape, text, repeats }
}

/// `[global options]` and `[see the list below]` are one placeholder each, but `[file list]` is two.
fn is_phrase(text: &str) -> bool {
    let Some(inside) = enclosed(text, '[') else { return false };
    let words: Vec<&str> = strip_ellipsis(inside).0.split(' ').collect();
    let is_plain = |word: &&str| {
        word.trim_end_matches([',', ';']).chars().all(char::is_alphabetic) && !word.is_empty()
    };
    let names_options =
        words.iter().skip(1).any(|word| matches!(&*word.to_lowercase(), "options" | "flags"));
    // `[Scan Type(s)]`
    let is_plural =
        words.len() > 1 && inside.ends_with("(s)") && inside.contains(char::is_lowercase);
    is_plural
        || words.iter().all(is_plain)
            && (names_options || (words.len() > 2 && !inside.contains(char::is_uppercase)))
}

/// `{file names}` is one placeholder.
fn is_braced_phrase(text: &str) -> bool {
    enclosed(text, '{').is_some_and(|inside| {
        inside.chars().all(|char| char.is_lowercase() || " -".contains(char))
            && !inside.contains(" -")
            && !inside.starts_with('-')
    })
}
/// The inside of `(a | b)` and `{a | b}`, or of `<NAME|--from <REV>>`.
fn required_group(text: &str) -> Option<&str> {
    enclosed(text, '(')
        .or_else(|| {
            enclosed(text, '{')
                .filter(|inside| inside.contains(['|', ' ']) && !inside.contains(','))
        })
        .or_else(|| {
            enclosed(text, '<').filter(|inside| inside.starts_with('-') || inside.contains("|-"))
        })
}

/// Inside brackets, a bar with no space around it may still divide whole alternatives.
fn inner_alternatives(inside: &str, depth: usize) -> Vec<Vec<Node<'_>>> {
    let parts = split_outside(inside, |char, next| char == '|' && next.starts_with('-'));
    let starts_with_pair = parts.first().is_some_and(|first| first.len() == 2)
        && parts.len() >= 2
        && parts[1].starts_with("--");
    if parts.len() > 1 && !starts_with_pair {
        parts.into_iter().flat_map(|part| alternatives(part, depth)).collect()
    } else {
        alternatives(inside, depth)
    }
}
