//! The one place where an app is configured.

use std::any::Any;
use std::ffi::OsString;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::Arc;

use clap::{ArgMatches, FromArgMatches};

use super::definition::Definition;
use super::handler::State;
use super::launch::AppConfig;
use super::metadata::Metadata;
use crate::toolbox::Toolbox;
use crate::{Error, model};

type Convert<P> = fn(&mut ArgMatches) -> Result<P, clap::Error>;

/// A clap app that can serve itself. It parses to `P`, and its handlers share a state `S`.
///
/// ```no_run
/// # use cli2mcp::McpTools;
/// # #[derive(clap::Parser, McpTools)]
/// # struct Cli {}
/// let cli = Cli::app().bare_tool_names().instructions("Search before you edit.").parse_or_serve();
/// ```
#[must_use = "call `parse_or_serve`"]
pub struct App<P, S = ()> {
    setup: AppConfig,
    convert: Convert<P>,
    state: PhantomData<fn() -> S>,
}

impl App<ArgMatches> {
    /// An app that was written with clap's builder. [`adjust`](Self::adjust) takes the place of
    /// the `#[mcp]` attributes.
    pub fn from_command(command: clap::Command) -> Self {
        Self::new(command, |_| {}, |matches| Ok(std::mem::take(matches)))
    }
}

impl<P> App<P> {
    pub(super) fn new(
        command: clap::Command,
        metadata: fn(&mut Metadata),
        convert: Convert<P>,
    ) -> Self {
        Self {
            setup: AppConfig::new(Definition::new(command, metadata)),
            convert,
            state: PhantomData,
        }
    }

    /// Builds the state that handlers share from `C`, a type that is flattened into the root, or
    /// `()`. Call this first, so that the other closures are given the state.
    ///
    /// `build` runs once, outside any async runtime, and only if a verb or a handler needs the
    /// state. If it fails, the program exits with status 2.
    pub fn state<C, S, E>(mut self, build: impl FnOnce(C) -> Result<S, E> + 'static) -> App<P, S>
    where
        C: FromArgMatches,
        S: Any + Send + Sync,
        E: Display,
    {
        self.setup.build_state = Some(Box::new(|matches| {
            let config = C::from_arg_matches(matches)
                .map_err(|error| Error::new(super::dry_parser::explain(error)))?;
            build(config).map(State::new).map_err(|error| Error::new(format!("{error:#}")))
        }));
        App { setup: self.setup, convert: self.convert, state: PhantomData }
    }
}

impl<P, S: Any + Send + Sync> App<P, S> {
    /// Names tools after their commands alone, without `{app}_`.
    pub fn bare_tool_names(mut self) -> Self {
        self.setup.style.bare_tool_names = true;
        self
    }

    /// Writes parameter names, and bare tool names, in camelCase.
    pub fn camel_case(mut self) -> Self {
        self.setup.style.camel_case = true;
        self
    }

    /// Offers neither the help and run tools nor `extra_args`.
    pub fn no_hatches(mut self) -> Self {
        self.setup.style.no_hatches = true;
        self
    }

    /// Gives no tool `stdin_text`, `working_dir` or `extra_args`.
    pub fn no_process_parameters(mut self) -> Self {
        self.setup.style.no_process_parameters = true;
        self
    }

    /// What an agent should know before its first call.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.setup.instructions = Some(text.into());
        self
    }

    /// Serves on stdio when started with no arguments, or with `#[mcp(config)]` options alone.
    pub fn serve_by_default(mut self) -> Self {
        self.setup.definition.serves_by_default = true;
        self
    }

    /// The command that leads to `serve` and the other verbs. It is `mcp`, or `mcp-cli` if the app
    /// has an `mcp` command of its own.
    pub fn verbs_word(mut self, word: impl Into<String>) -> Self {
        self.setup.definition.chosen_word = Some(word.into());
        self
    }

    /// Serves only the tools, by name, for which `is_enabled` holds. No call reaches the other
    /// commands, which still run from a shell.
    pub fn enable(mut self, is_enabled: impl Fn(&S, &str) -> bool + 'static) -> Self {
        self.setup.filters.push(Box::new(move |state, tool| is_enabled(&state.get(), tool)));
        self
    }

    /// Changes the model of the root command before it is served.
    pub fn adjust(mut self, change: impl FnOnce(&S, &mut model::Command) + 'static) -> Self {
        self.setup.adjustments.push(Box::new(|state, root| change(&state.get(), root)));
        self
    }

    /// Serves this toolbox in place of the app's commands, through the same verbs. The server
    /// then ends with [`Toolbox::close`] rather than [`on_exit`](Self::on_exit).
    pub fn toolbox(mut self, make: impl FnOnce(Arc<S>) -> Arc<dyn Toolbox> + 'static) -> Self {
        self.setup.make_toolbox = Some(Box::new(|state| make(state.get())));
        self
    }

    /// Awaits `close` once: before the server exits, or after a handler has run from a shell.
    pub fn on_exit<F>(mut self, close: impl FnOnce(Arc<S>) -> F + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.setup.close = Some(Box::new(|state| Box::pin(close(state.get()))));
        self
    }

    /// Parses the command line and returns it, unless it asks for an `mcp` verb or for a command
    /// that has a handler. Those are carried out here, and the process exits.
    pub fn parse_or_serve(self) -> P {
        self.parse_or_serve_from(std::env::args_os())
    }

    /// Like [`parse_or_serve`](Self::parse_or_serve), for an app that prepares its own command
    /// line. The first word is the program's name.
    pub fn parse_or_serve_from(self, argv: impl IntoIterator<Item = impl Into<OsString>>) -> P {
        self.try_parse_or_serve_from(argv).unwrap_or_else(|error| error.exit())
    }

    /// Like [`parse_or_serve`](Self::parse_or_serve), for an app that reports clap's errors itself.
    ///
    /// # Errors
    /// As for [`clap::Parser::try_parse`], help and the version included.
    pub fn try_parse_or_serve(self) -> Result<P, clap::Error> {
        self.try_parse_or_serve_from(std::env::args_os())
    }

    /// Like [`try_parse_or_serve`](Self::try_parse_or_serve), with the app's own command line.
    ///
    /// # Errors
    /// As for [`clap::Parser::try_parse_from`].
    pub fn try_parse_or_serve_from(
        self,
        argv: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<P, clap::Error> {
        let argv: Vec<_> = argv.into_iter().map(Into::into).collect();
        let (mut command, mut matches) = self.setup.parse_or_serve(&argv)?;
        (self.convert)(&mut matches).map_err(|error| error.format(&mut command))
    }
}
