//! The verbs of a program that serves itself, and so need not be named.

use std::process::ExitCode;

use clap::{ArgMatches, Args, FromArgMatches, Parser};

use super::call::CallArgs;
#[cfg(any(feature = "completions", feature = "man", feature = "skill", feature = "spec"))]
use super::extras::Extra;
use super::inspect::InspectArgs;
use super::request::{Flags, Front};
use super::served::Prepared;

/// Serve this program as MCP tools, or try them out
#[derive(Parser)]
#[command(name = "mcp")]
pub(super) enum Verb<Target: Args> {
    /// Serve the tools to an MCP client
    Serve {
        #[command(flatten)]
        flags: Target,
    },
    /// Show the tools
    Inspect {
        #[command(flatten)]
        inspect: InspectArgs,
        #[command(flatten)]
        flags: Target,
    },
    /// Call one tool
    Call {
        #[command(flatten)]
        call: CallArgs,
        #[command(flatten)]
        flags: Target,
    },
    #[cfg(any(feature = "completions", feature = "man", feature = "skill", feature = "spec"))]
    #[command(flatten)]
    Extra(Extra<Target>),
}

pub(super) fn run<F: Front<Target: AsRef<Flags>>>(front: F, matches: &ArgMatches) -> ExitCode {
    let outcome = match Verb::<F::Target>::from_arg_matches(matches)
        .unwrap_or_else(|error| error.exit())
    {
        Verb::Serve { flags } => flags
            .as_ref()
            .enter_project()
            .and_then(|()| front.prepare_for(flags))
            .and_then(Prepared::serve),
        Verb::Inspect { inspect, flags } => front.prepare_for(flags).and_then(|it| inspect.run(it)),
        Verb::Call { call, flags } => front.prepare_for(flags).and_then(|it| call.run(it)),
        #[cfg(any(feature = "completions", feature = "man", feature = "skill", feature = "spec"))]
        Verb::Extra(extra) => extra.run(front),
    };
    outcome.unwrap_or_else(|error| error.report())
}
