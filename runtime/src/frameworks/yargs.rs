//! yargs.

use super::framework::{Framework, Marks};
use crate::help::{CommandRows, Dialect, Head, Tags, named_kind};
use crate::model::{Arity, Hazard, Kind, LongValue, Opt, Repeat, Syntax};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "yargs",
    marks: Marks::Words(|page| {
        page.contains("--help") && page.lines().any(|line| line.ends_with("[boolean]"))
    }),
    syntax,
    dialect: Dialect {
        generates_usage: true,
        usage_is_unlabelled: true,
        // An argument may be called `option`.
        stands_for_options: |label| matches!(label, "OPTIONS" | "FLAGS" | "options" | "flags"),
        read_value: Some(read_value),
        read_note,
        kind: |label| if label == "number" { Kind::Number } else { named_kind(label) },
        names_types: true,
        command_rows: CommandRows::Paths,
        rows_repeat_program: true,
        shows_default_command: true,
        repeats_global_options: true,
        ..Dialect::LIBRARY
    },
    reader: reader_files![
        "node/yargs-commands.cjs",
        "node/yargs-hook.cjs",
        "node/yargs-options.cjs"
    ],
    ..Framework::BASE
};

/// It hands the words after `--` to no declared positional.
fn syntax() -> Syntax {
    // A positional is parsed a second time, as the detached value of an option.
    let reserved = ["true", "false", "help", "-"].map(|word| Hazard::ReservedWord(word.into()));
    Syntax {
        long_value: LongValue::Equals,
        short_equals: true,
        optional_takes_next: true,
        switch_takes_false: true,
        negative_numbers: true,
        hazards: [Hazard::StripsQuotes].into_iter().chain(reserved).collect(),
        ..Syntax::default()
    }
}

/// A head shows no value; the type in a note does.
fn read_value(option: &mut Opt, _: &Head, tags: &mut Tags) -> String {
    let has_switch_default = matches!(tags.default.as_deref(), Some("true" | "false"));
    match tags.type_name.as_deref() {
        Some("count") => option.repeat = Repeat::Yes,
        Some("array") => {
            (option.arity, option.repeat, option.greedy) = (Arity::One, Repeat::Yes, true)
        }
        Some("boolean") | None if has_switch_default || tags.type_name.is_some() => {
            let long = option.flags.iter().find_map(|flag| flag.strip_prefix("--"));
            option.negations.extend(
                long.filter(|name| !name.starts_with("no-")).map(|name| format!("--no-{name}")),
            );
        }
        _ => option.arity = Arity::One,
    }
    String::new()
}

fn read_note(tags: &mut Tags, fact: &str, is_square: bool) -> bool {
    match (fact.strip_prefix("choices: "), fact) {
        (Some(values), _) => tags.set_choices(values),
        (_, "required") if is_square => tags.required = true,
        (_, "boolean" | "string" | "number" | "array" | "count") if is_square => {
            tags.type_name = Some(fact.into())
        }
        _ => return false,
    }
    true
}
