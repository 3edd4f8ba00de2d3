//! Parses each call with the app's own grammar before it runs, and compares what arrives with what
//! was sent.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::sync::{Arc, Mutex, PoisonError};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, Id};

use super::definition::given;
use super::dry_parser::{declaration, explain};
use super::metadata::Metadata;
use super::walker::key_of;
use crate::argv::Sent;
use crate::model::{self, Arity, Program};
use crate::refusal::Refusal;
use crate::tools::Invocation;

/// Clap keeps an external subcommand's words under this id.
const EXTERNAL: &str = "";

pub(super) struct Verifier {
    /// The app's command: built, inert and concealed. Clap needs `&mut` to parse.
    parser: Mutex<Command>,
    program: Arc<Program>,
    metadata: Arc<Metadata>,
    fixed_args: Vec<String>,
    /// What the fixed arguments set on their own.
    fixed: BTreeMap<Id, Occurrences>,
}

/// The values of each occurrence of an argument.
type Occurrences = Vec<Vec<String>>;

/// One command of a parsed line.
struct Level<'a> {
    command: &'a Command,
    model: &'a model::Command,
    matches: &'a ArgMatches,
}

/// Where clap stores an argument: under its id, at one depth or, if it is global, at all.
type Slot<'a> = (Option<usize>, &'a Id);

/// An argument that a line sets.
struct Arrival<'a> {
    depth: usize,
    arg: &'a Arg,
    occurrences: Occurrences,
}

impl Verifier {
    pub fn new(
        parser: Command,
        program: Arc<Program>,
        metadata: Arc<Metadata>,
        fixed_args: Vec<String>,
        fixed_matches: &ArgMatches,
    ) -> Self {
        let fixed = given(&parser, fixed_matches)
            .map(|arg| (arg.get_id().clone(), occurrences(arg, fixed_matches)))
            .collect();
        Self {
            parser: Mutex::new(parser.no_binary_name(true)),
            program,
            metadata,
            fixed_args,
            fixed,
        }
    }

    pub fn verify(&self, invocation: &Invocation) -> Result<(), Refusal> {
        self.check_parents_lists(invocation)?;
        let mut parser = self.parser.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = match parser
            .try_get_matches_from_mut(self.fixed_args.iter().chain(&invocation.args))
        {
            Ok(matches) => matches,
            Err(error) => {
                let repeated = repeated_option(&parser, &error);
                let clash = repeated.and_then(|id| self.clash_with_pin(&parser, id, invocation));
                return clash.map_or_else(|| refusal(error, invocation), Err);
            }
        };
        let levels = self.levels(&parser, &matches, invocation)?;
        let mut arrivals = arrivals(&levels);
        for (id, fixed) in &self.fixed {
            if arrivals.remove(&slot(&levels, 0, id)).is_none_or(|it| it.occurrences != *fixed) {
                return Err(self.clash_with_pin(&parser, id, invocation).unwrap_or_else(|| {
                    Refusal::forbidden(format!(
                        "The server's owner has set `{id}`, and a call cannot change it."
                    ))
                }));
            }
        }
        arrivals.values().try_for_each(|arrival| check_is_offered(&levels, arrival))?;
        match &invocation.sent {
            Some(sent) => compare(&levels, arrivals, sent, invocation.has_extra_args),
            None => Ok(()),
        }
    }

    /// If `id` is a fixed option that the app pins, no caller is to blame for setting it again.
    fn clash_with_pin(
        &self,
        parser: &Command,
        id: &Id,
        invocation: &Invocation,
    ) -> Option<Refusal> {
        let is_fixed = |arg: &&Arg| arg.get_id() == id && self.fixed.contains_key(id);
        let key = key_of(parser, parser.get_arguments().find(is_fixed)?);
        let chain = self.program.root.chain(&invocation.path);
        chain.iter().any(|it| it.option(&key).is_some_and(|it| it.pinned.is_some())).then(|| {
            Refusal::unavailable(format!(
                "This command sets `{key}` itself, and the server was started with it too."
            ))
            .hint(format!("No call can work until the server's owner leaves `{key}` out."))
        })
    }

    /// Clap's own complaint about such a line would not name the list.
    fn check_parents_lists(&self, invocation: &Invocation) -> Result<(), Refusal> {
        let chain = self.program.root.chain(&invocation.path);
        let runs_on = |sent: &&Sent| {
            let parent = chain
                .get(sent.depth)
                .filter(|it| sent.depth < invocation.path.len() && !it.syntax.commands_end_lists);
            parent.into_iter().flat_map(|it| &it.positionals).any(|it| {
                it.label == sent.key
                    && it.terminator.is_none()
                    && matches!(it.arity, Arity::Many { max: None, .. })
            })
        };
        match invocation.sent.iter().flatten().find(runs_on) {
            Some(sent) => Err(Refusal::invalid(format!(
                "The program would read the subcommand's name as one more value of `{}`.",
                sent.key
            ))
            .hint("Leave that list out.")),
            None => Ok(()),
        }
    }

    /// The commands that the line selects, which must be open to callers and the ones meant.
    fn levels<'a>(
        &'a self,
        parser: &'a Command,
        matches: &'a ArgMatches,
        invocation: &Invocation,
    ) -> Result<Vec<Level<'a>>, Refusal> {
        let unavailable = |name| {
            Refusal::forbidden(format!(
                "The command `{name}` is not available through this server."
            ))
        };
        let mut levels = vec![Level { command: parser, model: &self.program.root, matches }];
        let mut path = Vec::new();
        while let Some((name, matches)) = levels[path.len()].matches.subcommand() {
            let Level { command, model, .. } = levels[path.len()];
            if matches.try_contains_id(EXTERNAL).unwrap_or(false) {
                let is_skipped =
                    self.metadata.along(&path).nth(path.len()).is_some_and(|it| it.skip_external);
                // After `--`, a known name is external to clap, but the app may still act on it.
                if is_skipped || model.subcommand(name).is_some() {
                    return Err(unavailable(name));
                }
                if invocation.sent.is_some() && !invocation.has_extra_args {
                    return Err(Refusal::invalid(format!(
                        "The program would read {name:?} as a subcommand."
                    )));
                }
                break;
            }
            let open = model.subcommand(name).filter(|sub| !sub.hidden && !sub.settings.skip);
            let (command, model) =
                command.find_subcommand(name).zip(open).ok_or_else(|| unavailable(name))?;
            levels.push(Level { command, model, matches });
            path.push(name.to_owned());
        }
        // The owner's rules were applied to `invocation.path`, so no other command may run.
        if *path != *invocation.path {
            let line = [parser.get_name()].into_iter().chain(path.iter().map(String::as_str));
            let line = line.collect::<Vec<_>>().join(" ");
            return Err(Refusal::invalid(format!(
                "The program would read these arguments as the command `{line}`. \
                 If that is meant, use its tool or write its name in full."
            )));
        }
        Ok(levels)
    }
}

/// The root's option that `error` says was given twice.
fn repeated_option<'a>(parser: &'a Command, error: &clap::Error) -> Option<&'a Id> {
    let named = error.get(ContextKind::InvalidArg)?;
    let is_repeat = error.get(ContextKind::PriorArg) == Some(named);
    let is_named = |arg: &&Arg| is_repeat && arg.to_string() == named.to_string();
    parser.get_arguments().find(is_named).map(Arg::get_id)
}

fn refusal(error: clap::Error, invocation: &Invocation) -> Result<(), Refusal> {
    match error.kind() {
        ErrorKind::DisplayVersion if invocation.sent.is_none() => Ok(()),
        ErrorKind::DisplayVersion => {
            Err(Refusal::invalid("The arguments would only print the version."))
        }
        // The app's own help shows the environment's values, and hidden commands if asked.
        ErrorKind::DisplayHelp => {
            Err(Refusal::invalid("The arguments would only print help.").hint("Use the help tool."))
        }
        _ => Err(Refusal::invalid(format!(
            "The program would refuse these arguments: {}",
            explain(error)
        ))),
    }
}

fn slot<'a>(levels: &[Level<'_>], depth: usize, id: &'a Id) -> Slot<'a> {
    let mut all = levels.iter().flat_map(|level| level.command.get_arguments());
    let is_global = all.any(|arg| arg.is_global_set() && arg.get_id() == id);
    ((!is_global).then_some(depth), id)
}

/// What the line sets. For a global argument, the innermost command speaks.
fn arrivals<'a>(levels: &[Level<'a>]) -> BTreeMap<Slot<'a>, Arrival<'a>> {
    let mut arrivals = BTreeMap::new();
    for (depth, level) in levels.iter().enumerate() {
        for arg in given(level.command, level.matches) {
            let arrival = Arrival { depth, arg, occurrences: occurrences(arg, level.matches) };
            arrivals.insert(slot(levels, depth, arg.get_id()), arrival);
        }
    }
    arrivals
}

fn occurrences(arg: &Arg, matches: &ArgMatches) -> Occurrences {
    let id = arg.get_id().as_str();
    let raw = matches.get_raw_occurrences(id).into_iter().flatten();
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let occurrences: Occurrences = raw.map(|words| words.map(text).collect()).collect();
    match arg.get_action() {
        ArgAction::Count => {
            let count = occurrences.concat().first().and_then(|count| count.parse().ok());
            vec![Vec::new(); count.unwrap_or_default()]
        }
        _ => occurrences,
    }
}

fn check_is_offered(levels: &[Level<'_>], arrival: &Arrival<'_>) -> Result<(), Refusal> {
    let Arrival { depth, arg, occurrences } = arrival;
    let command = levels[*depth].command;
    let chain: Vec<_> = levels[..=*depth].iter().map(|level| level.model).collect();
    let declared = declaration(&chain, command, arg);
    let copy = levels[levels.len() - 1].model.option(&key_of(command, arg));
    if declared.is_some_and(|it| it.is_pinned)
        || copy.is_some_and(|it| it.written_at == Some(*depth))
    {
        return Ok(());
    }
    if declared.is_none_or(|it| it.is_hidden) {
        return Err(Refusal::forbidden(format!(
            "`{}` is not available through this server.",
            key_of(command, arg)
        )));
    }
    let hidden_choices: Vec<_> =
        arg.get_possible_values().into_iter().filter(|it| it.is_hide_set()).collect();
    let is_hidden =
        |word: &&String| hidden_choices.iter().any(|it| it.matches(word, arg.is_ignore_case_set()));
    match occurrences.iter().flatten().find(is_hidden) {
        Some(word) => Err(Refusal::invalid(format!(
            "{word:?} is not a choice of `{}`.",
            key_of(command, arg)
        ))),
        None => Ok(()),
    }
}

fn compare<'a>(
    levels: &[Level<'a>],
    mut arrivals: BTreeMap<Slot<'a>, Arrival<'a>>,
    sent: &[Sent],
    has_extra_args: bool,
) -> Result<(), Refusal> {
    for sent in sent {
        let target = target(levels, sent);
        let arrival =
            target.and_then(|arg| arrivals.remove(&slot(levels, sent.depth, arg.get_id())));
        match arrival {
            Some(arrival)
                if sent.negated || is_intact(&arrival, &sent.occurrences, has_extra_args) => {}
            Some(arrival) => {
                return Err(Refusal::invalid(format!(
                    "The program would not receive `{}` as it was sent: it would read {} value(s) \
                     there, and not the same. Change the values, or send fewer parameters at once.",
                    sent.key,
                    arrival.occurrences.concat().len()
                )));
            }
            None => {
                return Err(Refusal::invalid(format!(
                    "The program would not receive `{}`: another argument overrides it or takes \
                     its value.",
                    sent.key
                ))
                .hint("Send fewer parameters at once."));
            }
        }
    }
    match arrivals.into_values().next().filter(|_| !has_extra_args) {
        Some(Arrival { depth, arg, .. }) => Err(Refusal::invalid(format!(
            "The program would read one of the values as `{}`, which was not sent.",
            key_of(levels[depth].command, arg)
        ))),
        None => Ok(()),
    }
}

/// The argument that `sent` is meant for. To clap, a negation is an argument of its own.
fn target<'a>(levels: &[Level<'a>], sent: &Sent) -> Option<&'a Arg> {
    let Level { command, model, .. } = levels.get(sent.depth)?;
    let key = if sent.negated { model.option(&sent.key)?.negations.first()? } else { &sent.key };
    command.get_arguments().find(|arg| key_of(command, arg) == *key)
}

/// Whether the values arrived as sent. `extra_args` stand after the options and before the
/// positionals, so they may add to the end of the one and the start of the other.
fn is_intact(arrival: &Arrival<'_>, sent: &Occurrences, has_extra_args: bool) -> bool {
    let Arrival { arg, occurrences, .. } = arrival;
    let fits = |sent: usize, arrived: usize| sent == arrived || (has_extra_args && sent < arrived);
    if sent.iter().any(Vec::is_empty) {
        // A bare flag arrives with whatever the app fills in for it.
        return fits(sent.len(), occurrences.len())
            && sent
                .iter()
                .zip(occurrences)
                .all(|(sent, arrived)| sent.is_empty() || sent == arrived);
    }
    // A list may be spelled in one occurrence or in several; tuples have their length checked by clap.
    let (sent, arrived) = (sent.concat(), occurrences.concat());
    let is_kept =
        if arg.is_positional() { arrived.ends_with(&sent) } else { arrived.starts_with(&sent) };
    is_kept && fits(sent.len(), arrived.len())
}
