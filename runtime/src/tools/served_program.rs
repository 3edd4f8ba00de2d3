//! What a wrapped program and a derived app each supply in order to be served.

use std::sync::Arc;
use std::time::Duration;

use crate::argv::Sent;
use crate::model::CommandPath;
use crate::output::OutputStore;
use crate::process::Launcher;
use crate::refusal::Refusal;
use crate::source::Source;
use crate::toolbox::{BoxFuture, Context, Project, Reply};

/// A program to serve.
pub(crate) struct ServedProgram {
    /// What people type to run it.
    pub name: String,
    /// The version that the server reports.
    pub version: String,
    /// What a model should know first, in place of the usual words.
    pub instructions: Option<String>,
    /// How it is started, with its environment.
    pub launcher: Launcher,
    /// Where its calls run.
    pub project: Arc<Project>,
    /// Arguments that follow the launcher in every call.
    pub fixed_args: Vec<String>,
    /// Where its model and its help come from.
    pub source: Arc<dyn Source>,
    /// The app itself, when the server runs inside it.
    pub in_process: Option<Arc<dyn InProcess>>,
    /// How its tools are presented.
    pub style: Style,
    /// Present if it is one of several programs.
    pub set: Option<Membership>,
}

/// What the programs of one server share.
#[derive(Clone)]
pub(crate) struct Membership {
    /// What the names of our own tools start with.
    pub name: String,
    /// Kept output, so that one can read what another printed.
    pub store: Arc<OutputStore>,
    /// What each of them is called.
    pub programs: Vec<String>,
}

impl Membership {
    pub fn new(name: &str, programs: Vec<String>) -> Self {
        Self { name: name.to_owned(), programs, store: Arc::default() }
    }
}

/// How tools are presented. The default suits a program that is run for each call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    /// Tool names are the commands' own, without `{app}_`.
    pub bare_tool_names: bool,
    /// Parameter names, and bare tool names, are in camelCase.
    pub camel_case: bool,
    /// No tool takes `stdin_text`, `working_dir` or `extra_args`.
    pub no_process_parameters: bool,
    /// Neither the help and run tools nor `extra_args` are offered.
    pub no_hatches: bool,
}

/// A command line that is about to run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Invocation {
    /// The words after the launcher and the fixed arguments.
    pub args: Vec<String>,
    /// The command that they select, as far as the model can tell.
    pub path: CommandPath,
    /// What a typed call sent; `None` for the run tool.
    pub sent: Option<Vec<Sent>>,
    /// The call has `extra_args`, so the parser may see more than `sent`.
    pub has_extra_args: bool,
}

/// An app that serves itself, and so can check a call exactly or run it in the process.
pub(crate) trait InProcess: Send + Sync {
    /// Checks that the app's own parser reads the line as it was meant, and that the line reaches
    /// nothing hidden.
    ///
    /// # Errors
    /// Why the call is refused, for a model to read.
    fn verify(&self, invocation: &Invocation) -> Result<(), Refusal>;

    /// Whether the command at `path` runs in this process.
    fn handles(&self, path: &[String]) -> bool;

    /// Runs a command that it [`handles`](Self::handles).
    fn run(
        &self,
        invocation: Invocation,
        limit: Option<Duration>,
        context: Context,
    ) -> BoxFuture<'_, Reply>;

    /// Releases the app's state. It runs once, before the server exits.
    fn close(&self) -> BoxFuture<'_, ()>;
}
