//! Learns a program from its help. `ask` gets one command's page, `walker` follows the subcommands
//! that pages list, and `tree` joins the pages into one model.

mod ask;
mod root;
mod tree;
mod walker;

use std::sync::Arc;

use crate::help::{self, PageContext};
use crate::model::{Command, PathSet, Program};
use crate::process::Prober;
use crate::secrets::HelpSecrets;
use crate::{Error, frameworks};
use ask::{Asker, ProbeTimeout};

/// Asks a program, and each of its commands, for help.
pub(crate) struct HelpWalk {
    asker: Asker,
    name: String,
}

impl HelpWalk {
    /// The model's root is the command that `fixed_args` lead to. What is `excluded` below that root
    /// is never probed.
    pub fn new(
        prober: Arc<Prober>,
        name: &str,
        fixed_args: Vec<String>,
        excluded: PathSet,
    ) -> Self {
        Self {
            asker: Asker::new(prober, name.to_owned(), fixed_args, excluded),
            name: name.to_owned(),
        }
    }

    /// Leaves defaults in the pages, for a caller that knows which of them may be shown.
    pub fn with_all_defaults(mut self) -> Self {
        self.asker.own_defaults = None;
        self
    }

    /// Learns the program, and shows `progress` the model as it grows.
    pub fn learn(&self, progress: &mut dyn FnMut(&Program)) -> Program {
        walker::learn(&self.asker, &self.name, progress)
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
            None => self.asker.any_text(path)?,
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
