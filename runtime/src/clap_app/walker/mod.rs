//! Reads the model from a [`clap::Command`].

mod argument;
mod rules;
mod scope;
mod value;

use crate::frameworks;
use crate::model::{Command, Note, Origin, Program, Syntax};
use argument::is_inherited;
pub(crate) use argument::key_of;
use scope::{Scope, Variables, plain};
pub(crate) use value::default_of;

const FRAMEWORK: &str = "clap";

/// The model of a clap app. None of the app's value parsers is run.
///
/// Hidden commands and options stay in the model, marked hidden. An option that a variable of
/// this process fills is not required, and the variable's value appears nowhere.
///
/// ```
/// use clap::{Arg, Command, value_parser};
/// use cli2mcp::model::Kind;
///
/// let port = Arg::new("port").long("port").value_parser(value_parser!(u16));
/// let app = Command::new("app").subcommand(Command::new("listen").arg(port));
///
/// let program = cli2mcp::sources::clap::walk(&app);
/// let port = program.root.find(&["listen"]).and_then(|listen| listen.option("--port"));
/// assert_eq!(port.unwrap().value.kind, Kind::Integer);
/// ```
pub fn walk(command: &clap::Command) -> Program {
    let mut built = command.clone();
    built.build();
    let mut program = walk_built(&built, &|name| std::env::var_os(name));
    program.root.visit_mut(&mut |_, command| command.fold_negations());
    program
}

/// Like [`walk`], but each argument stays an option of its own, and the app runs in
/// `environment`.
pub(crate) fn walk_built(built: &clap::Command, environment: Variables<'_>) -> Program {
    let mut walker = Walker { environment, path: Vec::new(), notes: Vec::new() };
    let root = walker.command(built, None);
    Program { root, notes: walker.notes, ..Program::default() }
}

struct Walker<'a> {
    environment: Variables<'a>,
    path: Vec<String>,
    notes: Vec<Note>,
}

impl Walker<'_> {
    fn command(&mut self, command: &clap::Command, parent: Option<&clap::Command>) -> Command {
        let scope = Scope { command, environment: self.environment };
        let (summary, description) = prose(command);
        let own: Vec<_> =
            command.get_arguments().filter(|arg| !is_inherited(arg, parent)).collect();
        let mut positionals: Vec<_> = own.iter().filter(|arg| arg.is_positional()).collect();
        positionals.sort_by_key(|arg| arg.get_index());
        let options = own.iter().filter(|arg| !arg.is_positional());
        if command.is_allow_external_subcommands_set() {
            let message = "external subcommands have no typed tool; the run tool reaches them";
            self.notes.push(Note { path: self.path.clone(), message: message.into() });
        }
        let negative_numbers = !positionals.is_empty()
            && positionals.iter().all(|arg| arg.is_allow_negative_numbers_set());
        let mut model = Command {
            aliases: command.get_all_aliases().map(str::to_owned).collect(),
            summary,
            description,
            options: options.map(|arg| argument::option(scope, arg)).collect(),
            positionals: positionals.iter().map(|arg| argument::positional(scope, arg)).collect(),
            rules: rules::of(scope, &own),
            subcommands: command.get_subcommands().map(|sub| self.child(sub, command)).collect(),
            hidden: parent.is_some() && command.is_hide_set(),
            syntax: Syntax {
                negative_numbers,
                commands_end_lists: command.is_subcommand_precedence_over_arg_set(),
                ..frameworks::preset(FRAMEWORK).unwrap_or_default()
            },
            origins: vec![Origin::Parser(FRAMEWORK.into())],
            ..Command::named(command.get_name())
        };
        let takes_arguments =
            !model.positionals.is_empty() || model.options.iter().any(|option| !option.hidden);
        model.runs_alone = command.has_subcommands()
            && !command.is_subcommand_required_set()
            && (takes_arguments || !command.is_arg_required_else_help_set());
        model
    }

    fn child(&mut self, child: &clap::Command, parent: &clap::Command) -> Command {
        if child.get_name() == "help" && !parent.is_disable_help_subcommand_set() {
            return Command { hidden: true, ..Command::named("help") };
        }
        self.path.push(child.get_name().to_owned());
        let model = self.command(child, Some(parent));
        self.path.pop();
        model
    }
}

/// The summary, and the prose that goes beyond it.
fn prose(command: &clap::Command) -> (String, String) {
    let (short, long) = (plain(command.get_about()), plain(command.get_long_about()));
    let whole = if long.starts_with(&short) { long } else { format!("{short}\n\n{long}") };
    let after = plain(command.get_after_long_help().or(command.get_after_help()));
    let whole = format!("{}\n\n{after}", whole.trim());
    let (summary, rest) = whole.trim().split_once("\n\n").unwrap_or((whole.trim(), ""));
    (summary.split_whitespace().collect::<Vec<_>>().join(" "), rest.trim().to_owned())
}
