//! Finds the usage lines of a page, and takes the command's own name off each.

use std::ops::Range;

use crate::help::brackets::{chunks, column_of, enclosed, is_command_name, is_upper};
use crate::help::context::PageContext;
use crate::help::dialect::Dialect;
use crate::help::layout::Line;

const MAX_FORMS: usize = 200;
const MAX_FORM_BYTES: usize = 32_000;
const MAX_DESCRIPTION_LINES: usize = 12;

/// The usage lines of a page, each unwrapped.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub forms: Vec<String>,
    /// The lines that they occupy, with their heading.
    pub lines: Range<usize>,
    /// How far the heading is indented.
    pub margin: usize,
}

impl Block {
    pub fn find(lines: &[Line], context: &PageContext<'_>, dialect: &Dialect) -> Option<Self> {
        let labelled =
            (0..lines.len()).filter_map(|index| Some((index, after_label(&lines[index].text)?)));
        let blocks = labelled.take(16).filter_map(|(index, rest)| Self::read(lines, index, rest));
        let found = if dialect.usage_follows_prose {
            blocks.filter(|block| block.margin == 0).last()
        } else {
            // `usage: how to call it` may be a row in a list of topics.
            let blocks: Vec<_> = blocks.collect();
            let names_program =
                |block: &Self| block.forms[0].split(' ').any(|word| context.is_program(word));
            let is_row = blocks
                .first()
                .is_some_and(|first| first.margin > 0 && !first.forms[0].contains(['[', '<']));
            let first = blocks.iter().position(names_program).filter(|_| is_row).unwrap_or(0);
            blocks.into_iter().nth(first)
        };
        found.or_else(|| {
            let mut first_lines =
                lines.iter().enumerate().filter(|(_, line)| !line.is_blank()).take(4);
            let (index, line) = first_lines.find(|(_, line)| {
                line.indent == 0 && is_bare_usage(&line.text, context, dialect)
            })?;
            Self::read(lines, index, &line.text)
        })
    }

    /// Reads from the line at `start`, of which `rest` follows the label.
    fn read(lines: &[Line], start: usize, rest: &str) -> Option<Self> {
        let margin = lines[start].indent;
        let mut block = Self { forms: Vec::new(), lines: start..start + 1, margin };
        let mut column = margin + column_of(&lines[start].text, rest);
        if !rest.is_empty() {
            block.forms.push(without_comment(rest).into());
        }
        for (index, line) in
            lines.iter().enumerate().skip(start + 1).filter(|(_, line)| !line.is_blank())
        {
            let text = line.text.strip_prefix("$ ").unwrap_or(&line.text);
            let is_adjacent = index == block.lines.end;
            let program =
                block.forms.first().and_then(|form| form.split(' ').next()).map(str::to_owned);
            let alternative =
                ["or:", "or ", "Or:", "OR "].iter().find_map(|or| text.strip_prefix(or));
            let alternative = alternative.or_else(|| after_label(text)).map(str::trim_start);
            let starts_form = |text: &str| {
                program.as_deref().is_some_and(|program| text.split(' ').next() == Some(program))
            };
            if block.forms.is_empty() {
                column = line.indent;
                block.forms.push(without_comment(text).into());
            } else if let Some(form) = alternative.filter(|form| starts_form(form)) {
                block.forms.push(without_comment(form).into());
            } else if starts_form(text)
                && line.indent.abs_diff(column) <= 1
                && !is_sentence(text)
                && (is_adjacent || line.indent > margin)
            {
                block.forms.push(without_comment(text).into());
            } else if let Some(form) = block.forms.last_mut().filter(|form| {
                is_adjacent
                    && line.indent <= margin
                    && form.matches('[').count() > form.matches(']').count()
            }) {
                // It was broken inside brackets, and goes on at the margin.
                form.extend((!form.ends_with(['=', '['])).then_some(' '));
                form.push_str(text);
            } else if is_adjacent
                && line.indent > column + 1
                && is_description(text)
                && lines[index..]
                    .iter()
                    .take(MAX_DESCRIPTION_LINES)
                    .any(|it| it.indent == column && starts_form(&it.text))
            {
                // It describes the form above it, and another follows.
            } else if is_adjacent && line.indent > margin && is_remark(text) {
            } else if let Some(form) =
                block.forms.last_mut().filter(|_| is_adjacent && continues(line, column, margin))
            {
                // A long list of choices may be broken in the middle of a word: `{red|gre` and `en}`.
                let last_word = form.rsplit(' ').next().unwrap_or_default();
                if !last_word.contains('|')
                    || last_word.ends_with([']', '}', ')', '>', '.'])
                    || last_word == "|"
                {
                    form.push(' ');
                }
                form.push_str(text);
            } else {
                break;
            }
            block.lines.end = index + 1;
            if block.forms.len() > MAX_FORMS
                || block.forms.last().is_some_and(|form| form.len() > MAX_FORM_BYTES)
            {
                break;
            }
        }
        block.forms.iter_mut().for_each(bracket_question_marks);
        block.forms.retain(|form| !is_sentence(form) && !form.starts_with('-'));
        (!block.forms.is_empty()).then_some(block)
    }
}

/// Tcl's `?FILE...?` is `[FILE...]`.
fn bracket_question_marks(form: &mut String) {
    if !form.contains(" ?") || form.contains('[') {
        return;
    }
    let word = |word: &str| {
        let (opened, rest) = word.split_at(word.len() - word.trim_start_matches('?').len());
        let stem = rest.trim_end_matches('?');
        format!("{}{stem}{}", "[".repeat(opened.len()), "]".repeat(rest.len() - stem.len()))
    };
    *form = form.split(' ').map(word).collect::<Vec<_>>().join(" ");
}
/// What follows `Usage:` or a label like it.
fn after_label(text: &str) -> Option<&str> {
    // `Shop 1.2, by its authors. Usage:`
    if text.strip_suffix(" Usage:").is_some_and(|before| before.trim_end().ends_with('.')) {
        return Some("");
    }
    let (label, rest) = text.split_once(':').unwrap_or((text, ""));
    let is_label = ["usage", "synopsis", "syntax"]
        .iter()
        .any(|known| label.trim_end().eq_ignore_ascii_case(known));
    is_label.then(|| rest.trim_start().trim_start_matches("$ "))
}

/// Whether a line with no label shows how to call the command, as `shop add <title>` does.
fn is_bare_usage(text: &str, context: &PageContext<'_>, dialect: &Dialect) -> bool {
    let words = chunks(text);
    let has_notation = words.iter().skip(1).any(|word| word.starts_with(['[', '<']));
    let ends_with_path =
        context.path.last().is_some_and(|name| words.last() == Some(&name.as_str()));
    let names_program = words.first().is_some_and(|word| context.is_program(word));
    // `shop - run a shop [1.2]` and `shop 1.2 <https://shop.example>` are banners.
    let is_banner = words
        .get(1)
        .is_some_and(|word| *word == "-" || word.contains(|char: char| char.is_ascii_digit()));
    (names_program || dialect.usage_is_unlabelled) && (has_notation || ends_with_path) && !is_banner
}

/// Cuts a description that stands beside a form: `shop add NAME   add an item`.
fn without_comment(form: &str) -> &str {
    let comment = form.match_indices("  ").take(64).find(|(at, _)| {
        let rest = form[at + 2..].split_whitespace().next().unwrap_or_default();
        rest.starts_with('#') || (rest.starts_with(char::is_alphabetic) && !is_upper(rest))
    });
    comment.map_or(form, |(at, _)| form[..at].trim_end())
}

fn is_sentence(text: &str) -> bool {
    let words = chunks(text);
    let is_plain =
        |word: &&str| word.chars().all(|char| char.is_lowercase() || ",.'".contains(char));
    let has_notation = text.contains(['[', '<'])
        || words.iter().filter(|word| word.len() > 1 && is_upper(word)).count() * 2 >= words.len();
    words.first().is_some_and(|word| word.ends_with(':'))
        || (!has_notation
            && words.iter().any(|word| matches!(*word, "is" | "the" | "a" | "an" | "to")))
        || (!has_notation && words.iter().filter(|word| is_plain(word)).count() > 8)
}

fn is_description(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && (is_sentence(text)
            || text.ends_with('.') && !text.ends_with("..")
            || text.starts_with(char::is_uppercase)
                && !is_upper(text)
                && !text.contains(['[', '<']))
}
/// A remark on a line of its own, such as `(to run a file)`.
fn is_remark(text: &str) -> bool {
    enclosed(text, '(').is_some_and(|inside| {
        inside.contains(' ') && !inside.contains(['|', '<', '[']) && !inside.starts_with('-')
    })
}

fn continues(line: &Line, column: usize, margin: usize) -> bool {
    let is_row = line.text.contains("  ");
    let is_notation = line.text.starts_with(['[', '{', '(', '<', '|', '.']);
    !is_row
        && if is_notation {
            line.indent > margin || line.indent >= column
        } else {
            line.indent > column && !is_sentence(&line.text) && !line.text.ends_with(['.', ':'])
                || (line.indent > column && line.text.ends_with("..."))
        }
}

/// What `form` shows after the command's name; `None` if it is another command's.
pub(crate) fn arguments<'a>(form: &'a str, context: &PageContext<'_>) -> Option<&'a str> {
    let words = chunks(form);
    let after = |index: usize| {
        let end = words[index].as_ptr().addr() - form.as_ptr().addr() + words[index].len();
        form[end..].trim()
    };
    let Some(name) = context.path.last() else {
        let mut leading =
            words.iter().take(4).take_while(|word| !word.starts_with(['[', '<', '{', '(']));
        let is_module = words.get(1) == Some(&"-m") && words.len() > 2;
        let named = leading.position(|word| context.is_program(word));
        return match (is_module, named) {
            _ if words.first().is_none_or(|word| word.starts_with(['[', '<'])) => Some(form),
            (true, _) => Some(after(2)),
            (false, index) => Some(after(index.unwrap_or(0))),
        };
    };
    // `ip neigh`, in the help of `ip neighbour`.
    let is_abbreviation = |word: &str| {
        context.path.len() == 1
            && words.get(1) == Some(&word)
            && word.len() > 3
            && name.starts_with(word)
    };
    let names_it = |word: &&str| {
        let word = enclosed(word, '(').or_else(|| enclosed(word, '{')).unwrap_or(word);
        word.split(['|', ',']).any(|word| {
            word == name
                || context.aliases.iter().any(|alias| alias == word)
                || is_abbreviation(word)
        }) || word
            .strip_suffix(name.as_str())
            .is_some_and(|stem| stem.strip_suffix('-').is_some_and(|stem| context.is_program(stem)))
    };
    // A command may share its name with the program or with its parent.
    let namesakes = context.path.iter().filter(|word| *word == name).count()
        + usize::from(context.is_program(name));
    let matches =
        words.iter().enumerate().take(24).filter(|(_, word)| names_it(word)).take(namesakes);
    matches.last().map(|(index, _)| after(index))
}

/// What `form` shows after its leading plain words, for a page that calls its command by another name.
pub(crate) fn after_any_name(form: &str, depth: usize) -> &str {
    let mut rest = form;
    for word in form
        .split(' ')
        .take(depth + 1)
        .take_while(|word| is_command_name(word) || word.contains('/'))
    {
        rest = rest[word.len()..].strip_prefix(' ').unwrap_or("");
    }
    rest.trim()
}
