//! `mycli-mcp`: the verbs, for a Python package whose `ClickMCP` has handed over to this program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;
use serde::Deserialize;

use super::own_verbs::{self, Verb};
use super::request::{Front, Request};
use super::served::Served;
use super::wrap::{How, served_program};
use crate::Error;
use crate::config::{CommandSettings, Options, WrapOptions};
use crate::install::{Identity, Script};
use crate::process::{join_launcher, program_name};
use crate::server_config::ServerConfig;
use crate::tools::ServedProgram;

/// Holds an [`Adapter`] as JSON. Other users could read it in an argument.
const VARIABLE: &str = "CLI2MCP_ADAPTER";

/// What the package's author wrote, and what Python found out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adapter {
    app: String,
    version: String,
    launcher: Vec<String>,
    env: BTreeMap<String, String>,
    exclude: Vec<String>,
    escape_hatches: bool,
    inherit_group_options: bool,
    spec: Option<PathBuf>,
    /// What starts the adapter itself.
    command: String,
    args: Vec<String>,
}

impl Front for Adapter {
    type Target = How;

    fn request(&self, mut how: How) -> Result<Request, Error> {
        let authors = ServerConfig {
            program: Some(self.app.clone()),
            wrap: WrapOptions {
                launcher: Some(join_launcher(&self.launcher)?),
                ..WrapOptions::default()
            },
            options: Options {
                env: self.env.iter().map(|(name, value)| format!("{name}={value}")).collect(),
                exclude: self.exclude.clone(),
                no_escape_hatches: !self.escape_hatches,
                no_inherit: !self.inherit_group_options,
                ..Options::default()
            },
            ..ServerConfig::default()
        };
        // The script adds its own file at each start, so an entry must not name it.
        let owners_spec = how.flags.spec.clone();
        how.flags.spec = how.flags.spec.or(self.spec.clone());
        let request = how.for_one(None)?;
        let spec_path = owners_spec.and(request.spec_path);
        let mut setup = authors.beneath(request.setup)?;
        // A file that `spec` wrote names the author's variables without their values.
        setup
            .options
            .env
            .retain(|name| !self.env.contains_key(name) || std::env::var_os(name).is_some());
        Ok(Request { setup, spec_path, ..request })
    }

    fn make(self, request: &mut Request, settings: &CommandSettings) -> Result<Served, Error> {
        Ok(Served::Commands(ServedProgram {
            version: self.version,
            ..served_program(request, settings)?
        }))
    }

    fn identity(&self, request: &Request) -> Result<Identity, Error> {
        let name = request.setup.options.name.as_ref().unwrap_or(&self.app);
        Ok(Identity {
            script: Some(Script { app: self.app.clone(), command: self.command.clone() }),
            ..Identity::new(name, vec!["serve".into()])
        })
    }

    fn leading_args(&self) -> &[String] {
        &self.args
    }

    fn command(&self) -> clap::Command {
        let name = match self.args.last() {
            Some(_) => format!("{}-mcp", self.app),
            None => program_name(&self.command),
        };
        let about = format!(
            "Serve {} as MCP tools, or try them out. With no command it serves, and takes the options of `serve`",
            self.app
        );
        Verb::<How>::command().name(&name).bin_name(name).version(&self.version).about(about)
    }
}

/// Runs the adapter that started this process, if one did. Call it before any thread starts.
pub(super) fn enter() -> Option<ExitCode> {
    let text = std::env::var(VARIABLE).ok()?;
    // SAFETY: there is no other thread yet. A `cli2mcp` that the program runs must not see it.
    unsafe { std::env::remove_var(VARIABLE) };
    let adapter: Adapter = match serde_json::from_str(&text) {
        Ok(adapter) => adapter,
        Err(error) => {
            let error =
                Error::new(format!("the Python module and this program do not match: {error}"));
            return Some(error.hint("install click2mcp-rs again").report());
        }
    };
    let mut args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let is_option_of_serve = |word: &OsString| {
        word.as_encoded_bytes().starts_with(b"-")
            && !["-h", "--help", "-V", "--version"].iter().any(|it| word == it)
    };
    if args.first().is_none_or(is_option_of_serve) {
        args.insert(0, "serve".into());
    }
    let matches = adapter.command().no_binary_name(true).get_matches_from(args);
    Some(own_verbs::run(adapter, &matches))
}
