//! The options of a server, as flags and as the `[options]` table of a spec file.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::is_default;

/// A build that would refuse a flag still parses it, to say why, but its help leaves it out.
const LACKS_SANDBOX: bool = !cfg!(all(feature = "sandbox", unix));
const LACKS_HTTP: bool = !cfg!(feature = "http");

/// Which tools are listed.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ListingMode {
    /// Every command while that fits 48 tools and 32 kB; past that, the everyday ones and search
    #[default]
    Auto,
    /// Every command, in full
    All,
    /// One tool that finds commands and one that calls them
    Search,
}

/// What a program is learned from.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SourceChoice {
    /// Its own parser where that can be read, else its help, completions and manual
    #[default]
    Auto,
    /// Its help text alone
    Help,
}

// How another program is started and learned.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Learning the program")]
pub(crate) struct WrapOptions {
    /// Start the program with this command, such as `python -m mycli` or `ssh HOST mycli`
    #[arg(long, value_name = "COMMAND")]
    #[serde(skip_serializing_if = "is_default")]
    pub launcher: Option<String>,
    /// What to learn the program from [default: auto]
    #[arg(long, value_name = "SOURCE")]
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<SourceChoice>,
    /// Ask for help without the sandbox, for launchers that need the network
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub trust_help: bool,
    /// Leave out the built-in corrections for this program, if there are any
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub no_profile: bool,
    /// Learn the program again, ignoring the cache
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub refresh: bool,
}

// What is served, how calls run, and what they may do.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Tools")]
pub(crate) struct Options {
    /// The name that starts every tool's name [default: the program's]
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Which tools to list [default: auto]
    #[arg(long, value_name = "MODE")]
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<ListingMode>,
    /// Give typed tools only to these commands and those below them, as `pr` or `repo.view`
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',')]
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    /// Leave the options of parent commands out of the schemas
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub no_inherit: bool,
    /// Offer neither the help and run tools nor `extra_args`
    #[arg(long)]
    #[serde(skip_serializing_if = "is_default")]
    pub no_escape_hatches: bool,
    /// Run in this folder [default: the client's project]
    #[arg(long, value_name = "DIR", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub directory: Option<PathBuf>,
    /// Set a variable for the program; a name alone takes the value that it has here
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub env: Vec<String>,
    /// End a call after this many seconds [default: never]
    #[arg(long, value_name = "SECS", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: Option<f64>,
    /// After this many seconds, return the output so far and a handle, and let the call run on [default: 50]
    #[arg(long, value_name = "SECS", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub detach_after: Option<f64>,
    /// Keep a caller waiting for as long as its call runs
    #[arg(long, help_heading = "Calls", conflicts_with = "detach_after")]
    #[serde(skip_serializing_if = "is_default")]
    pub no_detach: bool,

    /// Keep this many characters of a result [default: 40000]
    #[arg(long, value_name = "CHARS", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub max_output: Option<usize>,
    /// Run this many calls at once [default: 32]
    #[arg(long, value_name = "N", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub max_calls: Option<usize>,
    /// Let this many more calls wait their turn [default: 128]
    #[arg(long, value_name = "N", help_heading = "Calls")]
    #[serde(skip_serializing_if = "is_default")]
    pub max_queue: Option<usize>,
    /// Refuse these commands, and those below them, whichever tool asks
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',', help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
    /// Refuse this option, whichever tool asks, as `--deny-option=--force`
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true, help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub deny_option: Vec<String>,
    /// Ask the person before these commands run; `.` means every command
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',', help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub confirm: Vec<String>,
    /// Declare that these commands, and those below them, only read, so that they need no approval
    #[arg(long, value_name = "COMMANDS", value_delimiter = ',', help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub reads: Vec<String>,

    /// Make this file or folder unreadable to every call
    #[arg(long, value_name = "PATH", help_heading = "Limits", hide = LACKS_SANDBOX)]
    #[serde(skip_serializing_if = "is_default")]
    pub hide: Vec<PathBuf>,
    // Those of them that were typed as relative paths, as they were typed.
    #[arg(skip)]
    #[serde(skip)]
    pub relative_hide: Vec<PathBuf>,

    /// Allow writes only in this folder
    #[arg(long, value_name = "DIR", help_heading = "Limits", hide = LACKS_SANDBOX)]
    #[serde(skip_serializing_if = "is_default")]
    pub root: Vec<PathBuf>,
    /// Allow no writes, no sockets and no reading of credential stores
    #[arg(long, help_heading = "Limits", hide = LACKS_SANDBOX)]
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// Allow reads to use sockets; with --read-only, only declared reads then run
    #[arg(long, help_heading = "Limits", hide = LACKS_SANDBOX)]
    #[serde(skip_serializing_if = "is_default")]
    pub allow_network: bool,
    /// Give the program PATH and the variables named here, and no others of ours
    #[arg(long, help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub clear_env: bool,
    /// With --clear-env: pass this variable on
    #[arg(long, value_name = "NAME", help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub pass_env: Vec<String>,
    /// Mask this variable's value in all output
    #[arg(long, value_name = "NAME", help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub redact_env: Vec<String>,
    /// Append a line of JSON to this file for each call or refusal
    #[arg(long, value_name = "FILE", help_heading = "Limits")]
    #[serde(skip_serializing_if = "is_default")]
    pub audit: Option<PathBuf>,
    /// Serve Streamable HTTP at this port or address instead of stdio
    #[arg(long, value_name = "ADDR", help_heading = "Sharing", hide = LACKS_HTTP)]
    #[serde(skip_serializing_if = "is_default")]
    pub http: Option<String>,
    /// Read the bearer token from this file [default: $CLI2MCP_TOKEN, else a new token]
    #[arg(long, value_name = "FILE", help_heading = "Sharing", hide = LACKS_HTTP)]
    #[serde(skip_serializing_if = "is_default")]
    pub token_file: Option<PathBuf>,
    /// Also accept requests for this host name
    #[arg(long, value_name = "HOST", help_heading = "Sharing", hide = LACKS_HTTP)]
    #[serde(skip_serializing_if = "is_default")]
    pub allow_host: Vec<String>,
    /// Also accept requests from this web origin
    #[arg(long, value_name = "ORIGIN", help_heading = "Sharing", hide = LACKS_HTTP)]
    #[serde(skip_serializing_if = "is_default")]
    pub allow_origin: Vec<String>,
}

impl Options {
    /// Every path among them.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { root, hide, audit, token_file, directory, .. } = self;
        root.iter_mut().chain(hide).chain(audit).chain(token_file).chain(directory)
    }
}
