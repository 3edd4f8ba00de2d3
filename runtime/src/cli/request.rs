//! What a verb was asked to work on: its flags, and the spec file that they name.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::served::{Prepared, Served};
use crate::Error;
use crate::config::{CommandSettings, Options};
use crate::install::{Identity, current_folder};
use crate::log::start_log;
use crate::model::PathSet;
use crate::spec::{ServerConfig, Spec};
use crate::toolbox::with_home;
use crate::tools::ServedProgram;

/// The flags that `cli2mcp` and `mycli mcp` share.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Flags {
    /// Take options and corrections from this TOML file
    #[arg(long, value_name = "FILE", help_heading = "Tools")]
    spec: Option<PathBuf>,
    /// Say on stderr what is probed, chosen and run [env: CLI2MCP_LOG]
    #[arg(short, long, help_heading = None)]
    verbose: bool,
    #[command(flatten)]
    options: Options,
}

pub(super) struct Request {
    /// What was typed.
    pub typed: ServerConfig,
    pub spec_path: Option<PathBuf>,
    pub spec: Option<Arc<Spec>>,
    /// Both together.
    pub setup: ServerConfig,
    pub verbose: bool,
}

/// What differs between `cli2mcp` and an app that serves itself.
pub(super) trait Front: Sized {
    /// The arguments that say what is served.
    type Target: Args;

    fn request(&self, target: Self::Target) -> Result<Request, Error>;

    /// Called once the request's variables have values and its folder is the current one.
    fn make(self, request: &Request, settings: &CommandSettings) -> Result<Served, Error>;

    fn identity(&self, request: &Request) -> Result<Identity, Error>;

    /// The app's own options, which were typed before the verb.
    fn leading_args(&self) -> &[String];

    /// The whole command line, for completions and manuals.
    fn command(&self) -> clap::Command;

    fn prepare(self, request: &mut Request) -> Result<Prepared, Error> {
        request.setup.fill_env(request.spec.as_deref())?;
        request.setup.anchor(&current_folder()?);
        if let Some(folder) = &request.setup.options.directory {
            std::env::set_current_dir(folder).map_err(|error| {
                Error::new(format!("cannot start in --directory {}: {error}", folder.display()))
            })?;
        }
        let settings = request.setup.options.resolve()?;
        start_log(request.verbose, &settings.server.redactor);
        Ok(Prepared { served: self.make(request, &settings.commands)?, settings })
    }

    fn prepare_for(self, target: Self::Target) -> Result<Prepared, Error> {
        let mut request = self.request(target)?;
        self.prepare(&mut request)
    }
}

impl Request {
    /// Puts the spec file, if there is one, between `served` and its source.
    pub fn amend(&self, served: &mut ServedProgram, excluded: PathSet) {
        if let Some(spec) = &self.spec {
            served.source = spec.over(served.source.clone(), &served.name, excluded);
            served.instructions = self.setup.instructions.clone().or(served.instructions.take());
        }
    }
}

impl Flags {
    /// Reads the spec file. `rest` is whatever else was typed.
    pub fn request(self, rest: ServerConfig) -> Result<Request, Error> {
        let typed = ServerConfig { options: self.options, ..rest };
        let spec_path = self.spec.as_deref().map(with_home);
        let spec = spec_path.as_deref().map(Spec::load).transpose()?.map(Arc::new);
        let setup =
            spec.as_ref().map_or_else(|| Ok(typed.clone()), |it| it.beneath(typed.clone()))?;
        Ok(Request { typed, spec_path, spec, setup, verbose: self.verbose })
    }
}
