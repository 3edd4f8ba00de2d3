//! The `cli2mcp` program: the verbs, for any other program.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, CommandFactory, Parser};

use super::call::CallArgs;
use super::extras::Extra;
use super::inspect::InspectArgs;
use super::request::{Flags, Front, Request};
use super::served::{Prepared, Served};
use crate::Error;
use crate::config::{CommandSettings, WrapOptions};
use crate::discover::{Discovery, TaskSource};
use crate::install::Identity;
use crate::model::PathSet;
use crate::process::Launcher;
use crate::spec::ServerConfig;
use crate::toolbox::Project;
use crate::tools::{ServedProgram, Style};

/// Serve any command-line program as typed MCP tools
#[derive(Parser)]
#[command(
    name = "cli2mcp",
    version,
    after_help = "Example:\n  claude mcp add git -- cli2mcp wrap git"
)]
enum Verb {
    /// Serve a program's tools, on stdio or over HTTP
    Wrap {
        #[command(flatten)]
        target: ProgramArgs,
    },
    /// Show a program's tools, and what was not understood
    Inspect {
        #[command(flatten)]
        program: Named,
        #[command(flatten)]
        inspect: InspectArgs,
        #[command(flatten)]
        how: How,
    },
    /// Call one tool
    Call {
        #[command(flatten)]
        program: Named,
        #[command(flatten)]
        call: CallArgs,
        #[command(flatten)]
        how: How,
    },
    #[command(flatten)]
    Extra(Extra<ProgramArgs>),
}

#[derive(Args)]
struct ProgramArgs {
    #[command(flatten)]
    program: Named,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
struct Named {
    /// The program: a name on PATH, or a path. A spec file may name it instead
    #[arg(required_unless_present = "spec", help_heading = None)]
    program: Option<String>,
}

#[derive(Args)]
struct How {
    /// Arguments that the program gets in every call, such as `-C /repo` or a subcommand
    #[arg(last = true, help_heading = None)]
    fixed_args: Vec<String>,
    #[command(flatten)]
    wrap: WrapOptions,
    #[command(flatten)]
    flags: Flags,
}

struct Wrapper;

impl Front for Wrapper {
    type Target = ProgramArgs;

    fn request(
        &self,
        ProgramArgs { program: Named { program }, how }: ProgramArgs,
    ) -> Result<Request, Error> {
        let How { fixed_args, wrap, flags } = how;
        flags.request(ServerConfig { program, fixed_args, wrap, ..ServerConfig::default() })
    }

    fn make(self, request: &Request, settings: &CommandSettings) -> Result<Served, Error> {
        let ServerConfig { fixed_args, wrap, .. } = &request.setup;
        let program = program_of(request)?;
        let launcher = Launcher {
            directory: settings.directory.clone(),
            hidden: settings.jobs.limits.hidden.clone(),
            ..Launcher::find(program, wrap.launcher.as_deref(), &settings.environment)?
        };
        let name = program_name(program);
        let skipped = request.spec.iter().flat_map(|spec| spec.skipped());
        let rules = settings.rules.exclude.iter().map(String::as_str).chain(skipped);
        let excluded = PathSet::of_rules(rules, &name, fixed_args);
        let discovery =
            Discovery::new(&launcher, &name, fixed_args.clone(), wrap, excluded.clone());
        let discovery = discovery
            .with_probe_files(request.spec.iter().flat_map(|spec| spec.probe_files()).collect());

        let project = Arc::new(Project::new(settings.directory.as_deref()));
        let tasks = request.spec.as_ref().and_then(|spec| spec.tasks());
        let source = TaskSource::new(
            Arc::new(discovery),
            (&launcher, &name, fixed_args),
            project.clone(),
            tasks,
        );
        let mut served = ServedProgram {
            name,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            instructions: None,
            launcher,
            fixed_args: fixed_args.clone(),
            project,
            source: Arc::new(source),
            in_process: None,
            style: Style::default(),
        };
        request.amend(&mut served, excluded);
        Ok(Served::Commands(served))
    }

    fn identity(&self, request: &Request) -> Result<Identity, Error> {
        let program = program_of(request)?;
        let name = request.setup.options.name.clone().unwrap_or_else(|| program_name(program));
        Ok(Identity::new(&name, ["wrap".to_owned(), program.to_owned()]))
    }

    fn leading_args(&self) -> &[String] {
        &[]
    }

    fn command(&self) -> clap::Command {
        command()
    }
}

fn program_of(request: &Request) -> Result<&str, Error> {
    request.setup.program.as_deref().ok_or_else(|| {
        Error::new("the spec file names no program")
            .hint("give PROGRAM, or add `program = \"NAME\"`")
    })
}

/// Where the spec file names the program, gives back a first word that `is_tool` says is not it.
fn take_tool(
    request: &mut Request,
    is_tool: impl Fn(&str, &str) -> bool,
) -> Result<Option<String>, Error> {
    let (Some(spec), Some(word)) = (&request.spec, &request.typed.program) else { return Ok(None) };
    let without = spec.beneath(ServerConfig { program: None, ..request.typed.clone() })?;
    if !without.program.as_ref().is_some_and(|program| is_tool(word, program)) {
        return Ok(None);
    }
    request.setup = without;
    Ok(request.typed.program.take())
}

fn inspect(target: ProgramArgs, mut args: InspectArgs) -> Result<ExitCode, Error> {
    let mut request = Wrapper.request(target)?;
    if args.tool.is_none() {
        args.tool = take_tool(&mut request, |word, program| {
            !word.contains(std::path::is_separator) && program_name(word) != program_name(program)
        })?;
    }
    args.run(Wrapper.prepare(&mut request)?)
}

fn call(target: ProgramArgs, mut args: CallArgs) -> Result<ExitCode, Error> {
    let mut request = Wrapper.request(target)?;
    let is_json = |word: &String| word == "-" || word.trim_start().starts_with('{');
    let is_one_short = args.arguments.is_none() && args.tool.as_ref().is_none_or(is_json);
    if let Some(tool) = take_tool(&mut request, |_, _| is_one_short)? {
        args.arguments = args.tool.replace(tool);
    }
    args.run(Wrapper.prepare(&mut request)?)
}

/// The file's name, without an ending that only says how it is run.
fn program_name(program: &str) -> String {
    const ENDINGS: [&str; 9] = ["exe", "cmd", "bat", "py", "js", "mjs", "cjs", "sh", "rb"];
    let path = Path::new(program);
    let has_ending = path
        .extension()
        .is_some_and(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let name = if has_ending { path.file_stem() } else { path.file_name() };
    name.map_or(program.into(), |name| name.to_string_lossy().into_owned())
}

/// The command line of `cli2mcp`.
fn command() -> clap::Command {
    Verb::command()
}

/// Runs `cli2mcp` with the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Verb::parse() {
        Verb::Wrap { target } => Wrapper.prepare_for(target).and_then(Prepared::serve),
        Verb::Inspect { program, inspect: args, how } => {
            inspect(ProgramArgs { program, how }, args)
        }
        Verb::Call { program, call: args, how } => call(ProgramArgs { program, how }, args),
        Verb::Extra(extra) => extra.run(Wrapper),
    };
    outcome.unwrap_or_else(|error| error.report())
}
