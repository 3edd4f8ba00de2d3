//! Python's argparse.

use super::framework::{Framework, Marks, has_line};
use crate::help::{
    CommandRows, Dialect, DotsApart, Head, PageFacts, Pointer, Tags, Topic, bare, chunks,
    closed_choices, enclosed, has_any, is_command_name, named_kind, read_placeholders,
    stands_for_command, stands_for_options, stub, type_name, unquote,
};
use crate::model::{Arity, Command, Hazard, Kind, Opt, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "argparse",
    marks: Marks::Words(marks),
    syntax: || Syntax {
        takes_dashed_value: false,
        short_equals: true,
        optional_takes_next: true,
        negative_numbers: true,
        hazards: vec![Hazard::DropsDoubleDash],
        ..Syntax::standard()
    },
    unseen_hazards: &[Hazard::ArgumentFile('@')],
    dialect: Dialect {
        pointers,
        named_commands: Some(named_commands),
        generates_usage: true,
        stands_for_options: shows_options,
        dots_apart: DotsApart::Remainder,
        fills_optional_after_list: true,
        arguments_topic: Some(Topic::Other),
        read_value: Some(read_value),
        kind,
        choices_in_placeholder: |placeholder| {
            closed_choices(enclosed(bare(placeholder), '{')?.split(',').map(str::trim).collect())
        },
        command_rows: CommandRows::BelowPlaceholder,
        is_groups_line: |_| false,
        ..Dialect::LIBRARY
    },
    reader: reader_files![
        "python/cli2mcp_reader/argparse_actions.py",
        "python/cli2mcp_reader/argparse_commands.py",
        "python/cli2mcp_reader/argparse_hook.py"
    ],
    ..Framework::BASE
};

fn marks(page: &str) -> bool {
    let headings = ["\npositional arguments:\n", "\noptional arguments:\n"];
    let helps = ["how this help message and exit", "\noptions:\n  -h, --help"];
    has_line(page, "usage:")
        && (has_any(page, &headings) || has_any(page, &helps) || page.contains(": error: "))
}

fn pointers(page: &PageFacts<'_>) -> Option<Vec<Pointer>> {
    match page.command.positionals.as_slice() {
        _ if page.lists_commands => None,
        // It lists only the commands that have a summary, but its complaint names them all.
        places
            if page.expects_commands
                && places.iter().any(|place| stands_for_command(&place.label)) =>
        {
            Some(vec![Pointer::Commands(vec!["no-such-command".into(), "--help".into()])])
        }
        // A program may pick one of several parsers by a first argument: `tool {build,clean}`.
        [only] if page.is_root && only.arity == Arity::One => {
            let names: Vec<_> =
                only.value.choices.iter().map(|choice| choice.value.clone()).collect();
            (names.len() > 1 && names.iter().all(|name| is_command_name(name)))
                .then(|| vec![Pointer::Choices(names)])
        }
        _ => None,
    }
}

/// The commands in `invalid choice: 'x' (choose from 'build', 'clean')`.
fn named_commands(complaint: &str) -> Vec<Command> {
    let list = complaint.split_once("(choose from ").and_then(|(_, rest)| rest.split_once(')'));
    let names = list.into_iter().flat_map(|(names, _)| names.split(','));
    names.map(|name| unquote(name.trim())).filter(|name| is_command_name(name)).map(stub).collect()
}

/// It spells out every option, so `option` and `log_option` are arguments.
fn shows_options(label: &str) -> bool {
    stands_for_options(label) && !label.to_ascii_lowercase().ends_with("option")
}

/// A list is `X [X ...]`, and only bare dots take flags too.
fn read_value(option: &mut Opt, head: &Head, _: &mut Tags) -> String {
    let placeholder = read_placeholders(option, head, &Dialect::LIBRARY);
    option.runs_on = matches!(option.arity, Arity::Many { .. }) && head.values == ["..."];
    if matches!(option.arity, Arity::Fixed(_)) {
        return placeholder;
    }
    chunks(enclosed(&placeholder, '[').unwrap_or(&placeholder))
        .first()
        .copied()
        .unwrap_or_default()
        .into()
}

/// It names a value after its option, and `--count` is as often text.
fn kind(label: &str) -> Kind {
    if matches!(&*type_name(label), "n" | "num" | "number") {
        Kind::Integer
    } else {
        named_kind(label)
    }
}
