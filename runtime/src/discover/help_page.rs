//! The page that the help tool shows.

use std::sync::Arc;

use super::learner::Learner;
use super::pace::Pace;
use super::walk::HelpWalk;
use crate::Error;
use crate::help::help_text;
use crate::model::{Command, Program};
use crate::policy::HelpPath;
use crate::secrets::without_withheld_defaults;
use crate::spec::Profile;

/// The program's own, or one written from its parser where that will not do.
pub(super) fn help_page(
    learner: &Learner,
    program: &Program,
    path: &HelpPath,
) -> Result<String, Error> {
    let Learner { name, excluded, .. } = learner;
    let profile = program.profile.as_deref().and_then(Profile::for_name);
    let printer = learner.printer(profile.as_ref(), Arc::default());
    let page =
        |printer| HelpWalk::new(&printer, name, excluded.clone(), Pace::Full).help(program, path);
    match program.root.find(path).filter(|command| command.is_exact()) {
        Some(command) => {
            // A program that shows help through a manual viewer may have none.
            let help = page(printer.with_all_defaults()).ok();
            let help = help.filter(|help| is_about(help, command));
            let line = [program.prefix(name), path.to_vec()].concat().join(" ");
            Ok(help
                .and_then(|help| without_withheld_defaults(&help, command))
                .unwrap_or_else(|| help_text(&line, command)))
        }
        None => page(printer),
    }
}

/// Whether `page` names one of the command's options or subcommands, if it has any.
fn is_about(page: &str, command: &Command) -> bool {
    let options = command.options.iter().filter(|it| !it.hidden).flat_map(|it| &it.flags);
    let subcommands = command.subcommands.iter().filter(|it| !it.hidden).map(|it| &it.name);
    let mut words = options.chain(subcommands).peekable();
    words.peek().is_none() || words.any(|word| page.contains(word))
}
