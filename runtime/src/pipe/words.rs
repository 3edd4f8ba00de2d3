//! Splits a pipe into stages and words, as a shell would.
//!
//! What else a shell would act on is refused. A glob stays as written, as when no file matches it.

use std::iter::Peekable;
use std::str::Chars;

use crate::refusal::Refusal;

/// The words of each stage. No stage is empty.
pub(super) fn split(text: &str) -> Result<Vec<Vec<String>>, Refusal> {
    let text = text.trim_start();
    let mut chars = text.strip_prefix('|').unwrap_or(text).chars().peekable();
    let (mut stages, mut words, mut word) = (Vec::new(), Vec::new(), None::<String>);
    let no_stage = || Refusal::invalid("has a `|` with no filter beside it.").hint("Remove it.");
    while let Some(c) = chars.next() {
        match c {
            ' ' | '\t' => words.extend(word.take()),
            '\n' => {
                words.extend(word.take());
                if !words.is_empty() && !chars.clone().all(char::is_whitespace) {
                    return Err(needs_shell("a line break"));
                }
            }
            '|' => {
                words.extend(word.take());
                if words.is_empty() {
                    return Err(no_stage());
                }
                stages.push(std::mem::take(&mut words));
            }
            '\'' => single_quoted(&mut chars, word.get_or_insert_default())?,
            '"' => double_quoted(&mut chars, word.get_or_insert_default())?,
            '\\' => match chars.next() {
                Some('\n') => {}
                next => word.get_or_insert_default().push(next.unwrap_or('\\')),
            },
            '<' | '>' => {
                return Err(needs_shell(&format!("`{c}`"))
                    .hint("Nothing is redirected: stderr always comes back, unfiltered."));
            }
            ';' | '&' | '(' | ')' | '`' => return Err(needs_shell(&format!("`{c}`"))),
            '#' | '~' if word.is_none() => return Err(needs_shell(&format!("`{c}`"))),
            '$' if chars.peek().is_some_and(|&next| expands(next) || "'\"".contains(next)) => {
                return Err(needs_shell("a `$` expansion"));
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    if !words.is_empty() {
        stages.push(words);
    } else if !stages.is_empty() {
        return Err(no_stage());
    }
    Ok(stages)
}

fn single_quoted(chars: &mut Peekable<Chars<'_>>, word: &mut String) -> Result<(), Refusal> {
    loop {
        match chars.next().ok_or_else(|| unclosed('\''))? {
            '\'' => return Ok(()),
            c => word.push(c),
        }
    }
}

fn double_quoted(chars: &mut Peekable<Chars<'_>>, word: &mut String) -> Result<(), Refusal> {
    loop {
        match chars.next().ok_or_else(|| unclosed('"'))? {
            '"' => return Ok(()),
            '\\' => match chars.next_if(|next| "$`\"\\\n".contains(*next)) {
                Some('\n') => {}
                next => word.push(next.unwrap_or('\\')),
            },
            '`' => return Err(needs_shell("a backtick")),
            '$' if chars.peek().is_some_and(|&next| expands(next)) => {
                return Err(needs_shell("a `$` expansion"));
            }
            c => word.push(c),
        }
    }
}

/// Whether a `$` before `next` is more than itself, unlike that of `"end$"`.
fn expands(next: char) -> bool {
    next.is_ascii_alphanumeric() || "_{([@*#?-$!".contains(next)
}

fn needs_shell(what: &str) -> Refusal {
    Refusal::invalid(format!("has {what}, but is no shell: it only joins filters by `|`."))
        .hint("If that belongs to a pattern or an expression, put it in single quotes.")
}

fn unclosed(quote: char) -> Refusal {
    Refusal::invalid(format!("has a {quote} that is never closed.")).hint("Quote as in a shell.")
}
