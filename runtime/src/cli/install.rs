//! `install`: from what was typed to an entry that does not depend on where it was typed.

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;

use super::request::{Front, Request};
use crate::Error;
use crate::install::{self, ClientEntry, Destination, current_folder};
use crate::log::start_log;
use crate::process::Launcher;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct InstallArgs {
    #[command(flatten)]
    destination: Destination,
    /// Write the entry without starting it first
    #[arg(long, help_heading = "Client")]
    no_check: bool,
}

impl InstallArgs {
    pub fn run(self, front: &impl Front, mut request: Request) -> Result<String, Error> {
        if request.setup.options.http.is_some() {
            return Err(Error::new(
                "a client starts its entry on stdio, so --http cannot be carried",
            )
            .hint("run the server yourself, and give the client its address"));
        }
        let here = current_folder()?;
        request.setup.fill_env(request.spec.as_deref())?;
        request.setup.anchor(&here);
        let settings = request.setup.options.resolve()?;
        start_log(request.verbose, &settings.server.redactor);
        if let (Some(program), None) = (&mut request.setup.program, &request.setup.wrap.launcher) {
            let found = Launcher::find(program, None, &settings.commands.environment)?;
            *program = found.executable.to_string_lossy().into_owned();
        }
        #[cfg(feature = "wrap")]
        if request.setup.program.is_some()
            && !request.setup.wrap.trust_help
            && let Some(why) = crate::process::why_unconfined()
        {
            eprintln!("note: {}", crate::discover::unconfined_notice(&why));
        }
        let identity = front.identity(&request)?;
        let Request { typed: mut flags, spec_path, spec, mut setup, .. } = request;
        let mut env = BTreeMap::from_iter(setup.take_env_values());
        flags.take_env_values();
        // What the spec file assigns is read from there at each start.
        let is_named = |name: &String| spec.iter().any(|spec| spec.needs_variable(name));
        env.retain(|name, _| flags.options.env.contains(name) || is_named(name));
        flags.anchor(&here);
        flags.program = setup.program;
        flags.wrap.refresh = false;
        let mut read = variables(&front.command());
        read.extend(setup.options.pass_env.iter().chain(&setup.options.redact_env).cloned());
        for name in read {
            if std::env::var_os(&name).is_some()
                && !env.contains_key(&name)
                && !install::reaches_server(&name)
            {
                eprintln!(
                    "note: {name} is set here, but not in the entry; --env {name} carries it"
                );
            }
        }
        let entry = ClientEntry {
            identity,
            leading_args: front.leading_args().to_vec(),
            flags,
            spec: spec_path.map(|path| here.join(path).components().collect()),
            env,
            has_directory: setup.options.directory.is_some(),
        };
        install::install(entry, &setup.fixed_args, &self.destination, !self.no_check)
    }
}

/// The variables that an app's arguments read.
fn variables(command: &clap::Command) -> BTreeSet<String> {
    let own = command.get_arguments().filter_map(|arg| Some(arg.get_env()?.to_str()?.to_owned()));
    own.chain(command.get_subcommands().flat_map(variables)).collect()
}
