//! Reads what usage lines say about subcommands: whether there are any, and what precedes them.

use super::brackets::{enclosed, is_command_name, is_upper};
use super::commands::{insert, stub};
use super::framework::Framework;
use super::options::PageOptions;
use super::positionals::{self, stands_for_command};
use super::rows::Row;
use super::usage::{Slot, UsageLine};
use crate::model::Command;

/// The place in `form` at which a subcommand is named.
pub(super) fn command_place(form: &UsageLine, framework: Framework) -> Option<usize> {
    form.slots.iter().position(|slot| match framework {
        Framework::Argparse => {
            slot.dots_apart
                && (slot.label.starts_with('{')
                    || stands_for_command(&slot.label)
                    || slot.label.contains("ommand"))
        }
        _ => stands_for_command(&slot.label) && !slot.after_separator,
    })
}

/// The commands in argparse's `{build,clean} ...`.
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
    framework: Framework,
) {
    let mut alone = Vec::new();
    let mut leading: Option<UsageLine> = None;
    let mut may_omit = false;
    for form in forms {
        let last_with_dots = || {
            form.slots
                .iter()
                .rposition(|slot| slot.dots_apart)
                .filter(|_| framework == Framework::Argparse)
        };
        if let Some(place) = command_place(form, framework).or_else(last_with_dots) {
            may_omit |= !form.slots[place].required;
            let mut form = UsageLine { has_remainder: false, ..form.clone() };
            let after = form.slots.split_off(place).split_off(1);
            // commander shows the group's own arguments after `[command]`.
            if framework == Framework::Commander {
                form.slots.extend(after);
                alone.extend(Some(form).filter(|form| !form.slots.is_empty()));
            } else if framework.generates_usage() {
                leading = leading.or(Some(form));
            }
        } else if !describe_stubs(command, form, options, framework) && is_own(form, framework) {
            alone.push(form.clone());
        }
    }
    if let Some(form) = leading.filter(|form| !form.slots.is_empty()) {
        positionals::apply(command, &[form], rows, options, framework);
        command.positionals.iter_mut().for_each(|positional| positional.before_subcommand = true);
        command.runs_alone = may_omit;
        return;
    }
    positionals::apply(command, &alone, rows, options, framework);
    let has_options = command.options.iter().any(|option| !option.hidden);
    command.runs_alone = !command.positionals.is_empty()
        || match framework {
            Framework::Click => may_omit,
            Framework::Clap => (may_omit || !alone.is_empty()) && has_options,
            Framework::Cobra | Framework::Oclif => !alone.is_empty() && has_options,
            Framework::Unknown => alone.iter().any(|form| !form.flags.is_empty()) && has_options,
            _ => false,
        };
}

/// Whether a form that names no subcommand is a way to run the group itself.
fn is_own(form: &UsageLine, framework: Framework) -> bool {
    match framework {
        Framework::Cleo | Framework::Argparse => false,
        // The author wrote such a line, about some special mode.
        Framework::Clap => !form.flags.iter().any(|flag| flag.required),
        _ => true,
    }
}

/// Gives the subcommands that `form` starts with what it shows of them; false if it names none.
fn describe_stubs(
    group: &mut Command,
    form: &UsageLine,
    options: &PageOptions,
    framework: Framework,
) -> bool {
    let Some(first) = form.slots.first() else { return false };
    let own = [form.after_first_slot()];
    let mut names_one = false;
    for stub in group.subcommands.iter_mut().filter(|stub| first.literals.contains(&stub.name)) {
        names_one = true;
        if stub.positionals.is_empty() {
            positionals::apply(stub, &own, &[], options, framework);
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
            shown.add_from_usage(flag, Framework::Unknown);
        }
        stub.options = shown.finish();
        if own.iter().any(|form| form.ends_options) {
            stub.syntax.double_dash = crate::model::DoubleDash::EndsOptions;
        }
        if from_usage(&mut stub, &own, options).is_none() {
            positionals::apply(&mut stub, &own, &[], options, Framework::Unknown);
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
