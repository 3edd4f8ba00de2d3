//! Learns a Python or Node program from its own parser objects, and another from its framework's dump.
//!
//! The program is asked for `--help` with a reader injected through the environment (see
//! `runtime/readers`). The reader waits for the parser that is about to answer, reports it, and
//! ends the process. If it never fires, the program only prints its help.

mod cursor;
mod dump;
mod explorer;
mod fixed_root;
mod injection;
mod inputs;
mod interpreter;
mod report;
mod reported_command;
mod tidy;

use std::collections::HashMap;

use crate::Error;
use crate::model::{CommandPath, PathSet};
use crate::process::Prober;
pub(crate) use explorer::{ParserModel, Part};
pub(crate) use interpreter::{handovers, is_shim, shebang};

/// Reads the parser that `fixed_args` lead to. `None`, with nothing run, if the program is plainly
/// neither Python nor Node, and has no dump.
///
/// # Errors
/// Why the parser could not be read, for the program's owner.
pub(crate) fn learn(
    prober: &Prober,
    name: &str,
    fixed_args: &[String],
    excluded: &PathSet,
) -> Result<Option<ParserModel>, Error> {
    if let Some(model) = dump::learn(prober, name, fixed_args, excluded) {
        return Ok(Some(model));
    }
    let Some(start) = interpreter::how_to_start(prober.launcher(), fixed_args) else {
        return Ok(None);
    };
    let reader = injection::Reader::new(prober, start);
    explorer::Explorer::new(&reader, name, fixed_args, excluded).learn().map(Some)
}

/// Reads some of the [`parts`](ParserModel::parts) of `model`, in one run.
pub(crate) fn read_parts(
    prober: &Prober,
    (name, fixed_args, excluded): (&str, &[String], &PathSet),
    model: &ParserModel,
    paths: &[CommandPath],
    low_priority: bool,
) -> Result<HashMap<CommandPath, Part>, Error> {
    let start = interpreter::how_to_start(prober.launcher(), fixed_args);
    let reader = injection::Reader::new(prober, start.ok_or_else(|| Error::new("it has changed"))?);
    explorer::Explorer::new(&reader, name, fixed_args, excluded).read_parts(
        model,
        paths,
        low_priority,
    )
}

/// The hash of the report on the root as it is now, to compare with [`ParserModel::digest`].
pub(crate) fn observe(prober: &Prober, fixed_args: &[String]) -> Option<u64> {
    if let Some(model) = dump::learn(prober, "", fixed_args, &PathSet::default()) {
        return Some(model.digest);
    }
    let start = interpreter::how_to_start(prober.launcher(), fixed_args)?;
    injection::Reader::new(prober, start).read(fixed_args).ok().map(|report| report.digest())
}

/// The same for one of [`ParserModel::branch_digests`].
pub(crate) fn observe_branch(prober: &Prober, fixed_args: &[String], name: &str) -> Option<u64> {
    let start = interpreter::how_to_start(prober.launcher(), fixed_args)?;
    let mut report = injection::Reader::new(prober, start).read_branch(fixed_args, name).ok()?;
    let digests = report.branch_digests();
    // The root's hash tells a command that has gone from one that gave no answer.
    digests.get(name).or(digests.get("")).copied()
}
