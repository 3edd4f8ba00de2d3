//! `mycli mcp`: the verbs, for an app that serves itself.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::call::CallArgs;
use super::extras::Extra;
use super::inspect::InspectArgs;
use super::request::{Flags, Front, Request};
use super::served::{Prepared, Served};
use crate::Error;
use crate::config::CommandSettings;
use crate::install::Identity;
use crate::model::PathSet;
use crate::spec::ServerConfig;

type Make = Box<dyn FnOnce(&CommandSettings) -> Result<Served, Error>>;

/// An app, as the verbs need it.
pub(crate) struct AppFront {
    pub name: String,
    /// The app's own command line, for completions and manuals.
    pub command: clap::Command,
    /// The word that leads to the verbs; usually `mcp`.
    pub verbs_word: String,
    /// The app's own arguments that came before that word.
    pub fixed_args: Vec<String>,
    pub make: Make,
}

/// Serve this program as MCP tools, or try them out
#[derive(Parser)]
#[command(name = "mcp")]
enum Verb {
    /// Serve the tools, on stdio or over HTTP
    Serve {
        #[command(flatten)]
        flags: Flags,
    },
    /// Show the tools
    Inspect {
        #[command(flatten)]
        inspect: InspectArgs,
        #[command(flatten)]
        flags: Flags,
    },
    /// Call one tool
    Call {
        #[command(flatten)]
        call: CallArgs,
        #[command(flatten)]
        flags: Flags,
    },
    #[command(flatten)]
    Extra(Extra<Flags>),
}

impl Front for AppFront {
    type Target = Flags;

    fn request(&self, flags: Flags) -> Result<Request, Error> {
        let request = flags.request(ServerConfig::default())?;
        request.spec.iter().try_for_each(|spec| spec.check_for_app())?;
        Ok(request)
    }

    fn make(self, request: &mut Request, settings: &CommandSettings) -> Result<Served, Error> {
        let mut served = (self.make)(settings)?;
        match &mut served {
            Served::Commands(served) => request.amend(served, PathSet::default()),
            _ => request.spec.iter().try_for_each(|spec| spec.check_for_toolbox())?,
        }
        Ok(served)
    }

    fn identity(&self, request: &Request) -> Result<Identity, Error> {
        let name = request.setup.options.name.as_ref().unwrap_or(&self.name);
        Ok(Identity::new(name, vec![self.verbs_word.clone(), "serve".to_owned()]))
    }

    fn leading_args(&self) -> &[String] {
        &self.fixed_args
    }

    fn command(&self) -> clap::Command {
        let Self { name, verbs_word: word, .. } = self;
        let app = self.command.clone().name(name).bin_name(name);
        let verbs = app_verbs().name(word).bin_name(format!("{name} {word}"));
        // Built apart, since the app's global options do not apply to the verbs.
        let [app, verbs] = [app, verbs.display_name(format!("{name}-{word}"))].map(|command| {
            let mut command = command.disable_help_subcommand(true);
            command.build();
            command
        });
        app.subcommand(verbs)
    }
}

/// The `mcp` command, for an app's help and completions.
pub(crate) fn app_verbs() -> clap::Command {
    Verb::command()
}

/// Runs the verb in `args`, the words after `mcp`.
pub(crate) fn run_app(entry: AppFront, args: Vec<OsString>) -> ExitCode {
    #[cfg(feature = "jq")]
    if let Some(code) = crate::pipe::jq::enter(std::slice::from_ref(&entry.verbs_word), &args) {
        return code;
    }
    let spelling = format!("{} {}", entry.name, entry.verbs_word);
    let matches = app_verbs().bin_name(spelling).no_binary_name(true).get_matches_from(args);
    let outcome = match Verb::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Verb::Serve { flags } => {
            flags.enter_project();
            entry.prepare_for(flags).and_then(Prepared::serve)
        }
        Verb::Inspect { inspect, flags } => entry.prepare_for(flags).and_then(|it| inspect.run(it)),
        Verb::Call { call, flags } => entry.prepare_for(flags).and_then(|it| call.run(it)),
        Verb::Extra(extra) => extra.run(entry),
    };
    outcome.unwrap_or_else(|error| error.report())
}
