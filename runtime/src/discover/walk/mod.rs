//! Learns a program from its help text.
//!
//! `page` reads one page and does no I/O. `ask` gets a command's page from the program, `walk`
//! follows the subcommands that pages list, and `tree` joins the pages into one model.

mod ask;
mod root;
mod tree;
mod walker;

use std::sync::Arc;

use crate::Error;
use crate::help::{self, Page, PageContext};
use crate::model::{Command, Program};
use crate::process::Prober;
use crate::secrets::Secrets;
use crate::tools::{Learned, Source};
use ask::{Asker, ProbeTimeout};

/// The source that asks a program, and each of its commands, for help.
pub struct HelpSource {
    asker: Asker,
    name: String,
    excluded: Vec<Vec<String>>,
}

impl HelpSource {
    /// The model's root is the command that `fixed_args` lead to. The commands at the `excluded`
    /// paths below that root, given by names or aliases, are never probed.
    pub fn new(
        prober: Arc<Prober>,
        name: impl Into<String>,
        fixed_args: Vec<String>,
        excluded: Vec<Vec<String>>,
    ) -> Self {
        let name = name.into();
        let top_level = excluded.iter().filter(|path| path.len() == 1).flatten().cloned().collect();
        Self { asker: Asker::new(prober, name.clone(), fixed_args, top_level), name, excluded }
    }

    /// Leaves defaults in the pages, for a caller that knows which of them may be shown.
    pub(crate) fn with_all_defaults(mut self) -> Self {
        self.asker.own_defaults = None;
        self
    }
}

impl Source for HelpSource {
    fn learn(&self, publish: &mut dyn FnMut(Learned<'_>)) -> Result<(), Error> {
        let mut progress = |program: &Program| publish(Learned::Partial(program));
        let program = walker::learn(&self.asker, &self.name, &self.excluded, &mut progress);
        publish(Learned::Complete(Arc::new(program)));
        Ok(())
    }

    fn help(&self, program: &Program, path: &[String]) -> Result<String, String> {
        let command = program.root.find(path);
        let is_known_to_help =
            path.is_empty() || command.is_some_and(|command| !command.unexplored);
        if !is_known_to_help && !self.asker.may_experiment() {
            return Err("without a sandbox, asking this command for help might run it".into());
        }
        let text = match command.map(|command| &command.help_args).filter(|args| !args.is_empty()) {
            Some(args) => self.asker.text(args, ProbeTimeout::Long)?,
            None => self.asker.any_text(path)?,
        };
        if text.trim().is_empty() {
            Err("the program printed no help".into())
        } else {
            Ok(help::tidy(&text))
        }
    }
}

/// What one page of help says of the command at `path` in the program called `name`. Its
/// subcommands are known only by what that page lists. Any text gives a result, and quickly.
#[doc(hidden)]
pub fn read_page(text: &str, name: &str, path: &[String]) -> Command {
    let text = Secrets::default().remove(text);
    let mut command =
        Page::read(&text, &PageContext { program: name, path, ..PageContext::default() }).command;
    command.options.iter_mut().for_each(|option| option.global = false);
    command
}
