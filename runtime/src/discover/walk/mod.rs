//! Learns a program from its help. `printer` gets a text, `ask` one command's page, `walker` follows
//! the subcommands that pages list, and `tree` joins the pages into one model.

mod ask;
mod folder;
mod printer;
mod root;
mod tree;
mod walker;

use super::observations::Observations;
use super::pace::Pace;
use super::timeout::ProbeTimeout;
use crate::help::{self, PageContext};
use crate::model::{Command, PathSet, Program};
use crate::secrets::HelpSecrets;
use crate::source::Focus;
use crate::{Error, frameworks};
use ask::Asker;
pub(super) use folder::is_bound_to_folder;
pub(super) use printer::Printer;

/// Asks a program, and each of its commands, for help.
pub(super) struct HelpWalk<'a> {
    asker: Asker<'a>,
    name: &'a str,
}

impl<'a> HelpWalk<'a> {
    /// The model's root is the command that the printer's fixed arguments lead to. What is
    /// `excluded` below that root is never probed.
    pub fn new(printer: &'a Printer, name: &'a str, excluded: PathSet, pace: Pace<'a>) -> Self {
        Self { asker: Asker::new(printer, name, excluded, pace), name }
    }

    /// Learns the commands in `focus`, or all, and shows `progress` the model as it grows.
    pub fn learn(
        &self,
        focus: Option<&Focus>,
        observations: &Observations,
        progress: &mut dyn FnMut(&Program),
    ) -> Program {
        walker::learn(&self.asker, self.name, focus, observations, progress)
    }

    /// The page of the command at `path`, for a model to read.
    pub fn help(&self, program: &Program, path: &[String]) -> Result<String, Error> {
        let command = program.root.find(path);
        let is_known_to_help =
            path.is_empty() || command.is_some_and(|command| !command.unexplored);
        if !is_known_to_help && !self.asker.may_experiment() {
            return Err(Error::new("without a sandbox, asking this command for help might run it"));
        }
        let text = match command.map(|command| &command.help_args).filter(|args| !args.is_empty()) {
            Some(args) => self.asker.text(args, ProbeTimeout::Long)?,
            None => self.asker.any_text(path, program.fixed_path_len > 0)?,
        };
        if text.trim().is_empty() {
            Err(Error::new("the program printed no help"))
        } else {
            Ok(help::tidy(&text))
        }
    }
}

/// What one page of help says of the command at `path` in the program called `name`. Its
/// subcommands are known only by what that page lists. Any text gives a result, and quickly.
pub fn read_command(text: &str, name: &str, path: &[String]) -> Command {
    let text = HelpSecrets::default().remove(text);
    let mut command =
        frameworks::read_page(&text, &PageContext { program: name, path, aliases: &[] }, None)
            .command;
    command.options.iter_mut().for_each(|option| option.global = false);
    command
}
