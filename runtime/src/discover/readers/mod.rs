//! Learns a Python or Node program from its own parser objects.
//!
//! The program is asked for `--help` with a reader injected through the environment (see
//! `runtime/readers`). The reader waits for the parser that is about to answer, reports it, and
//! ends the process. If it never fires, the program only prints its help.

mod cursor;
mod explorer;
mod fixed_root;
mod injection;
mod inputs;
mod interpreter;
mod report;
mod reported_command;
mod tidy;

use crate::Error;
use crate::model::PathSet;
use crate::process::Prober;
pub(crate) use explorer::ParserModel;
pub(crate) use interpreter::{is_shim, shebang};

/// Reads the parser that `fixed_args` lead to. `None`, with nothing run, if the program is plainly
/// neither Python nor Node.
///
/// # Errors
/// Why the parser could not be read, for the program's owner.
pub(crate) fn learn(
    prober: &Prober,
    name: &str,
    fixed_args: &[String],
    excluded: &PathSet,
) -> Result<Option<ParserModel>, Error> {
    let Some(start) = interpreter::how_to_start(prober.launcher(), fixed_args) else {
        return Ok(None);
    };
    let reader = injection::Reader::new(prober, start);
    explorer::Explorer::new(&reader, name, fixed_args, excluded).learn().map(Some)
}

/// The hash of the report on the root as it is now, to compare with [`ParserModel::digest`].
pub(crate) fn observe(prober: &Prober, fixed_args: &[String]) -> Option<u64> {
    let start = interpreter::how_to_start(prober.launcher(), fixed_args)?;
    injection::Reader::new(prober, start).read(fixed_args).ok().map(|report| report.digest())
}
