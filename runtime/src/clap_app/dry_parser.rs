//! Copies of the app's `Command` that read a line as it does, but run none of its code.

use std::ffi::{OsStr, OsString};

use clap::builder::{FalseyValueParser, PossibleValue, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, Command, value_parser};

use super::walker::key_of;
use crate::model;

/// Accepts any word, and keeps the choices of the parser that it replaces for help to show.
#[derive(Clone)]
struct Verbatim(Vec<PossibleValue>);

impl TypedValueParser for Verbatim {
    type Value = OsString;

    fn parse_ref(
        &self,
        _: &Command,
        _: Option<&Arg>,
        word: &OsStr,
    ) -> Result<OsString, clap::Error> {
        Ok(word.to_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().cloned()) as _)
    }
}

/// Replaces every value parser, since the app's own may open files or read stdin.
pub(super) fn inert(command: Command) -> Command {
    let mut command = command.ignore_errors(false).mut_subcommands(inert).mut_args(|arg| {
        let takes_no_value = arg.get_num_args().is_some_and(|range| !range.takes_values());
        match arg.get_action() {
            ArgAction::Count => arg.value_parser(value_parser!(u8)),
            ArgAction::SetTrue | ArgAction::SetFalse => arg.value_parser(FalseyValueParser::new()),
            // Before a command is built, a switch may still report the action `Set`.
            ArgAction::Set if takes_no_value => arg.value_parser(FalseyValueParser::new()),
            ArgAction::Set | ArgAction::Append => {
                let choices = arg.get_possible_values();
                arg.value_parser(Verbatim(choices))
            }
            _ => arg,
        }
    });
    if command.is_allow_external_subcommands_set() {
        command = command.external_subcommand_value_parser(value_parser!(OsString));
    }
    command
}

/// Keeps out of help the environment's values, and all that `model` keeps from callers.
pub(super) fn concealed(command: Command, model: &model::Command) -> Command {
    conceal(command, &[model])
}

fn conceal(command: Command, chain: &[&model::Command]) -> Command {
    let mut facts = Vec::new();
    for arg in command.get_arguments() {
        let declared = declaration(chain, &command, arg);
        facts.push(declared.map_or((false, false), |it| (it.is_withheld(), it.is_secret)));
    }
    let mut facts = facts.into_iter();
    let command = command.mut_args(|arg| {
        let (is_withheld, is_secret) = facts.next().unwrap_or_default();
        let hide = arg.is_hide_set() || is_withheld;
        let hide_default = arg.is_hide_default_value_set() || is_secret;
        arg.hide_env_values(true).hide(hide).hide_default_value(hide_default)
    });
    let model = chain[chain.len() - 1];
    command.mut_subcommands(|sub| match model.subcommand(sub.get_name()) {
        Some(inner) => {
            let hide = inner.hidden || inner.settings.skip;
            conceal(sub, &[chain, &[inner]].concat()).hide(hide)
        }
        None => sub.hide(true),
    })
}

/// What the model says of an argument.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub is_hidden: bool,
    pub is_pinned: bool,
    pub is_secret: bool,
}

impl Declaration {
    fn is_withheld(self) -> bool {
        self.is_hidden || self.is_pinned
    }
}

/// The innermost declaration of `arg` in `chain`, which ends with the model of `command`.
pub(super) fn declaration(
    chain: &[&model::Command],
    command: &Command,
    arg: &Arg,
) -> Option<Declaration> {
    let key = key_of(command, arg);
    let reach = if arg.is_global_set() { chain.len() } else { 1 };
    let (is_hidden, pinned, value) = chain.iter().rev().take(reach).find_map(|model| {
        if arg.is_positional() {
            let found = model.positionals.iter().find(|positional| positional.label == key)?;
            Some((found.hidden, &found.pinned, &found.value))
        } else {
            model.option(&key).map(|found| (found.hidden, &found.pinned, &found.value))
        }
    })?;
    Some(Declaration { is_hidden, is_pinned: pinned.is_some(), is_secret: value.secret })
}

/// Clap quotes a value that it refuses. If a variable of `command` holds that value, this puts the
/// variable's name in its place.
pub(super) fn without_environment(mut error: clap::Error, command: &Command) -> clap::Error {
    if let Some(ContextValue::String(value)) = error.get(ContextKind::InvalidValue)
        && let Some(name) = variable_holding(command, value)
    {
        error.insert(ContextKind::InvalidValue, ContextValue::String(format!("${name}")));
    }
    error
}

fn variable_holding(command: &Command, value: &str) -> Option<String> {
    let holder = command.get_arguments().find_map(|arg| {
        let name = arg.get_env()?;
        let held = std::env::var(name).ok()?;
        let mut items = held.split(|c| Some(c) == arg.get_value_delimiter());
        items.any(|item| item == value).then(|| name.display().to_string())
    });
    holder.or_else(|| command.get_subcommands().find_map(|sub| variable_holding(sub, value)))
}

/// Clap's reason for refusing a line, without its tips, which may name hidden things.
pub(super) fn explain(mut error: clap::Error) -> String {
    use ContextKind::{Suggested, SuggestedArg, SuggestedSubcommand, Usage, ValidSubcommand};
    for tip in [Suggested, SuggestedArg, SuggestedSubcommand, Usage, ValidSubcommand] {
        error.remove(tip);
    }
    let text = error.to_string();
    let reason = text.rsplit_once("\nFor more information").map_or(&*text, |(reason, _)| reason);
    reason.trim().trim_start_matches("error: ").to_owned()
}
