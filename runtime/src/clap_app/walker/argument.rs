//! One clap argument as an option or a positional.

use clap::builder::{FalseyValueParser, TypedValueParser};
use clap::{Arg, ArgAction};

use super::scope::{Scope, plain};
use super::{rules, value};
use crate::model::{Arity, Opt, Positional, Repeat};

/// The model's name for `arg`: an option's [`Opt::key`], or a positional's label.
pub(crate) fn key_of(command: &clap::Command, arg: &Arg) -> String {
    if !arg.is_positional() {
        return flags(arg).next().unwrap_or_default();
    }
    let shown = |arg: &Arg| match arg.get_value_names() {
        Some([name]) => name.to_string(),
        _ => arg.get_id().to_string(),
    };
    let label = shown(arg);
    let sharers = command.get_positionals().filter(|other| {
        shown(other).eq_ignore_ascii_case(&label) || other.get_id() == label.as_str()
    });
    if sharers.count() > 1 { arg.get_id().to_string() } else { label }
}

/// Whether `arg` is the copy that clap made of a global argument of `parent`.
///
/// Below a command whose arguments conflict with subcommands, the copy is the only one that a
/// call can use, so it counts as the child's own.
pub(crate) fn is_inherited(arg: &Arg, parent: Option<&clap::Command>) -> bool {
    parent.is_some_and(|parent| {
        arg.is_global_set()
            && !arg.is_positional()
            && !parent.is_args_conflicts_with_subcommands_set()
            && parent.get_arguments().any(|above| {
                above.is_global_set()
                    && above.get_id() == arg.get_id()
                    && flags(above).eq(flags(arg))
                    && above.is_hide_set() == arg.is_hide_set()
            })
    })
}

pub(super) fn option(scope: Scope<'_>, arg: &Arg) -> Opt {
    let arity = match (arg.get_action().takes_values(), value_counts(arg)) {
        (false, _) | (_, (_, Some(0))) => Arity::Switch,
        (_, (0, Some(1))) => Arity::Optional,
        (_, counts) => arity_of(counts),
    };
    let repeats = matches!(arg.get_action(), ArgAction::Append | ArgAction::Count);
    let local = scope.command.is_args_conflicts_with_subcommands_set();
    let mut option = Opt {
        help: help(arg),
        repeat: if repeats { Repeat::Yes } else { Repeat::No },
        required: rules::is_required(scope, arg),
        hidden: !is_offered(arg),
        global: arg.is_global_set() && !local,
        local,
        attached_only: arg.is_require_equals_set(),
        takes_dashed_values: arg.is_allow_hyphen_values_set(),
        takes_negative_numbers: arg.is_allow_negative_numbers_set(),
        terminator: arg.get_value_terminator().map(ToString::to_string),
        ..Opt::new(flags(arg), arity)
    };
    if arity != Arity::Switch {
        option.value = value::type_of(arg);
        if !scope.is_filled_by_environment(arg) {
            option.default = value::default_of(arg, option.value.kind);
        }
    } else if is_on_unless_sent(scope, arg) {
        option.default = Some(true.into());
    }
    option
}

/// Whether a variable or a default turns the switch on, so that leaving it out is not `false`.
fn is_on_unless_sent(scope: Scope<'_>, arg: &Arg) -> bool {
    let when_on = match arg.get_action() {
        ArgAction::SetTrue => true,
        ArgAction::SetFalse => false,
        _ => return false,
    };
    let default = || arg.get_default_values().first().map(Into::into);
    let word = arg.get_env().and_then(scope.environment).or_else(default);
    word.and_then(|word| FalseyValueParser::new().parse_ref(scope.command, None, &word).ok())
        == Some(when_on)
}

pub(super) fn positional(scope: Scope<'_>, arg: &Arg) -> Positional {
    let command = scope.command;
    let (least, most) = value_counts(arg);
    let most = most.filter(|_| !matches!(arg.get_action(), ArgAction::Append));
    let value = value::type_of(arg);
    // Where an earlier positional may be missing, `--` jumps to the final one, as it does for `last`.
    let ends_a_gap = command.is_allow_missing_positional_set()
        && arg.get_index() == Some(command.get_positionals().count());
    Positional {
        help: help(arg),
        arity: arity_of((least.max(1), most)),
        default: value::default_of(arg, value.kind)
            .filter(|_| !scope.is_filled_by_environment(arg)),
        value,
        required: rules::is_required(scope, arg),
        hidden: !is_offered(arg),
        after_separator: arg.is_last_set() || ends_a_gap,
        terminator: arg.get_value_terminator().map(ToString::to_string),
        takes_rest: arg.is_trailing_var_arg_set(),
        before_subcommand: command.has_subcommands()
            && !command.is_args_conflicts_with_subcommands_set()
            && !arg.is_global_set()
            && !arg.is_last_set(),
        ..Positional::labelled(key_of(command, arg))
    }
}

/// Whether it is neither hidden, nor there only to print help or the version.
pub(super) fn is_offered(arg: &Arg) -> bool {
    use ArgAction::{Help, HelpLong, HelpShort, Version};
    let is_in_no_help = arg.is_hide_short_help_set() && arg.is_hide_long_help_set();
    !(arg.is_hide_set()
        || is_in_no_help
        || matches!(arg.get_action(), Help | HelpShort | HelpLong | Version))
}

fn flags(arg: &Arg) -> impl Iterator<Item = String> {
    let (long, short) = (|name: &str| format!("--{name}"), |letter: char| format!("-{letter}"));
    let aliases = arg.get_all_aliases().unwrap_or_default().into_iter().map(long);
    let short_aliases = arg.get_all_short_aliases().unwrap_or_default().into_iter().map(short);
    let main = arg.get_long().map(long).into_iter().chain(arg.get_short().map(short));
    main.chain(aliases).chain(short_aliases)
}

/// The fewest values of one occurrence, and the most if there is a limit.
fn value_counts(arg: &Arg) -> (usize, Option<usize>) {
    let range = arg.get_num_args().unwrap_or_default();
    (range.min_values(), Some(range.max_values()).filter(|most| *most != usize::MAX))
}

fn arity_of(counts: (usize, Option<usize>)) -> Arity {
    match counts {
        (1, Some(1)) => Arity::One,
        (min, Some(max)) if min == max => Arity::Fixed(min),
        (min, max) => Arity::Many { min, max },
    }
}

fn help(arg: &Arg) -> String {
    let (short, long) = (plain(arg.get_help()), plain(arg.get_long_help()));
    let text = if long.starts_with(&short) { long } else { format!("{short}\n\n{long}") };
    match arg.get_env().filter(|_| !arg.is_hide_env_set()) {
        Some(name) => format!("{} [env: {}]", text.trim(), name.display()).trim().to_owned(),
        None => text.trim().to_owned(),
    }
}
