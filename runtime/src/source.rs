//! Where a model comes from: another program, an app itself, or a spec file over either.

use std::sync::Arc;

use crate::Error;
use crate::model::Program;
use crate::policy::HelpPath;

/// What a source has to tell.
pub(crate) enum Learned<'a> {
    /// The model so far, in which the commands still to learn are marked `unexplored`. Its root
    /// lists every top-level command.
    Partial(&'a Program),
    /// A whole model. A later one replaces it.
    Complete(Arc<Program>),
}

/// Produces a model. Its methods block, and are called on threads of their own.
pub(crate) trait Source: Send + Sync {
    /// Learns the program and tells `publish`, with [`Learned::Complete`] at least once. It may go
    /// on to check a cached model, and publish a different one.
    ///
    /// # Errors
    /// Only for the owner's mistakes. What cannot be understood goes into [`Program::notes`].
    fn learn(&self, publish: &mut dyn FnMut(Learned<'_>)) -> Result<(), Error>;

    /// The help of the command at `path`, which holds names from `program`, free of secrets.
    ///
    /// # Errors
    /// Why there is none, for a model to read.
    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error>;

    /// Whether [`help`](Self::help) asks inside a sandbox, and so may be given a path that is not
    /// in the model.
    fn confines_help(&self) -> bool {
        false
    }
}
