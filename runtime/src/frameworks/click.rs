//! Click, with Typer and rich-click, which may draw its pages in boxes.

use super::framework::{Framework, Marks};
use crate::help::{
    Dialect, DotsApart, Head, PageFacts, Pointer, Tags, bare, closed_choices, enclosed, has_any,
    is_range, is_upper, named_kind, split_outside, strip_ellipsis, type_name,
};
use crate::model::{Arity, Choice, Hazard, Kind, Opt, Repeat, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "click",
    marks: Marks::Words(|page| {
        page.contains("Show this message and exit") && page.contains("[OPTIONS]")
    }),
    syntax: || Syntax {
        optional_takes_next: true,
        hazards: vec![Hazard::DashedOptionalValue, Hazard::ExpandsOnWindows],
        ..Syntax::standard()
    },
    dialect: Dialect {
        // Typer's.
        width_variable: Some("TERMINAL_WIDTH"),
        pointers,
        value_count,
        generates_usage: true,
        // An argument may be called `option`.
        stands_for_options: |label| matches!(label, "OPTIONS" | "FLAGS" | "options" | "flags"),
        dots_apart: DotsApart::ByAuthor,
        fills_optional_after_list: true,
        read_value: Some(read_value),
        split_note,
        read_note,
        has_type_column: true,
        kind,
        names_types: true,
        choices_in_placeholder,
        has_custom_command_headings: true,
        runs_alone: |group| group.may_omit_command,
        ..Dialect::LIBRARY
    },
    reader: reader_files![
        "python/cli2mcp_reader/click_commands.py",
        "python/cli2mcp_reader/click_hook.py",
        "python/cli2mcp_reader/click_parameters.py"
    ],
    ..Framework::BASE
};

const MAX_COUNTED_OPTIONS: usize = 8;

/// Help shows dots for a value of several words, and only a complaint says how many.
fn pointers(page: &PageFacts<'_>) -> Option<Vec<Pointer>> {
    let uncounted =
        page.command.options.iter().filter(|option| matches!(option.arity, Arity::Many { .. }));
    Some(
        uncounted
            .take(MAX_COUNTED_OPTIONS)
            .map(|option| Pointer::ValueCount(option.key().into()))
            .collect(),
    )
}

/// Reads `Option '--size' requires 2 arguments.`
fn value_count(flag: &str, complaint: &str) -> Option<Arity> {
    let (_, needed) = complaint.split_once(&format!("'{flag}' requires "))?;
    Some(match needed.split(' ').next().map(str::parse) {
        Some(Ok(count @ 2..)) => Arity::Fixed(count),
        _ => Arity::One,
    })
}

fn read_value(option: &mut Opt, head: &Head, tags: &mut Tags) -> String {
    if head.values.is_empty() {
        return String::new();
    }
    let written = head.values.join(" ");
    let (stem, has_dots) = strip_ellipsis(&written);
    let label = bare(stem);
    let places: Vec<&str> = label.split(' ').collect();
    let is_tuple =
        !has_any(label, &["RANGE", " range", "|"]) && stem.starts_with('<') && places.len() > 1;
    option.arity = Arity::One;
    if label == "bool" {
        option.arity = Arity::Switch;
    } else if label == "INTEGER RANGE" && tags.range.is_none() {
        // rich-click's way to show a counter; a real range comes with its bounds.
        (option.arity, option.repeat) = (Arity::Switch, Repeat::Yes);
    } else if label.starts_with("list[") {
        option.repeat = Repeat::Yes;
    } else if is_tuple {
        option.arity = Arity::Fixed(places.len());
        if places.iter().all(|place| *place == places[0]) {
            return places[0].into();
        }
        option.value.kinds_by_place = places.iter().copied().map(kind).collect();
        return String::new();
    } else if has_dots {
        // Click does not show how many.
        option.arity = Arity::Many { min: 2, max: None };
    }
    stem.into()
}

/// Square brackets hold several facts: `[default: 1; 1<=x<=9; required]`.
fn split_note(inside: &str, is_square: bool) -> Vec<&str> {
    split_outside(inside, |char, _| is_square && char == ';')
}

fn read_note(tags: &mut Tags, fact: &str, is_square: bool) -> bool {
    match fact.split_once(": ") {
        Some(("choices", values)) => tags.set_choices(values),
        None if is_square && fact == "required" => tags.required = true,
        None if is_square && is_range(fact) => tags.range = Some(fact.into()),
        _ => return false,
    }
    true
}

/// The type is the first word of `INTEGER RANGE`.
fn kind(label: &str) -> Kind {
    match type_name(label).split([' ', '[']).next().unwrap_or_default() {
        "boolean" => Kind::Boolean,
        name => named_kind(name),
    }
}

/// Reads `[new|used]` and `{new|used}`.
fn choices_in_placeholder(placeholder: &str) -> Option<Vec<Choice>> {
    let inside = ['[', '{', '<'].into_iter().find_map(|opener| enclosed(placeholder, opener))?;
    let items: Vec<&str> = bare(inside).split('|').map(str::trim).collect();
    // Capitals beside lower case, as in `[auto|PATH]`, stand for any value.
    let has_placeholder = items.iter().any(|item| is_upper(item))
        && items.iter().any(|item| item.contains(char::is_lowercase));
    if items.len() < 2 || has_placeholder { None } else { closed_choices(items) }
}
