//! The verbs that write something for people or clients, rather than use the tools.

use super::print::print;
use crate::install;
use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::install::InstallArgs;
use super::request::Front;
use super::{completions, skill, spec};
use crate::Error;
use crate::install::Destination;

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Extra<Target: Args> {
    /// Add the server to a client's configuration
    Install {
        #[command(flatten)]
        install: InstallArgs,
        #[command(flatten)]
        target: Target,
    },
    /// Remove the server from a client's configuration
    Uninstall {
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        target: Target,
    },
    /// Print a spec file that describes the tools, to keep or to correct
    Spec {
        /// Print the JSON Schema of spec files instead
        #[arg(long, exclusive = true)]
        schema: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Print a SKILL.md that teaches a model to use the tools
    Skill {
        #[command(flatten)]
        target: Target,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command
    #[cfg(feature = "man")]
    Man {
        /// The folder to write them to
        #[arg(value_name = "DIR")]
        folder: Option<std::path::PathBuf>,
    },
}

impl<Target: Args> Extra<Target> {
    pub fn run(self, front: impl Front<Target = Target>) -> Result<ExitCode, Error> {
        let text = match self {
            Self::Install { install, target } => install.run(&front, front.request(target)?)?,
            Self::Uninstall { destination, target } => {
                install::uninstall(&front.identity(&front.request(target)?)?, &destination)?
            }
            Self::Spec { schema: true, .. } => format!("{:#}\n", crate::spec::json_schema()),
            Self::Spec { target, .. } => spec::write(front.request(target)?, front)?,
            Self::Skill { target } => front.prepare_for(target)?.use_once(None, skill::write)?,
            Self::Completions { shell } => completions::script(shell, front.command()),
            #[cfg(feature = "man")]
            Self::Man { folder } => completions::manual(front.command(), folder.as_deref())?,
        };
        print(&text);
        Ok(ExitCode::SUCCESS)
    }
}
