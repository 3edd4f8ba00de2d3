//! The verbs that write something for people or clients, rather than use the tools.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::completions;
#[cfg(feature = "install")]
use super::install::InstallArgs;
use super::print::print;
use super::request::Front;
use crate::Error;
#[cfg(feature = "install")]
use crate::install::{self, Destination};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Extra<Target: Args> {
    /// Add the server to a client's configuration
    #[cfg(feature = "install")]
    Install {
        #[command(flatten)]
        install: InstallArgs,
        #[command(flatten)]
        target: Target,
    },
    /// Remove the server from a client's configuration
    #[cfg(feature = "install")]
    Uninstall {
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        target: Target,
    },
    /// Print a spec file that describes the tools, to keep or to correct
    #[cfg(feature = "spec")]
    Spec {
        /// Print the JSON Schema of spec files instead
        #[arg(long, exclusive = true)]
        schema: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Print a SKILL.md that teaches an agent to use the tools
    #[cfg(feature = "skill")]
    Skill {
        #[command(flatten)]
        target: Target,
    },
    /// Print a completion script for a shell
    #[cfg(feature = "completions")]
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
    /// Uses the type in a build where no verb does.
    #[cfg(not(any(feature = "skill", feature = "spec")))]
    #[command(skip)]
    Never(std::convert::Infallible, std::marker::PhantomData<Target>),
}

impl<Target: Args> Extra<Target> {
    pub fn run(self, front: impl Front<Target = Target>) -> Result<ExitCode, Error> {
        let text = match self {
            #[cfg(feature = "install")]
            Self::Install { install, target } => install.run(&front, front.request(target)?)?,
            #[cfg(feature = "install")]
            Self::Uninstall { destination, target } => {
                install::uninstall(&front.identity(&front.request(target)?)?, &destination)?
            }
            #[cfg(feature = "spec")]
            Self::Spec { schema: true, .. } => format!("{:#}\n", crate::spec::json_schema()),
            #[cfg(feature = "spec")]
            Self::Spec { target, .. } => super::spec::write(front.request(target)?, front)?,
            #[cfg(feature = "skill")]
            Self::Skill { target } => {
                front.prepare_for(target)?.use_once(None, super::skill::write)?
            }
            #[cfg(feature = "completions")]
            Self::Completions { shell } => completions::script(shell, front.command()),
            #[cfg(feature = "man")]
            Self::Man { folder } => completions::manual(front.command(), folder.as_deref())?,
        };
        print(&text);
        Ok(ExitCode::SUCCESS)
    }
}
