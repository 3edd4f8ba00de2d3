//! Where a model comes from: another program, an app itself, or a spec file over either.

mod demand;
mod focus;

use std::sync::Arc;
use std::time::Instant;

use crate::Error;
use crate::model::{CommandPath, Program};
use crate::policy::HelpPath;
pub(crate) use demand::{Demand, Hold};
pub(crate) use focus::Focus;

/// What a source has to tell.
pub(crate) enum Learned<'a> {
    /// The whole model will take a while, and [`Source::learn_part`] answers until then.
    OnDemand(Foreknown),
    /// What the program says that it is, which a handshake waits for.
    Summary(&'a str),
    /// The model so far, in which the commands still to learn are marked `unexplored`, or missing.
    Partial(&'a Program),
    /// What was kept for a listing: the names nearest to the root, and the everyday commands in full.
    /// The flag is for the receiver to set if that is enough.
    Outline(&'a Program, &'a mut bool),
    /// The whole model.
    Complete(Arc<Program>),
}

/// What a declaration says before anything is learned.
#[derive(Clone, Default)]
pub(crate) struct Foreknown {
    /// The commands that must be learned for the listing that it declares.
    pub everyday: Option<Focus>,
    /// What the program is.
    pub summary: Option<String>,
}

/// How much of what was learned to compare with the program. Its files are always compared.
#[derive(Clone, Debug)]
pub(crate) enum Check {
    Files,
    /// The root, and a few commands that gave no answer in time or answered only in a project's folder.
    Start,
    /// This command, unless this process has already asked about it.
    Used(CommandPath),
    /// The same for each command on the way to it, since a rule reaches their options too.
    Guarded(CommandPath),
    /// All that was asked about these commands before this moment.
    Again(Focus, Instant),
    /// The same, for every command that the owner has named, once a rule or an entry has not matched.
    Rules(Focus, Instant),
}

/// Produces a model. Its methods block, and are called on threads of their own.
pub(crate) trait Source: Send + Sync {
    /// Learns the program at the pace of `demand` and tells `publish`, last with
    /// [`Learned::Complete`]. Calling it again abandons the earlier call.
    ///
    /// # Errors
    /// Only for the owner's mistakes. What cannot be understood goes into [`Program::notes`].
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error>;

    /// A model in which the commands in `focus` are learned, and others may be `unexplored`.
    /// `None` if only the whole will do.
    fn learn_part(&self, _focus: &Focus) -> Option<Program> {
        None
    }

    /// The same for a listing. A source may keep the result as an [outline](Learned::Outline).
    fn learn_outline(&self, focus: &Focus) -> Option<Program> {
        self.learn_part(focus)
    }

    /// Whether a listing holds for as long as the program's files do, whatever the project is.
    fn can_keep_listing(&self) -> bool {
        false
    }

    /// What [`keep_listing`](Self::keep_listing) was last given under `key`, if the program's files are the same.
    fn kept_listing(&self, _key: &str) -> Option<String> {
        None
    }

    /// Keeps a finished listing for the next start. `key` tells apart the options that shape one.
    fn keep_listing(&self, _key: &str, _listing: &str) {}

    /// Whether the program is still the one that was learned. If not, it must be learned again.
    fn is_current(&self, _check: &Check) -> bool {
        true
    }

    /// Whether [`is_current`](Self::is_current) would run the program, and so take long.
    fn must_probe_for(&self, _check: &Check) -> bool {
        false
    }

    /// Whether a listing must be checked, as the project's files change while people work, or its folder has changed.
    fn follows_project(&self) -> bool {
        false
    }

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
