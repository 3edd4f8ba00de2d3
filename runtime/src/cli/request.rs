//! What a verb was asked to work on: its flags, and the spec file that they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::project;
use super::served::{Prepared, Served};
use crate::Error;
use crate::config::{CommandSettings, Options, current_folder};
#[cfg(feature = "install")]
use crate::install::Identity;
use crate::log::start_log;
use crate::model::PathSet;
use crate::secrets::Redactor;
use crate::server_config::ServerConfig;
#[cfg(feature = "spec")]
use crate::spec::Spec;
use crate::toolbox::with_home;
use crate::tools::ServedProgram;

// The flags that `cli2mcp` and `mycli mcp` share. A doc comment on flags would replace the help of each verb.
#[derive(Args, Clone)]
pub(super) struct Flags {
    /// Take options and corrections from this TOML file
    #[cfg(feature = "spec")]
    #[arg(long, value_name = "FILE", help_heading = "Tools")]
    pub spec: Option<PathBuf>,
    /// Say on stderr what is probed, chosen and run [env: CLI2MCP_LOG]
    #[arg(short, long, help_heading = None)]
    verbose: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Default)]
pub(super) struct Request {
    /// What was typed.
    pub typed: ServerConfig,
    pub spec_path: Option<PathBuf>,
    #[cfg(feature = "spec")]
    pub spec: Option<Arc<Spec>>,
    /// Both together.
    pub setup: ServerConfig,
    pub verbose: bool,
    /// For a set: the words that name its programs.
    pub words: Vec<String>,
    pub items: Vec<Item>,
}

/// One program of a set.
pub(super) struct Item {
    pub name: String,
    pub request: Result<Request, Error>,
}

/// What differs between `cli2mcp` and an app that serves itself.
pub(super) trait Front: Sized {
    /// The arguments that say what is served.
    type Target: Args;

    fn request(&self, target: Self::Target) -> Result<Request, Error>;

    /// Called once the request's variables have values and its folder is the current one.
    fn make(self, request: &mut Request, settings: &CommandSettings) -> Result<Served, Error>;

    #[cfg(feature = "install")]
    fn identity(&self, request: &Request) -> Result<Identity, Error>;

    /// The app's own options, which were typed before the verb.
    fn leading_args(&self) -> &[String];

    /// The whole command line, for completions and manuals.
    fn command(&self) -> clap::Command;

    fn prepare(self, request: &mut Request) -> Result<Prepared, Error> {
        request.fill_env()?;
        request.setup.anchor(&current_folder()?);
        if let Some(folder) = &request.setup.options.directory {
            std::env::set_current_dir(folder).map_err(|error| {
                Error::new(format!("cannot start in --directory {}: {error}", folder.display()))
            })?;
        }
        let mut settings = request.setup.options.resolve()?;
        if !request.items.is_empty() {
            settings.server.redactor = request.redactor_of_items()?;
        }
        start_log(request.verbose, &settings.server.redactor);
        Ok(Prepared { served: self.make(request, &settings.commands)?, settings })
    }

    fn prepare_for(self, target: Self::Target) -> Result<Prepared, Error> {
        let mut request = self.request(target)?;
        self.prepare(&mut request)
    }
}

impl Request {
    /// This one, and that of each item which could be read.
    #[cfg(feature = "install")]
    pub fn with_items(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.items.iter().flat_map(|it| &it.request))
    }

    /// The spec files of the program, or of the items.
    #[cfg(feature = "install")]
    pub fn specs(&self) -> impl Iterator<Item = &Arc<Spec>> {
        self.with_items().flat_map(|it| &it.spec)
    }

    pub fn fill_env(&mut self) -> Result<(), Error> {
        #[cfg(feature = "spec")]
        if let Some(spec) = &self.spec {
            return self.setup.fill_env(|index, cause| spec.report_variable(index, cause));
        }
        self.setup.fill_env(|_, _| None)
    }

    /// The logs are the whole server's, so they mask what any item does.
    fn redactor_of_items(&self) -> Result<Arc<Redactor>, Error> {
        let all = || self.items.iter().flat_map(|it| &it.request).map(|it| &it.setup.options);
        let redact_env = all().flat_map(|it| it.redact_env.clone()).collect();
        let env = all().flat_map(|it| it.env.clone()).collect();
        Ok(Options { redact_env, env, ..Options::default() }.resolve()?.server.redactor)
    }

    /// Puts the spec file, if there is one, between `served` and its source.
    #[cfg(feature = "spec")]
    pub fn amend(&self, served: &mut ServedProgram, excluded: PathSet) {
        if let Some(spec) = &self.spec {
            served.source = spec.over(served.source.clone(), &served.name, excluded);
            served.instructions = self.setup.instructions.clone().or(served.instructions.take());
        }
    }
}

impl Flags {
    /// Starts in the client's project, for a server that a client starts.
    pub fn enter_project(&self) -> Result<(), Error> {
        let Options { http, root, hide, .. } = &self.options;
        let limit = [("--root", root), ("--hide", hide)]
            .into_iter()
            .find(|(_, paths)| paths.iter().any(|path| is_relative(path)));
        if http.is_some() { Ok(()) } else { project::enter(limit.map(|(flag, _)| flag)) }
    }

    /// Reads the spec file. `rest` is whatever else was typed.
    pub fn request(self, rest: ServerConfig) -> Result<Request, Error> {
        let relative_hide =
            self.options.hide.iter().filter(|path| is_relative(path)).cloned().collect();
        let typed = ServerConfig { options: Options { relative_hide, ..self.options }, ..rest };
        let request =
            Request { setup: typed.clone(), typed, verbose: self.verbose, ..Request::default() };
        #[cfg(feature = "spec")]
        if let Some(path) = self.spec.as_deref().map(with_home) {
            let spec = Arc::new(Spec::load(&path)?);
            let setup = spec.beneath(request.setup)?;
            return Ok(Request { spec_path: Some(path), spec: Some(spec), setup, ..request });
        }
        Ok(request)
    }
}

fn is_relative(path: &Path) -> bool {
    with_home(path).is_relative()
}

/// Whether `word` names spec files, and so can be no program of `wrap`.
pub(super) fn names_specs(word: &str) -> bool {
    let path = with_home(Path::new(word));
    // `git` is the program, even beside a folder of that name.
    word.ends_with(".toml")
        || (path.is_dir()
            && (word.contains(std::path::is_separator) || which::which(word).is_err()))
}

impl AsRef<Self> for Flags {
    fn as_ref(&self) -> &Self {
        self
    }
}
