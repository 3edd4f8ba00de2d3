//! The programs of a set, as its owner named them.

use std::sync::Arc;

use crate::Error;
use crate::config::CommandSettings;
use crate::tools::commands::Commands;
use crate::tools::served_program::ServedProgram;

pub(crate) struct Programs {
    /// What the names of our own tools start with.
    pub name: String,
    pub members: Vec<Member>,
    pub absent: Vec<Absent>,
}

pub(crate) struct Member {
    pub program: ServedProgram,
    pub settings: CommandSettings,
    /// The tool names that its spec file gives, which need not start with its own name.
    pub declared_names: Vec<String>,
}

/// One that cannot be served.
#[derive(Clone)]
pub(crate) struct Absent {
    pub name: String,
    pub why: Error,
}

/// A member that is being served.
pub(super) struct Started {
    pub commands: Arc<Commands>,
    pub declared_names: Vec<String>,
}

impl Started {
    /// The word that its commands and tools start with.
    pub fn name(&self) -> &str {
        &self.commands.serving.app
    }
}
