//! Learns a Python or Node program from its own parser objects.
//!
//! The program is asked for `--help` with a reader injected through the environment (`python/`,
//! `node/`). The reader waits for the parser that is about to answer, reports it in the model's
//! serialised form, and ends the process. If it never fires, the program only prints its help.

mod explorer;
mod injection;
mod inputs;
mod interpreter;
mod place;
mod report;
mod rooting;
mod tidy;

use std::path::PathBuf;

use crate::model::Program;
use crate::process::{Launcher, Prober};
pub(crate) use inputs::items;
pub(crate) use interpreter::shebang;

/// What a program's parser told.
#[derive(Debug)]
pub(crate) struct ParserModel {
    /// Its commands. Those that could not be read are `unexplored`, and have a note.
    pub program: Program,
    /// The files that define it: its interpreter, its script and the modules that it imported.
    pub files: Vec<PathBuf>,
}

/// Reads the parser that `fixed_args` lead to. `None`, with nothing run, if the program is plainly
/// neither Python nor Node.
///
/// # Errors
/// Why the parser could not be read, for the program's owner.
pub(crate) fn learn(
    prober: &Prober,
    launcher: &Launcher,
    name: &str,
    fixed_args: &[String],
    excluded: &[Vec<String>],
) -> Result<Option<ParserModel>, String> {
    let Some(start) = interpreter::how_to_start(launcher, fixed_args) else { return Ok(None) };
    let reader = injection::Reader::new(prober, launcher, start);
    explorer::Explorer::new(&reader, name, fixed_args, excluded).learn().map(Some)
}
