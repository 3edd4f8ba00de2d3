//! `mycli mcp`: the verbs, for an app that serves itself.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::CommandFactory;

use super::own_verbs::{self, Verb};
use super::request::{Flags, Front, Request};
use super::served::Served;
use crate::Error;
use crate::config::CommandSettings;
#[cfg(feature = "install")]
use crate::install::Identity;
use crate::model::PathSet;
use crate::server_config::ServerConfig;

type Make = Box<dyn FnOnce(&CommandSettings) -> Result<Served, Error>>;

/// An app, as the verbs need it.
pub(crate) struct AppFront {
    pub name: String,
    /// The app's own command line, for completions and manuals.
    pub command: clap::Command,
    /// The word that leads to the verbs; usually `mcp`.
    pub verbs_word: String,
    /// All the arguments that came before that word.
    pub leading_args: Vec<String>,
    /// The first of them, which choose the app, as the `thing` of `cargo thing` does.
    pub selecting_words: Vec<String>,
    /// They are the name of a cargo plugin.
    pub is_plugin: bool,
    pub make: Make,
}

impl Front for AppFront {
    type Target = Flags;

    fn request(&self, flags: Flags) -> Result<Request, Error> {
        let request = flags.request(ServerConfig::default())?;
        #[cfg(feature = "spec")]
        request.spec.iter().try_for_each(|spec| spec.check_for_app())?;
        Ok(request)
    }

    #[cfg(feature = "spec")]
    fn make(self, request: &mut Request, settings: &CommandSettings) -> Result<Served, Error> {
        let mut served = (self.make)(settings)?;
        match &mut served {
            Served::Commands(served) => request.amend(served, PathSet::default()),
            _ => request.spec.iter().try_for_each(|spec| spec.check_for_toolbox())?,
        }
        Ok(served)
    }

    #[cfg(not(feature = "spec"))]
    fn make(self, _: &mut Request, settings: &CommandSettings) -> Result<Served, Error> {
        (self.make)(settings)
    }

    #[cfg(feature = "install")]
    fn identity(&self, request: &Request) -> Result<Identity, Error> {
        let name = request.setup.options.name.as_ref().unwrap_or(&self.name);
        Ok(Identity::new(name, vec![self.verbs_word.clone(), "serve".to_owned()]))
    }

    fn leading_args(&self) -> &[String] {
        &self.leading_args
    }

    fn command(&self) -> clap::Command {
        let Self { name, verbs_word: word, .. } = self;
        // Built apart, since the app's global options do not apply to the verbs.
        let [app, verbs] =
            [self.command.clone().name(name), app_verbs().name(word)].map(|command| {
                let mut command = command.disable_help_subcommand(true);
                command.build();
                command
            });
        let app = app.subcommand(verbs);
        let whole = match &self.selecting_words[..] {
            [plugin] if self.is_plugin => clap::Command::new(format!("cargo-{plugin}"))
                .disable_help_subcommand(true)
                .subcommand(app.name(plugin)),
            _ => app,
        };
        with_full_names(whole, &[])
    }
}

/// Building gave each command the names of the place where it stood then.
fn with_full_names(command: clap::Command, above: &[String]) -> clap::Command {
    let path = [above, &[command.get_name().to_owned()]].concat();
    command
        .bin_name(path.join(" "))
        .display_name(path.join("-"))
        .mut_subcommands(|sub| with_full_names(sub, &path))
}

/// The `mcp` command, for an app's help and completions.
pub(crate) fn app_verbs() -> clap::Command {
    Verb::<Flags>::command()
}

/// Runs the verb in `args`, the words after `mcp`.
pub(crate) fn run_app(entry: AppFront, args: Vec<OsString>) -> ExitCode {
    #[cfg(feature = "jq")]
    if let Some(code) = crate::pipe::jq::enter(
        &[&entry.selecting_words, std::slice::from_ref(&entry.verbs_word)].concat(),
        &args,
    ) {
        return code;
    }
    let spelling =
        format!("{} {}", entry.command.get_bin_name().unwrap_or(&entry.name), entry.verbs_word);
    let matches = app_verbs().bin_name(spelling).no_binary_name(true).get_matches_from(args);
    own_verbs::run(entry, &matches)
}
