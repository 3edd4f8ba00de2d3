//! Merges a command's usage lines and its list of arguments into positionals.

use super::brackets::{chunks, has_any, is_upper, split_at_gap, strip_ellipsis, unquote};
use super::dialect::{Dialect, DotsApart};
use super::labels::bare;
use super::options::PageOptions;
use super::placement::{self, is_list_by_label};
use super::rows::{self, Row};
use super::sections::Section;
use super::tags::Tags;
use super::topic::Topic;
use super::usage::{Slot, UsageLine};
use super::values::{default_value, value_type};
use crate::model::{Arity, Command, Kind, Positional};
use crate::text::CharBoundary;

const MAX_POSITIONALS: usize = 24;

/// The rows that may describe arguments.
pub(super) fn rows(sections: &[Section<'_>], dialect: &Dialect) -> Vec<Row> {
    let describes = |section: &&Section<'_>| {
        section.topic == Topic::Arguments || Some(section.topic) == dialect.arguments_topic
    };
    sections.iter().filter(describes).flat_map(|section| rows::read(section.lines, false)).collect()
}

/// Gives `command` the positionals of the form that has most, loosened to admit the other forms.
pub(super) fn apply(
    command: &mut Command,
    forms: &[UsageLine],
    rows: &[Row],
    options: &PageOptions,
    dialect: &Dialect,
) {
    // A later line that starts with a plain word, as in `node inspect SCRIPT`, is a mode of its own.
    let starts_plainly =
        |form: &UsageLine| form.slots.first().is_some_and(|slot| slot.required && !slot.is_open);
    let is_usual = |form: &&UsageLine| {
        !starts_plainly(form) || starts_plainly(&forms[0]) || forms[0].slots.is_empty()
    };
    let usual: Vec<&UsageLine> = forms.iter().filter(is_usual).collect();
    // Only a separator keeps two kinds of argument apart, so a line that has one comes first.

    let Some(main) = usual.iter().rev().max_by_key(|form| (form.is_divided(), form.slots.len()))
    else {
        return;
    };
    if !dialect.generates_usage && usual.iter().any(|form| form.is_obscure()) {
        return take_word_list(command, forms);
    }
    let slots = &main.slots[..main.slots.len().min(MAX_POSITIONALS)];
    command.positionals.clear();
    command.forms.clear();
    for (index, slot) in slots.iter().enumerate() {
        let mut positional = positional(slot, rows, dialect);
        let is_last = index + 1 == slots.len();
        let at_place = || forms.iter().map(|form| form.slots.get(index));
        positional.required &= at_place().all(|other| other.is_some_and(|other| other.required));
        let repeats_elsewhere =
            at_place().flatten().any(|other| other.repeats && other.label == slot.label);
        if repeats_elsewhere
            || is_last
                && (is_list_by_label(slot, rows, dialect)
                    || at_place().flatten().any(|other| other.repeats))
        {
            positional.arity = Arity::Many { min: 1, max: None };
        }
        match command.positionals.last_mut() {
            // A value of fixed length is written as its label, repeated: `POINT POINT`.
            Some(last)
                if last.label == positional.label
                    && last.value == positional.value
                    && dialect.generates_usage =>
            {
                last.arity = match (last.arity, positional.arity) {
                    (Arity::One, Arity::One) => Arity::Fixed(2),
                    (Arity::Fixed(count), Arity::One) => Arity::Fixed(count + 1),
                    _ => Arity::Many { min: 1, max: None },
                };
            }
            _ => {
                while command.positionals.iter().any(|earlier| earlier.label == positional.label) {
                    positional.label = format!("{}{}", positional.label, index + 1);
                }
                command.positionals.push(positional);
            }
        }
    }
    if main.has_remainder {
        add_remainder(command, rows);
    }
    for form in forms {
        note_replacements(command, form, options);
    }
    if !dialect.generates_usage {
        note_alternatives(command, main, options);
    }
    if command.positionals.len() > 1 && (!dialect.generates_usage || usual.len() > 1) {
        command.forms =
            usual.iter().map(|form| placement::form(form, rows, options, dialect)).collect();
        command.forms.dedup();
    }
    placement::mark_command(command, dialect);
    if dialect.is_handwritten {
        placement::follow_usage_order(command, main, forms);
        find_replacements(command);
    }
}

/// Gives `command` a list of words, and leaves their order to the usage lines in its description.
pub(super) fn take_word_list(command: &mut Command, forms: &[UsageLine]) {
    command.take_word_list();
    add_synopsis(command, forms);
}

/// A hand-written usage says more than its positionals keep, such as which of them go together.
pub(super) fn add_synopsis(command: &mut Command, forms: &[UsageLine]) {
    const LABEL: &str = "Arguments: ";
    const ROOM: usize = 400;
    let shown: Vec<&str> = forms.iter().map(|form| form.text.as_str()).collect();
    let synopsis = shown.join("\nor: ");
    let fits = synopsis.len() <= ROOM || command.positionals.iter().any(Positional::is_word_list);
    if fits && !synopsis.is_empty() && !command.description.starts_with(LABEL) {
        command.description = format!(
            "{LABEL}{}\n\n{}",
            &synopsis[..synopsis.boundary_before(ROOM)],
            command.description
        )
        .trim_end()
        .into();
    }
}
fn positional(slot: &Slot, rows: &[Row], dialect: &Dialect) -> Positional {
    let same =
        |label: &str| label.replace('-', "_").eq_ignore_ascii_case(&slot.label.replace('-', "_"));
    let row =
        rows.iter().find(|row| chunks(&row.head).first().is_some_and(|first| same(bare(first))));
    let mut prose = row.map(|row| row.prose.clone()).unwrap_or_default();
    let mut type_name =
        row.and_then(|row| row.head.split_once(' ')).map_or("", |(_, rest)| rest).to_owned();

    if let Some(first) = prose.first_mut().filter(|_| dialect.has_type_column) {
        let (cell, rest) = split_at_gap(first);
        let is_type = chunks(cell).len() == 1
            && !cell.contains(": ")
            && cell != "[required]"
            && (is_upper(cell) || cell.starts_with(['<', '[']));
        if is_type {
            type_name = cell.into();
            *first = rest.into();
        }
    }
    let tags = Tags::read(&prose, dialect);
    let mut positional = Positional::labelled(&slot.label);
    positional.value = value_type(&type_name, &tags, dialect);
    positional.value.label.clear();
    let (name, set) = slot
        .label
        .split_once(':')
        .filter(|(_, set)| set.starts_with(['{', '[']))
        .unwrap_or(("choice", &slot.written));
    if let Some(listed) = (dialect.choices_in_placeholder)(set).filter(|_| !set.contains(' ')) {
        (positional.value.kind, positional.value.choices) = (Kind::String, listed);
        positional.label = name.into();
    }

    let is_listed_with_dots =
        dialect.lists_argument_with_dots && row.is_some_and(|row| row.head.ends_with("..."));
    if slot.repeats || is_listed_with_dots || tags.type_name.as_deref() == Some("array") {
        positional.arity = Arity::Many { min: 1, max: None };
    } else {
        positional.default =
            tags.default.as_deref().and_then(|shown| default_value(shown, positional.value.kind));
    }

    let is_custom = slot.dots_apart && dialect.dots_apart == DotsApart::ByAuthor;
    positional.required = tags.required || (slot.required && dialect.generates_usage && !is_custom);
    positional.after_separator = slot.after_separator;
    positional.runs_command = slot.is_passed_on && !slot.after_separator;
    let is_telling = positional.value.choices.is_empty()
        && strip_ellipsis(bare(&slot.written)).0 != slot.label
        && bare(&slot.written).contains(['|', ' ', '['])
        && !slot.written.contains("--");
    positional.help =
        if tags.help.is_empty() && is_telling { slot.written.clone() } else { tags.help };
    positional
}

/// Usage shows bare dots for the argument that takes all remaining words, so only a row names it.
fn add_remainder(command: &mut Command, rows: &[Row]) {
    let is_known =
        |row: &&Row| command.positionals.iter().any(|known| known.label == bare(&row.head));
    let row = rows.iter().rfind(|row| {
        !row.head.starts_with(['-', '{']) && (row.head.ends_with("...") || !is_known(row))
    });
    let label = row
        .map(|row| bare(&row.head))
        .filter(|label| !label.is_empty() && !label.contains(' '))
        .unwrap_or("args");
    command.positionals.retain(|known| known.label != label);
    command.positionals.push(Positional {
        help: row.map(|row| row.prose.join(" ")).unwrap_or_default(),
        arity: Arity::Many { min: 1, max: None },
        takes_rest: true,
        ..Positional::labelled(label)
    });
}

/// Records the positionals that `form` skips for one option's sake, as `shop -f LIST FILE` skips
/// the `ITEM` of `shop ITEM FILE`.
fn note_replacements(command: &mut Command, form: &UsageLine, options: &PageOptions) {
    let needed = form.flags.iter().filter(|flag| flag.required);
    let needed: Vec<_> = needed.filter_map(|flag| options.get(flag.head.flags.first()?)).collect();
    let place =
        |slot: &Slot| command.positionals.iter().position(|known| known.label == slot.label);
    let places: Option<Vec<usize>> = form.slots.iter().map(place).collect();
    if let ([option], Some(places)) =
        (needed.as_slice(), places.filter(|places| places.is_sorted()))
    {
        for skipped in
            (0..places.last().copied().unwrap_or(0)).filter(|place| !places.contains(place))
        {
            command.positionals[skipped].replaced_by.push(option.key().into());
        }
    }
}

/// In `(-f FILE | TYPE NAME) LABEL...`, the labels can follow `-f` alone.
fn note_alternatives(command: &mut Command, form: &UsageLine, options: &PageOptions) {
    let followed = form
        .slots
        .iter()
        .rposition(|slot| slot.alternatives.is_empty() && !slot.after_separator)
        .unwrap_or(0);
    for (slot, positional) in form.slots[..followed].iter().zip(&mut command.positionals) {
        let keys = slot
            .alternatives
            .iter()
            .filter_map(|flag| options.get(flag))
            .map(|option| option.key().to_owned());
        positional.replaced_by.extend(keys);
    }
}

/// A leading script or pattern gives way to the options that supply one, as with `sed -e`.
fn find_replacements(command: &mut Command) {
    let [first, _, ..] = command.positionals.as_mut_slice() else { return };
    let label = unquote(&first.label).to_ascii_lowercase();
    let Some(noun) =
        ["script", "pattern", "program"].into_iter().find(|noun| label.starts_with(noun))
    else {
        return;
    };
    if !first.replaced_by.is_empty() || first.runs_command {
        return;
    }
    // POSIX gives these two letters that job.
    let supplies = command.options.iter().filter(|option| {
        let about = format!("{} {}", option.value.label, option.help).to_ascii_lowercase();
        option.arity == Arity::One
            && option.flags.iter().any(|flag| flag == "-e" || flag == "-f")
            && has_any(&about, &[noun])
    });
    first.replaced_by = supplies.map(|option| option.key().to_owned()).collect();
}
