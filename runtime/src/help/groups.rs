//! Reads what usage lines say about subcommands: whether there are any, and what precedes them.

use super::brackets::{enclosed, is_command_name, is_upper};
use super::commands::{insert, stub};
use super::dialect::{Dialect, DotsApart, GroupUsage};
use super::labels::stands_for_command;
use super::options::PageOptions;
use super::positionals;
use super::rows::Row;
use super::usage::{Slot, UsageLine};
use crate::model::Command;

/// The place in `form` at which a subcommand is named.
pub(super) fn command_place(form: &UsageLine, dialect: &Dialect) -> Option<usize> {
    form.slots.iter().position(|slot| match dialect.dots_apart {
        DotsApart::Remainder => {
            slot.dots_apart
                && (slot.label.starts_with('{')
                    || stands_for_command(&slot.label)
                    || slot.label.contains("ommand"))
        }
        _ => stands_for_command(&slot.label) && !slot.after_separator,
    })
}

/// The commands in `{build,clean} ...`.
pub(super) fn named_in_braces(forms: &[UsageLine]) -> impl Iterator<Item = &str> {
    let slots = forms.iter().flat_map(|form| &form.slots).filter(|slot| slot.dots_apart);
    slots
        .filter_map(|slot| enclosed(&slot.label, '{'))
        .flat_map(|names| names.split(','))
        .map(str::trim)
        .filter(|name| is_command_name(name))
}

/// Sets the positionals of a command that has subcommands, and whether it runs without one.
pub(super) fn apply(
    command: &mut Command,
    forms: &[UsageLine],
    rows: &[Row],
    options: &PageOptions,
    dialect: &Dialect,
) {
    let mut alone = Vec::new();
    let mut leading: Option<UsageLine> = None;
    let mut may_omit = false;
    for form in forms {
        let last_with_dots = || {
            form.slots
                .iter()
                .rposition(|slot| slot.dots_apart)
                .filter(|_| dialect.dots_apart == DotsApart::Remainder)
        };
        if let Some(place) = command_place(form, dialect).or_else(last_with_dots) {
            may_omit |= !form.slots[place].required;
            let mut form = UsageLine { has_remainder: false, ..form.clone() };
            let after = form.slots.split_off(place).split_off(1);
            if dialect.arguments_follow_command {
                form.slots.extend(after);
                alone.extend(Some(form).filter(|form| !form.slots.is_empty()));
            } else if dialect.generates_usage {
                leading = leading.or(Some(form));
            }
        } else if !describe_stubs(command, form, options, dialect)
            && (dialect.is_groups_line)(form.flags.iter().any(|flag| flag.required))
        {
            alone.push(form.clone());
        }
    }
    if let Some(form) = leading.filter(|form| !form.slots.is_empty()) {
        positionals::apply(command, &[form], rows, options, dialect);
        command.positionals.iter_mut().for_each(|positional| positional.before_subcommand = true);
        command.runs_alone = may_omit;
        return;
    }
    positionals::apply(command, &alone, rows, options, dialect);
    let usage = GroupUsage {
        may_omit_command: may_omit,
        has_own_line: !alone.is_empty(),
        own_line_has_flag: alone.iter().any(|form| !form.flags.is_empty()),
        has_options: command.options.iter().any(|option| !option.hidden),
    };
    command.runs_alone = !command.positionals.is_empty() || (dialect.runs_alone)(&usage);
}

/// Gives the subcommands that `form` starts with what it shows of them; false if it names none.
fn describe_stubs(
    group: &mut Command,
    form: &UsageLine,
    options: &PageOptions,
    dialect: &Dialect,
) -> bool {
    let Some(first) = form.slots.first() else { return false };
    let own = [form.after_first_slot()];
    let mut names_one = false;
    for stub in group.subcommands.iter_mut().filter(|stub| first.literals.contains(&stub.name)) {
        names_one = true;
        if stub.positionals.is_empty() {
            positionals::apply(stub, &own, &[], options, dialect);
        }
    }
    names_one
}

/// Finds commands that only usage lines show, as in `tool list` and `tool add <name>`. Returns the
/// forms that are left for the command itself, or `None` if there are no such commands.
pub(super) fn from_usage(
    command: &mut Command,
    forms: &[UsageLine],
    options: &PageOptions,
) -> Option<Vec<UsageLine>> {
    let literals =
        |form: &UsageLine| form.slots.first().map(|slot| slot.literals.clone()).unwrap_or_default();
    let mut names: Vec<String> = forms
        .iter()
        .filter(|form| form.slots.first().is_some_and(|slot| slot.required))
        .flat_map(literals)
        .collect();
    names.sort();
    names.dedup();
    // Where placeholders are marked, a plain word must be a literal one.
    let is_marked = |slot: &Slot| slot.written.contains('<') || is_upper(&slot.label);
    let marks_placeholders = forms.iter().any(|form| {
        form.slots.iter().any(is_marked)
            || form
                .flags
                .iter()
                .any(|flag| flag.head.values.iter().any(|value| value.starts_with('<')))
    });
    if names.len() < 2 || !(marks_placeholders || names.len() > 3) {
        return None;
    }
    // The command that runs by default is in brackets.
    names = forms.iter().flat_map(literals).collect();
    names.sort();
    names.dedup();
    for name in &names {
        let own: Vec<UsageLine> = forms
            .iter()
            .filter(|form| literals(form).contains(name))
            .map(UsageLine::after_first_slot)
            .collect();
        let mut stub = stub(name);
        let mut shown = PageOptions::default();
        for flag in own
            .iter()
            .flat_map(|form| &form.flags)
            .filter(|flag| flag.head.flags.iter().all(|flag| options.get(flag).is_none()))
        {
            shown.add_from_usage(flag, &Dialect::HANDWRITTEN);
        }
        stub.options = shown.finish();
        if own.iter().any(|form| form.ends_options) {
            stub.syntax.double_dash = crate::model::DoubleDash::EndsOptions;
        }
        if from_usage(&mut stub, &own, options).is_none() {
            positionals::apply(&mut stub, &own, &[], options, &Dialect::HANDWRITTEN);
        }
        insert(command, stub);
    }
    let is_implied =
        |form: &&UsageLine| form.slots.first().is_some_and(|slot| !slot.required && !slot.is_open);
    if let [default] =
        forms.iter().filter(is_implied).flat_map(literals).collect::<Vec<_>>().as_slice()
    {
        command.default_subcommand = Some(default.clone());
    }
    // Usage lines may show only some commands, so the group stays callable.
    command.runs_alone = true;
    Some(
        forms
            .iter()
            .filter(|form| form.slots.first().is_none_or(|slot| slot.is_open))
            .cloned()
            .collect(),
    )
}
