//! Carries out a command line: one of our verbs, a handler, or neither.

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;
use std::sync::Arc;

use clap::ArgMatches;

use super::definition::{Definition, VerbRequest, given};
use super::dry_parser::{concealed, explain, inert, without_environment};
use super::handler::{Line, State, supervise};
use super::handler_threads::HandlerThreads;
use super::in_process::{Close, InProcessApp};
use super::metadata::Metadata;
use super::program_within::Selection;
use super::verify::Verifier;
use super::walker::{key_of, walk_built};
use super::{declared, field_names, missing_derive};
use crate::cli::{self, AppFront, Served};
use crate::config::CommandSettings;
use crate::model::{self, Program};
use crate::process::Launcher;
use crate::toolbox::Project;
use crate::toolbox::Toolbox;
use crate::tools::{ServedProgram, Style, tool_name};
use crate::{Error, server};

/// Set for the app's subprocesses, whose errors a caller reads.
const SERVED_VARIABLE: &str = "CLI2MCP_SERVED";

type BuildState = Box<dyn FnOnce(&ArgMatches) -> Result<State, Error>>;
type Filter = Box<dyn Fn(&State, &str) -> bool>;
type Adjustment = Box<dyn FnOnce(&State, &mut model::Command)>;
type MakeToolbox = Box<dyn FnOnce(&State) -> Arc<dyn Toolbox>>;

/// All that an [`App`](super::App) was told, without its types.
pub(super) struct AppConfig {
    pub definition: Definition,
    pub style: Style,
    pub instructions: Option<String>,
    pub build_state: Option<BuildState>,
    pub filters: Vec<Filter>,
    pub adjustments: Vec<Adjustment>,
    pub make_toolbox: Option<MakeToolbox>,
    pub close: Option<Close>,
    /// The first words of the process's command line, which the app removed before we saw it.
    removed_words: Vec<OsString>,
}

impl AppConfig {
    pub fn new(definition: Definition) -> Self {
        Self {
            definition,
            style: Style::default(),
            instructions: None,
            build_state: None,
            filters: Vec::new(),
            adjustments: Vec::new(),
            make_toolbox: None,
            close: None,
            removed_words: Vec::new(),
        }
    }

    /// Returns only for a line that the app itself is to act on.
    pub fn parse_or_serve(
        mut self,
        argv: &[OsString],
    ) -> Result<(clap::Command, ArgMatches), clap::Error> {
        self.definition.plugin_word = self.definition.plugin_word_in(argv);
        let within = self.definition.program_started_by(argv);
        let own_argv = within.as_ref().map_or(argv, |(_, rest)| rest);
        let own_args = own_argv.get(1..).unwrap_or_default();
        // Only a line that may need it pays for building the command.
        let narrowed = |whole: &Definition| Some(whole.narrowed_to(&within.as_ref()?.0));
        if self.definition.may_be_request(own_args) {
            let own = narrowed(&self.definition);
            if let Some(request) = own.as_ref().unwrap_or(&self.definition).request(own_args) {
                self.removed_words = self.definition.words_removed_from(argv);
                self.definition = own.unwrap_or(self.definition);
                exit(self.run_verb(request));
            }
        }
        let matches = match self.definition.command.try_get_matches_from_mut(argv) {
            Ok(matches) => matches,
            Err(error) if std::env::var_os(SERVED_VARIABLE).is_some() => {
                return Err(without_environment(error, &self.definition.command));
            }
            Err(error) => {
                let own = narrowed(&self.definition).unwrap_or(self.definition);
                return Err(own.with_verbs_in_help(error, own_argv));
            }
        };
        let root =
            matches.subcommand().filter(|_| within.is_some()).map_or(&matches, |(_, own)| own);
        if missing_derive::any_handler_is_linked()
            && let Some(outcome) = self.run_handler(&matches, root).transpose()
        {
            exit(outcome);
        }
        Ok((self.definition.command, matches))
    }

    /// Runs the line's handler for a person at a shell, if it has one. The state is built from `root`.
    fn run_handler(
        &mut self,
        matches: &ArgMatches,
        root: &ArgMatches,
    ) -> Result<Option<ExitCode>, Error> {
        let metadata = Metadata::of(self.definition.metadata);
        let Some((handler, own)) = metadata.handler_of(matches) else { return Ok(None) };
        let state = self.build_state.take().map_or(Ok(State::new(())), |build| build(root))?;
        handler.check_state(&state)?;
        let (handler, own, given) = (handler.clone(), own.clone(), state.clone());
        let line = Arc::new(Line { matches: matches.clone(), is_from_shell: true });
        let close = self.close.take();
        let reply = server::block_on(|context| async move {
            let threads = HandlerThreads::default();
            let reply = supervise(&threads, context, move |context, dropping| {
                handler.run(&own, line, &given, context, dropping)
            })
            .await;
            if let Some(close) = close {
                close(&state).await;
            }
            threads.close().await;
            reply
        });
        Ok(Some(cli::print_reply(&reply)))
    }

    fn run_verb(self, request: VerbRequest<'_>) -> Result<ExitCode, Error> {
        let as_text = |word: &OsString| {
            word.to_str().map(str::to_owned).ok_or_else(|| {
                Error::new(format!(
                    "the argument {word:?} is not Unicode, so calls cannot repeat it"
                ))
            })
        };
        let fixed_args = request.fixed_args.iter().map(as_text).collect::<Result<Vec<_>, _>>()?;
        let removed = self.removed_words.iter().map(as_text).collect::<Result<_, _>>()?;
        let selection = self.definition.selection(removed);
        let entry = AppFront {
            name: self.definition.name().to_owned(),
            command: self.definition.command.clone(),
            verbs_word: self.definition.verbs_word().to_owned(),
            leading_args: [&selection.words[..], &fixed_args].concat(),
            selecting_words: selection.words.clone(),
            is_plugin: selection.is_plugin,
            make: Box::new(|settings| self.served(selection, fixed_args, settings)),
        };
        Ok(cli::run_app(entry, request.verb_args))
    }

    pub fn served(
        mut self,
        selection: Selection,
        fixed_args: Vec<String>,
        settings: &CommandSettings,
    ) -> Result<Served, Error> {
        if self.definition.command.is_multicall_set() {
            let applets = self.definition.command.get_subcommands().map(clap::Command::get_name);
            return Err(Error::new("this program is served by the name of one of its applets")
                .hint(format!(
                    "start it through a link called one of: {}",
                    Vec::from_iter(applets).join(", ")
                )));
        }
        if let Some(outer) = &self.definition.outer {
            outer.check(&Metadata::of(self.definition.metadata))?;
        }
        let fixed: Vec<_> = fixed_args.iter().map(OsString::from).collect();
        let read_fixed = |definition: &Definition, parser| {
            definition.read_options(parser, &fixed).map_err(|error| Error::new(explain(error)))
        };
        let mut launcher = Launcher {
            args: selection.words,
            called: selection.applet,
            ..Launcher::current_exe(&settings.environment)?
        };
        launcher.env.push((SERVED_VARIABLE.into(), "1".into()));
        let environment = |name: &OsStr| match launcher.env.iter().rfind(|(set, _)| set == name) {
            Some((_, value)) => Some(value.clone()),
            None => std::env::var_os(name).filter(|_| !launcher.clear_env),
        };
        let is_set = |name: &OsStr| environment(name).is_some();
        let metadata = Arc::new(self.definition.own_metadata());
        // An installed entry names variables that the client has already set for the server.
        let is_new = |(name, value): (&str, &str)| std::env::var(name).as_deref() != Ok(value);
        let sets_variable =
            settings.environment.assigned.iter().filter_map(|it| it.split_once('=')).any(is_new);
        if sets_variable && (self.make_toolbox.is_some() || metadata.has_handler()) {
            return Err(Error::new("--env cannot reach commands that run inside the server")
                .hint("set the variable in the server's own environment"));
        }
        let fixed_matches = read_fixed(&self.definition, inert(self.definition.command.clone()))?;
        self.check_configuration(&metadata, &fixed_matches, &is_set)?;
        let state = match self.build_state.take() {
            Some(build) => build(&read_fixed(&self.definition, self.definition.command.clone())?)?,
            None => State::new(()),
        };
        check_handlers(&metadata, &state)?;
        if let Some(make) = self.make_toolbox.take() {
            return Ok(Served::Tools(make(&state)));
        }
        let mut built = self.definition.command.clone();
        built.build();
        missing_derive::check(&built, &metadata)?;
        let mut program = walk_built(&built, &environment);
        declared::apply(&built, &metadata, &mut program.root)?;
        field_names::replace_odd_labels(&built, &mut program.root, self.style.camel_case);
        self.finish(&mut program, &built, &state, settings);
        let program = Arc::new(program);
        let parser = concealed(in_environment(inert(built), &is_set), &program.root);
        let verifier = Verifier::new(
            parser.clone(),
            program.clone(),
            metadata.clone(),
            fixed_args.clone(),
            &fixed_matches,
        );
        let name = self.definition.name().to_owned();
        let outer_version = self.definition.outer.as_ref().and_then(|it| it.command.get_version());
        let version =
            self.definition.command.get_version().or(outer_version).unwrap_or("unknown").to_owned();
        let in_process = Arc::new(InProcessApp {
            definition: Arc::new(self.definition),
            fixed_args: fixed_args.clone(),
            program,
            metadata,
            helper: parser,
            verifier,
            state,
            threads: HandlerThreads::default(),
            close: self.close.into(),
        });
        Ok(Served::Commands(ServedProgram {
            name,
            version,
            instructions: self.instructions,
            launcher,
            fixed_args,
            source: in_process.clone(),
            project: Arc::new(Project::new(settings.directory.as_deref())),
            set: None,
            in_process: Some(in_process),
            style: self.style,
        }))
    }

    /// No call can supply a `config` option, so a required one must be there from the start.
    fn check_configuration(
        &self,
        metadata: &Metadata,
        fixed: &ArgMatches,
        is_set: &dyn Fn(&OsStr) -> bool,
    ) -> Result<(), Error> {
        let root = &self.definition.command;
        let missing = root.get_arguments().find(|arg| {
            arg.is_required_set()
                && metadata.find_field(arg.get_id()).is_some_and(|field| field.config)
                && !arg.get_env().is_some_and(is_set)
                && !given(root, fixed).any(|it| it.get_id() == arg.get_id())
        });
        let Some(arg) = missing else { return Ok(()) };
        let flag = key_of(root, arg);
        let by_flag = format!("write `{flag}` straight after the program's name");
        Err(Error::new(format!("`{flag}` is required")).hint(match arg.get_env() {
            Some(variable) => format!("set {}, or {by_flag}", variable.display()),
            None => by_flag,
        }))
    }

    /// Applies the builder's settings to the model.
    fn finish(
        &mut self,
        program: &mut Program,
        built: &clap::Command,
        state: &State,
        settings: &CommandSettings,
    ) {
        let root = &mut program.root;
        root.visit_mut(&mut |_, command| command.fold_negations());
        root.runs_alone &= !self.definition.serves_by_default;
        for adjust in self.adjustments.drain(..) {
            adjust(state, root);
        }
        let app = settings.tools.name.as_deref().unwrap_or(self.definition.name());
        root.visit_mut(&mut |path, command| {
            // The verifier refuses a line that selects a command in any other way.
            command.syntax.commands_are_exact = true;
            let declared = command.settings.tool_name.clone();
            let tool = declared.unwrap_or_else(|| tool_name(app, self.style, path));
            if command.is_callable()
                && !self.filters.iter().all(|is_enabled| is_enabled(state, &tool))
            {
                match command.is_group() {
                    true => command.runs_alone = false,
                    false => command.settings.skip = true,
                }
            }
        });
        close_empty_groups(root, built);
        // With this in the model, a positional value of `mcp` is sent after `--`.
        if root.positionals.first().is_some_and(|first| !first.takes_rest) {
            let word = self.definition.verbs_word();
            root.subcommands.push(model::Command { hidden: true, ..model::Command::named(word) });
        }
    }
}

/// Hides what is skipped, and each group that can only run commands that are hidden.
fn close_empty_groups(model: &mut model::Command, built: &clap::Command) {
    for sub in &mut model.subcommands {
        if let Some(built) = built.find_subcommand(&sub.name) {
            close_empty_groups(sub, built);
        }
    }
    let is_empty_group = built.has_subcommands() && !model.runs_alone && !model.is_group();
    model.hidden |= model.settings.skip || is_empty_group;
}

fn check_handlers(metadata: &Metadata, state: &State) -> Result<(), Error> {
    metadata.handler.iter().try_for_each(|handler| handler.check_state(state))?;
    metadata.subcommands.iter().try_for_each(|(_, inner)| check_handlers(inner, state))
}

/// Makes `command`, which read our own variables, agree with those that a call will see.
fn in_environment(command: clap::Command, is_set: &dyn Fn(&OsStr) -> bool) -> clap::Command {
    command.mut_subcommands(|sub| in_environment(sub, is_set)).mut_args(|arg| {
        match arg.get_env().map(|name| (std::env::var_os(name).is_some(), is_set(name))) {
            Some((false, true)) => arg.required(false),
            Some((true, false)) => arg.env(None),
            _ => arg,
        }
    })
}

fn exit(outcome: Result<ExitCode, Error>) -> ! {
    let code = outcome.unwrap_or_else(|error| error.report());
    // `ExitCode` does not give its number back.
    let number = (0..=u8::MAX).find(|number| ExitCode::from(*number) == code);
    std::process::exit(number.map_or(1, i32::from))
}
