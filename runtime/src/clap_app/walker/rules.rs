//! What must be given, and what may not be given together.

use clap::{Arg, ArgGroup};

use super::argument::{is_offered, key_of};
use super::scope::Scope;
use crate::model::Rule;

/// The rules among `own`, the arguments that the command declares itself.
pub(super) fn of(scope: Scope<'_>, own: &[&Arg]) -> Vec<Rule> {
    let command = scope.command;
    let is_listed =
        |arg: &&Arg| is_offered(arg) && own.iter().any(|it| it.get_id() == arg.get_id());
    let listed: Vec<_> = command.get_arguments().filter(is_listed).collect();
    let keys = |args: &[&Arg]| args.iter().map(|arg| key_of(command, arg)).collect();
    let mut rules = Vec::new();
    for group in command.get_groups() {
        let members: Vec<_> = listed.iter().copied().filter(|arg| includes(group, arg)).collect();
        if members.len() > 1 && is_one_of(group) {
            rules.push(Rule::AtMostOne(keys(&members)));
        }
        let is_whole = members.len() == group.get_args().count();
        if group.is_required_set()
            && is_whole
            && !members.is_empty()
            && !is_waived_by_subcommand(command)
            && !members.iter().any(|arg| scope.is_filled_by_environment(arg))
            && !listed.iter().any(|arg| {
                !includes(group, arg) && members.iter().any(|it| conflict(command, arg, it))
            })
        {
            rules.push(Rule::AtLeastOne(keys(&members)));
        }
    }
    for (index, first) in listed.iter().enumerate() {
        let rivals = listed[..index].iter().filter(|second| {
            names_as_conflict(command, first, second) || names_as_conflict(command, second, first)
        });
        rules.extend(rivals.map(|second| Rule::AtMostOne(keys(&[second, first]))));
    }
    rules
}

/// Whether every call needs it. Clap waives a required argument if one in conflict is present.
pub(super) fn is_required(scope: Scope<'_>, arg: &Arg) -> bool {
    let command = scope.command;
    let others = || command.get_arguments().filter(|it| it.get_id() != arg.get_id());
    arg.is_required_set()
        && !scope.is_filled_by_environment(arg)
        && !is_waived_by_subcommand(command)
        && !others().any(|other| is_offered(other) && conflict(command, arg, other))
}

fn is_waived_by_subcommand(command: &clap::Command) -> bool {
    command.has_subcommands()
        && command.is_subcommand_negates_reqs_set()
        && !command.is_args_conflicts_with_subcommands_set()
}

fn conflict(command: &clap::Command, first: &Arg, second: &Arg) -> bool {
    let share = |group: &ArgGroup| includes(group, first) && includes(group, second);
    first.is_exclusive_set()
        || second.is_exclusive_set()
        || names_as_conflict(command, first, second)
        || names_as_conflict(command, second, first)
        || command.get_groups().any(|group| share(group) && is_one_of(group))
}

fn names_as_conflict(command: &clap::Command, arg: &Arg, other: &Arg) -> bool {
    // Clap's getter panics for a global argument that conflicts with a group.
    !arg.is_global_set()
        && command.get_arg_conflicts_with(arg).iter().any(|it| it.get_id() == other.get_id())
}

fn includes(group: &ArgGroup, arg: &Arg) -> bool {
    group.get_args().any(|id| id == arg.get_id())
}

fn is_one_of(group: &ArgGroup) -> bool {
    // The getter wants `&mut self`.
    !group.clone().is_multiple()
}
