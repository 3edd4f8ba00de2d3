//! The `cli2mcp` program: the verbs, for any other program.

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, CommandFactory, Parser};

use super::call::{CallArgs, Mode};
use super::doctor::DoctorArgs;
use super::extras::Extra;
use super::inspect::{Format, InspectArgs};
use super::items::SET_NAME;
use super::request::{Flags, Front, Item, Request, names_specs};
use super::served::Served;
use super::{items, tool_words};
use crate::Error;
use crate::config::{CommandSettings, WrapOptions, current_folder};
use crate::discover::{Discovery, InProject, TaskSource};
use crate::install::Identity;
use crate::model::PathSet;
use crate::process::{Launcher, program_name};
use crate::server_config::ServerConfig;
use crate::toolbox::Project;
use crate::tools::{Absent, Member, Membership, Programs, ServedProgram, Style};

/// Serve any command-line program as typed MCP tools
#[derive(Parser)]
#[command(
    name = "cli2mcp",
    version,
    defer = true,
    after_help = "Example:\n  claude mcp add git -- cli2mcp wrap git"
)]
enum Verb {
    /// Serve a program's tools, on stdio or over HTTP
    Wrap {
        /// The program: a name on PATH, a path, or Python's `package.module:cli`. A spec file may name it instead
        #[arg(required_unless_present = "spec", help_heading = None)]
        program: Option<String>,
        #[command(flatten)]
        how: How,
    },
    /// Serve several programs as one server
    Serve {
        /// A program, a spec file, or a folder of spec files
        #[arg(value_name = "ITEM", required = true, help_heading = None)]
        items: Vec<String>,
        #[command(flatten)]
        how: How,
    },
    /// Show the tools, and what was not understood
    #[command(override_usage = "cli2mcp inspect [OPTIONS] <ITEM>... [TOOL] [-- <FIXED_ARGS>...]")]
    Inspect {
        /// The program, or the items of `serve`; then any tool, or command, to show in detail
        #[arg(value_name = "ITEM", required_unless_present = "spec", help_heading = None)]
        words: Vec<String>,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        how: How,
    },
    /// Call one tool
    #[command(
        override_usage = "cli2mcp call [OPTIONS] <ITEM>... <TOOL> [JSON] [-- <FIXED_ARGS>...]"
    )]
    Call {
        /// The program, or the items of `serve`; then the tool or the command; then the arguments as a JSON object, or `-` to read them from standard input
        #[arg(value_name = "ITEM", required = true, help_heading = None)]
        words: Vec<String>,
        #[command(flatten)]
        mode: Mode,
        #[command(flatten)]
        how: How,
    },
    #[command(flatten)]
    Extra(Extra<ProgramArgs>),
    /// Check what this machine can enforce, the cache, and the clients' entries. It changes nothing
    Doctor(DoctorArgs),
}

#[derive(Args)]
struct ProgramArgs {
    /// The program, which a spec file may name instead, or the items of `serve`
    #[arg(value_name = "ITEM", required_unless_present = "spec", help_heading = None)]
    words: Vec<String>,
    #[command(flatten)]
    how: How,
}

#[derive(Args, Clone)]
pub(super) struct How {
    /// Arguments that the program gets in every call, such as `-C /repo` or a subcommand
    #[arg(last = true, help_heading = None)]
    fixed_args: Vec<String>,
    #[command(flatten)]
    wrap: WrapOptions,
    #[command(flatten)]
    pub flags: Flags,
}

impl AsRef<Flags> for How {
    fn as_ref(&self) -> &Flags {
        &self.flags
    }
}

impl How {
    pub fn for_one(self, program: Option<String>) -> Result<Request, Error> {
        let Self { fixed_args, wrap, flags } = self;
        flags.request(ServerConfig { program, fixed_args, wrap, ..ServerConfig::default() })
    }

    fn for_set(self, words: Vec<String>) -> Result<Request, Error> {
        let request = self.for_one(None)?;
        Ok(Request { items: items::read(&words, &request)?, words, ..request })
    }
}

struct Wrapper;

impl Front for Wrapper {
    type Target = ProgramArgs;

    fn request(&self, ProgramArgs { mut words, how }: ProgramArgs) -> Result<Request, Error> {
        if is_set(&words) { how.for_set(words) } else { how.for_one(words.pop()) }
    }

    fn make(self, request: &mut Request, settings: &CommandSettings) -> Result<Served, Error> {
        if request.items.is_empty() {
            return Ok(Served::Commands(served_program(request, settings)?));
        }
        let name = settings.tools.name.clone().unwrap_or_else(|| SET_NAME.to_owned());
        let membership =
            Membership::new(&name, request.items.iter().map(|it| it.name.clone()).collect());
        let mut programs = Programs { name, members: Vec::new(), absent: Vec::new() };
        for Item { name, request } in std::mem::take(&mut request.items) {
            match request.and_then(|request| member(request, settings, &membership)) {
                Ok(member) => programs.members.push(member),
                Err(why) => programs.absent.push(Absent { name, why }),
            }
        }
        Ok(Served::Set(programs))
    }

    fn identity(&self, request: &Request) -> Result<Identity, Error> {
        let name = request.setup.options.name.clone();
        if !request.words.is_empty() {
            return Ok(Identity::of_set(name.as_deref().unwrap_or(SET_NAME), &request.words));
        }
        let program = program_of(request)?;
        Ok(Identity::new(
            &name.unwrap_or_else(|| program_name(program)),
            vec!["wrap".to_owned(), program.to_owned()],
        ))
    }

    fn leading_args(&self) -> &[String] {
        &[]
    }

    fn command(&self) -> clap::Command {
        Verb::command()
    }
}

fn is_set(words: &[String]) -> bool {
    words.len() > 1 || words.iter().any(|word| names_specs(word))
}

fn member(
    mut request: Request,
    server: &CommandSettings,
    set: &Membership,
) -> Result<Member, Error> {
    request.fill_env()?;
    let mut settings = request.setup.options.resolve()?.commands;
    settings.jobs.limits.own_secrets.clone_from(&server.jobs.limits.own_secrets);
    let program = ServedProgram { set: Some(set.clone()), ..served_program(&request, &settings)? };
    Ok(Member {
        program,
        settings,
        declared_names: request.spec.iter().flat_map(|spec| spec.tool_names()).collect(),
    })
}

pub(super) fn served_program(
    request: &Request,
    settings: &CommandSettings,
) -> Result<ServedProgram, Error> {
    let ServerConfig { fixed_args, wrap, .. } = &request.setup;
    let program = program_of(request)?;
    let launcher = Launcher {
        directory: settings.directory.clone(),
        hidden: settings.jobs.limits.hidden.clone(),
        hidden_in_project: settings.jobs.limits.hidden_in_project.clone(),
        masked_variables: settings.jobs.masked_variables.clone(),
        ..Launcher::find(program, wrap.launcher.as_deref(), &settings.environment)?.direct()?
    };
    let name = program_name(program);
    let skipped = request.spec.iter().flat_map(|spec| spec.skipped());
    let rules = settings.rules.exclude.iter().map(String::as_str).chain(skipped);
    let excluded = PathSet::of_rules(rules, &name, fixed_args);
    let discovery =
        Discovery::new(&launcher.without_stub(), &name, fixed_args.clone(), wrap, excluded.clone());
    let discovery = discovery
        .with_probe_files(request.spec.iter().flat_map(|spec| spec.probe_files()).collect());

    let project = Arc::new(Project::new(settings.directory.as_deref()));
    let tasks = request.spec.as_ref().and_then(|spec| spec.tasks());
    let source = TaskSource::new(
        InProject::source(discovery, project.clone()),
        (&launcher, &name, fixed_args),
        project.clone(),
        tasks,
        excluded.clone(),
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
        set: None,
    };
    request.amend(&mut served, excluded);
    Ok(served)
}

fn program_of(request: &Request) -> Result<&str, Error> {
    request.setup.program.as_deref().ok_or_else(|| {
        Error::new("the spec file names no program")
            .hint("give PROGRAM, or add `program = \"NAME\"`")
    })
}

fn inspect(mut words: Vec<String>, format: Format, how: How) -> Result<ExitCode, Error> {
    let (setup, folder) = (how.clone().for_one(None)?.setup, current_folder()?);
    let tool = tool_words::take_for_inspect(&mut words, &setup, |program, path| {
        let alone = ProgramArgs { words: vec![program.to_owned()], how: how.clone() };
        let is_known = Wrapper.prepare_for(alone).map_or(Ok(false), |it| it.knows_start_of(path));
        // Preparing enters `--directory`, which may be relative.
        std::env::set_current_dir(folder).ok();
        is_known
    })?;
    let prepared = Wrapper.prepare_for(ProgramArgs { words, how })?;
    InspectArgs { tool, format }.run(prepared)
}

fn call(mut words: Vec<String>, mode: Mode, how: How) -> Result<ExitCode, Error> {
    let setup = how.clone().for_one(None)?.setup;
    let arguments = tool_words::take_arguments(&mut words, &setup);
    let tool = tool_words::take_for_call(&mut words, &setup)?;
    let prepared = Wrapper.prepare_for(ProgramArgs { words, how })?;
    CallArgs { tool, arguments, mode }.run(prepared)
}

/// Runs `cli2mcp` with the process's arguments.
pub fn main() -> ExitCode {
    if let Some(code) = crate::pipe::jq::enter(&[], &Vec::from_iter(std::env::args_os().skip(1))) {
        return code;
    }
    crate::server::share_one_heap();
    if let Some(code) = super::adapter::enter() {
        return code;
    }
    let serve = |request: Result<Request, Error>| Wrapper.prepare(&mut request?)?.serve();
    let outcome = match Verb::parse() {
        Verb::Wrap { program, how } => {
            serve(how.flags.enter_project().and_then(|()| how.for_one(program)))
        }
        Verb::Serve { items, how } => {
            serve(how.flags.enter_project().and_then(|()| how.for_set(items)))
        }
        Verb::Inspect { words, format, how } => inspect(words, format, how),
        Verb::Call { words, mode, how } => call(words, mode, how),
        Verb::Extra(extra) => extra.run(Wrapper),
        Verb::Doctor(doctor) => doctor.run(),
    };
    outcome.unwrap_or_else(|error| error.report())
}
