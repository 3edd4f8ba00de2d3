//! What usage lines say about where a call's words must stand.

use super::dialect::Dialect;
use super::labels::{bare, is_plural, names_a_command, names_arguments};
use super::options::PageOptions;
use super::rows::Row;
use super::usage::{Slot, UsageFlag, UsageLine};
use crate::model::{self, Arity, Command, DoubleDash, Place, Position};

/// One usage line, for checking calls against.
pub(super) fn form(
    form: &UsageLine,
    rows: &[Row],
    options: &PageOptions,
    dialect: &Dialect,
) -> model::Form {
    let required = form.flags.iter().filter(|flag| flag.required).map(|flag| &flag.head.flags[..1]);
    let key = |flag: &String| {
        options.get(flag).map_or_else(|| flag.clone(), |option| option.key().to_owned())
    };
    let needs = required.chain(form.flag_choices.iter().map(Vec::as_slice));
    let mut places: Vec<Place> = Vec::new();
    for (index, slot) in form.slots.iter().take_while(|slot| !slot.after_separator).enumerate() {
        let is_last = index + 1 == form.slots.len();
        let repeats = slot.repeats || (is_last && is_list_by_label(slot, rows, dialect));
        let is_taken = places.iter().any(|place| place.label == slot.label);
        match places.last_mut() {
            // A value of fixed length is written as its label, repeated.
            Some(last) if last.label == slot.label && dialect.generates_usage => {
                last.repeats = true
            }
            _ => {
                let label = if is_taken {
                    format!("{}{}", slot.label, index + 1)
                } else {
                    slot.label.clone()
                };
                places.push(Place { label, optional: !slot.required, repeats });
            }
        }
    }
    model::Form { needs: needs.map(|flags| flags.iter().map(key).collect()).collect(), places }
}

/// Makes one list of `COMMAND [ARG]...`, and marks a last list that is a command line.
pub(super) fn mark_command(command: &mut Command, dialect: &Dialect) {
    const HELP: &str = "The command to run and all its arguments, one word each.";
    let list = Arity::Many { min: 1, max: None };
    match command.positionals.as_mut_slice() {
        [.., name, arguments]
            if names_a_command(&name.label)
                && names_arguments(&arguments.label)
                && !(arguments.after_separator
                    || arguments.takes_rest
                    || dialect.generates_usage) =>
        {
            (name.arity, name.runs_command, name.help) = (list, true, HELP.into());
            (arguments.arity, arguments.hidden) = (list, true);
            for form in &mut command.forms {
                form.places.retain(|place| place.label != arguments.label);
                form.places.iter_mut().for_each(|place| place.repeats |= place.label == name.label);
            }
        }
        [.., last] if matches!(last.arity, Arity::Many { .. }) => {
            let may_take_rest = dialect.hides_trailing_list && names_arguments(&last.label);
            let is_command = names_a_command(&last.label)
                && (dialect.hides_trailing_list || !dialect.generates_usage);
            last.runs_command = is_command || may_take_rest;
            if is_command && last.help.is_empty() {
                last.help = HELP.into();
            }
        }
        _ => {}
    }
    // The `=` tells `env`'s assignments from the command after them, so either may come alone.
    if let [pairs, run, ..] = command.positionals.as_slice()
        && pairs.label.contains('=')
        && pairs.arity == list
        && run.runs_command
    {
        let (pairs, run) = (pairs.label.clone(), run.label.clone());
        command.accepted_sets = vec![vec![pairs.clone()], vec![pairs, run.clone()], vec![run]];
    }
}

/// A hand-written parser may read its words only in the order in which its usage shows them:
/// `shop [PATH...] [options]`.
pub(super) fn follow_usage_order(command: &mut Command, main: &UsageLine, forms: &[UsageLine]) {
    if !command.subcommands.is_empty() {
        return;
    }
    let is_after = |form: &UsageLine, count| {
        form.slots.is_empty()
            || (form.options_after.is_none_or(|at| at >= count)
                && form.flags.iter().all(|flag| flag.after_slots >= count))
    };
    let is_handmade = command.syntax.double_dash == DoubleDash::Unknown;
    if let Some(count) = main
        .options_after
        .filter(|count| is_handmade && forms.iter().all(|form| is_after(form, *count)))
    {
        let ahead = command.positionals.iter_mut().take(count);
        ahead
            .filter(|it| !it.runs_command && !it.after_separator)
            .for_each(|it| it.before_options = true);
    }
    for option in &mut command.options {
        let is_shown =
            |flag: &&UsageFlag| flag.head.flags.iter().any(|it| option.flags.contains(it));
        let mut shown = forms
            .iter()
            .flat_map(|form| form.flags.iter().filter(is_shown).map(move |flag| (form, flag)))
            .peekable();
        // A switch may stand with `[options]`, and words shown after it are positionals that it acts on.
        let trails = |(form, flag): (&UsageLine, &UsageFlag)| {
            let front = form.slots.iter().take_while(|slot| !slot.after_separator).count();
            let is_free_switch = form.options_after.is_some() || !flag.head.values.is_empty();
            front > 0
                && flag.after_slots >= front
                && !(option.arity == Arity::Switch && is_free_switch)
        };
        if shown.peek().is_some() && shown.all(trails) {
            option.position = Position::Trailing;
        }
    }
}

/// Whether a last slot takes several words, although no dots say so.
pub(super) fn is_list_by_label(slot: &Slot, rows: &[Row], dialect: &Dialect) -> bool {
    let is_described = rows.iter().any(|row| bare(&row.head) == slot.label);
    (dialect.is_command_line)(&slot.label, is_described)
        || (!dialect.generates_usage && is_plural(&slot.label))
}
