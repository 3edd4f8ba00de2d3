//! Reads what usage lines say about subcommands: whether there are any, and what precedes them.

use super::brackets::{enclosed, is_command_name};
use super::commands::{insert, stub};
use super::definitions::Definitions;
use super::dialect::{Dialect, DotsApart, GroupUsage};
use super::labels::{names_arguments, stands_for_command};
use super::options::PageOptions;
use super::positionals;
use super::rows::Row;
use super::usage::{Slot, UsageLine};
use crate::model::{Command, Origin};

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
            let mut form = form.clone();
            form.has_remainder = false;
            let after = form.slots.split_off(place).split_off(1);
            if dialect.arguments_follow_command {
                form.slots.extend(after);
                alone.extend(Some(form).filter(|form| !form.slots.is_empty()));
            } else if dialect.generates_usage {
                leading = leading.or(Some(form));
            } else if dialect.is_handwritten && place == 0 {
                share_with_stubs(command, form, after, options);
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
        // `shop serve [command] [flags]` is its own line where `shop serve [command]` follows.
        has_own_line: !alone.is_empty() || (may_omit && forms.len() > 1),
        own_line_has_flag: alone.iter().any(|form| !form.flags.is_empty()),
        has_options: command.options.iter().any(|option| !option.hidden),
    };
    command.runs_alone = !command.positionals.is_empty() || (dialect.runs_alone)(&usage);
}

/// In `shop COMMAND [switches] BOX FILE...`, what follows the command holds for each that has no page of its own.
fn share_with_stubs(
    group: &mut Command,
    mut form: UsageLine,
    slots: Vec<Slot>,
    options: &PageOptions,
) {
    let is_telling = slots.first().is_some_and(|slot| {
        slot.required && !names_arguments(&slot.label) && !stands_for_command(&slot.label)
    });
    let options_follow = form.options_after.is_some_and(|count| count > 0);
    (form.slots, form.options_after) = (slots, None);
    for stub in group.subcommands.iter_mut().filter(|stub| stub.unexplored && !stub.hidden) {
        if is_telling && stub.positionals.is_empty() {
            positionals::apply(
                stub,
                std::slice::from_ref(&form),
                &[],
                options,
                &Dialect::HANDWRITTEN,
            );
        }
        if is_telling && options_follow && stub.options.is_empty() {
            stub.options.clone_from(&group.options);
        }
    }
}

/// Adds the commands of `shop OBJECT ...`, where the page defines `OBJECT` as a choice of words.
pub(super) fn add_defined(command: &mut Command, forms: &[UsageLine], definitions: &Definitions) {
    let Some([first, next, ..]) = forms.first().map(|form| &form.slots[..]) else { return };
    if stands_for_command(&next.label) || stands_for_command(&first.label) {
        for name in definitions.words(&first.label) {
            insert(command, stub(name));
        }
    }
}

/// A grammar's keywords make no parameters, so the command, and each that its usage shows, takes words.
pub(super) fn follow_grammar(command: &mut Command, forms: &[UsageLine]) {
    positionals::take_word_list(command, forms);
    command.runs_alone = true;
    for sub in command.subcommands.iter_mut().filter(|sub| !sub.hidden) {
        let names_it = |form: &&UsageLine| {
            form.slots.first().is_some_and(|it| it.literals.contains(&sub.name))
        };
        let own: Vec<_> = forms.iter().filter(names_it).map(UsageLine::after_first_slot).collect();
        positionals::take_word_list(sub, &own);
        (sub.unexplored, sub.subcommands, sub.origins) = (false, Vec::new(), vec![Origin::Help]);
    }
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

    let marks_placeholders = forms.iter().any(|form| {
        form.slots.iter().any(Slot::is_marked)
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
        stub.options = options.only_in(&own);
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
    let own = forms.iter().filter(|form| form.slots.first().is_none_or(|slot| slot.is_open));
    Some(own.cloned().collect())
}
