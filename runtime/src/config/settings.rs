//! The part of the options that each consumer gets, with defaults filled in and values checked.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::options::ListingMode;
use crate::secrets::Redactor;

/// What the protocol's side of a server needs, whatever its tools are.
pub(crate) struct ServerSettings {
    pub max_calls: usize,
    pub max_waiting: usize,
    pub audit: Option<PathBuf>,
    pub redactor: Arc<Redactor>,
    /// `None` means stdio.
    pub http: Option<HttpSettings>,
}

pub(crate) struct HttpSettings {
    pub address: String,
    pub token_file: Option<PathBuf>,
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

/// What only a program's commands can honour.
#[derive(Clone)]
pub(crate) struct CommandSettings {
    pub tools: ToolSettings,
    pub rules: OwnerRules,
    pub jobs: JobSettings,
    pub environment: Environment,
    /// The folder that the owner chose for calls.
    pub directory: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub(crate) struct ToolSettings {
    /// What tool names start with, in place of the program's name.
    pub name: Option<String>,
    pub listing: ListingMode,
    pub inherit: bool,
    pub has_hatches: bool,
}

/// The rules that name commands and options, and so need the whole model.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OwnerRules {
    pub groups: Vec<String>,
    pub exclude: Vec<String>,
    pub confirm: Vec<String>,
    pub deny_option: Vec<String>,
    pub reads: Vec<String>,
    /// Only commands that are declared read-only may run.
    pub declared_read_only: bool,
}

#[derive(Clone)]
pub(crate) struct JobSettings {
    pub time_limit: Option<Duration>,
    pub detach_after: Option<Duration>,
    /// This process is still there after a call, to see a job to its end.
    pub outlives_calls: bool,
    /// The most characters of a result.
    pub max_output: usize,
    pub limits: KernelLimits,
    /// The variables whose values the redactor masks.
    pub masked_variables: Vec<String>,
    pub redactor: Arc<Redactor>,
}

/// What the kernel holds every call to.
#[derive(Clone, Debug)]
pub(crate) struct KernelLimits {
    pub roots: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// These start from the project, which a client may move.
    pub hidden_in_project: Vec<PathBuf>,
    pub read_only: bool,
    pub allow_network: bool,
    /// The files that hold the server's own secrets, which no read may open.
    pub own_secrets: Vec<PathBuf>,
}

/// The variables of a program, as the owner wrote them.
#[derive(Clone, Default)]
pub(crate) struct Environment {
    /// Each is `NAME=VALUE`.
    pub assigned: Vec<String>,
    /// The names of those of ours that it gets even with `clear`.
    pub passed: Vec<String>,
    pub clear: bool,
}

impl CommandSettings {
    /// The first flag given that only a process of its own can honour.
    pub fn process_limit(&self) -> Option<&'static str> {
        self.jobs.limits.flag().or(self.environment.clear.then_some("--clear-env"))
    }
}

impl KernelLimits {
    /// Whether a read has sockets, given what its declaration says.
    pub fn gives_network(&self, declared: Option<bool>) -> bool {
        self.allow_network || (!self.read_only && declared == Some(true))
    }

    /// The flag that puts them in force, if any does.
    pub fn flag(&self) -> Option<&'static str> {
        if self.read_only {
            Some("--read-only")
        } else if !self.roots.is_empty() {
            Some("--root")
        } else {
            (!self.hidden.is_empty()).then_some("--hide")
        }
    }
}
