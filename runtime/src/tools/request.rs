//! What a call needs to know of the program: before anything is learned, and then by a toolset.

use std::time::Instant;

use super::builtin::{BuiltIn, BuiltInNames, call_command, text_argument};
use super::catalog::Catalog;
use super::names::may_be_changed;
use super::toolset::Toolset;
use crate::argv;
use crate::model::{Command, CommandPath, ParsedLine};
use crate::source::{Check, Focus};
use crate::toolbox::Arguments;

/// A call to the tool, or the command, of this name.
#[derive(Clone, Copy)]
pub(crate) struct ToolRequest<'a> {
    pub name: &'a str,
    pub arguments: &'a Arguments,
}

/// What a toolset makes of a request.
pub(super) enum Target {
    /// It starts nothing.
    Nothing,
    /// It names no command, though it may start with this one.
    UnknownCommand(CommandPath),
    /// It has an argument that this command lacks.
    UnknownParameter(CommandPath),
    /// A typed call to this command.
    Typed(CommandPath),
    /// The caller's own words, which lead this far. With `is_certain`, they lead no further.
    Line { path: CommandPath, is_certain: bool },
}

impl ToolRequest<'_> {
    /// The texts in it that may name commands; `None` if it needs them all.
    pub(super) fn naming(&self, app: &str) -> Option<Vec<String>> {
        let inner = match BuiltInNames::guess(app, self.name) {
            None if may_be_changed(self.name) => return None,
            Some(BuiltIn::CallCommand | BuiltIn::ReadCommand | BuiltIn::CallDestructive) => {
                Some(self.text("command")).filter(|name| !may_be_changed(name.trim()))?
            }
            Some(BuiltIn::FindCommand) => self.query(),
            Some(BuiltIn::Help) => self.text("path"),
            Some(BuiltIn::Run) => {
                let mut words = self.words();
                words.retain(|word| !word.starts_with('-') && !word.contains(char::is_whitespace));
                words.join(" ")
            }
            Some(BuiltIn::ReadOutput) | None => String::new(),
        };
        Some(vec![self.name.to_owned(), inner])
    }

    pub(super) fn target(&self, toolset: &Toolset) -> Target {
        let catalog = &toolset.catalog;
        let root = &catalog.program.root;
        match toolset.built_in(self.name) {
            Some(BuiltIn::FindCommand | BuiltIn::ReadOutput) => Target::Nothing,
            Some(BuiltIn::Help) => {
                match CommandPath::resolve(root, &catalog.prefix, &self.text("path")) {
                    Some(_) => Target::Nothing,
                    None => Target::Line { path: CommandPath::default(), is_certain: false },
                }
            }
            Some(BuiltIn::Run) => {
                let line = ParsedLine::of(root, &self.words());
                // Only the whole may know which of the words before a command are values.
                let is_direct = line.starts.last() == Some(&line.path().len());
                let is_certain = is_direct && line.doubt.is_none() && is_known_end(line.command());
                let is_excluded = line.chain.iter().any(|command| command.settings.skip);
                Target::Line { path: line.path(), is_certain: is_certain || is_excluded }
            }
            Some(BuiltIn::CallCommand | BuiltIn::ReadCommand | BuiltIn::CallDestructive) => {
                let arguments = call_command::inner_arguments(self.arguments).unwrap_or_default();
                typed(catalog, self.text("command").trim(), &arguments)
            }
            None => typed(catalog, self.name, self.arguments),
        }
    }

    /// What to compare with the program before `toolset` answers it. It arrived at `moment`.
    pub(super) fn check(&self, toolset: &Toolset, moment: Instant) -> Check {
        let catalog = &toolset.catalog;
        match self.target(toolset) {
            Target::Typed(path) | Target::Line { path, .. } if catalog.is_restricted => {
                Check::Guarded(path)
            }
            Target::Typed(path) => Check::Used(path),
            Target::Line { .. } | Target::Nothing => Check::Files,
            Target::UnknownCommand(path) | Target::UnknownParameter(path) => {
                let texts = self
                    .naming(catalog.serving.built_in_prefix())
                    .unwrap_or_else(|| vec![self.name.to_owned()]);
                Check::Again(Focus::default().and(texts).and([path.to_string()]), moment)
            }
        }
    }

    pub(super) fn query(&self) -> String {
        self.text("query")
    }

    fn text(&self, name: &str) -> String {
        text_argument(self.arguments, name).ok().flatten().unwrap_or_default()
    }

    fn words(&self) -> Vec<String> {
        self.arguments.get("args").and_then(|sent| argv::words(sent).ok()).unwrap_or_default()
    }
}

impl Target {
    /// Whether the owner's rules could reach further in the whole program than in `part`.
    pub fn may_escape_rules(&self, part: &Catalog) -> bool {
        let is_certain = match self {
            Self::Typed(path) => {
                // A command's own page may give it an alias, but a task has no page.
                let command = part.command(path);
                is_known_end(command) && command.subcommands.iter().all(|it| it.settings.is_task)
            }
            Self::Line { is_certain, .. } => *is_certain,
            Self::Nothing | Self::UnknownCommand(_) | Self::UnknownParameter(_) => true,
        };
        !is_certain && part.is_restricted
    }
}

fn typed(catalog: &Catalog, written: &str, arguments: &Arguments) -> Target {
    let Some(entry) = catalog.entry(written) else {
        return Target::UnknownCommand(CommandPath::of(
            &catalog.program.root.chain(&CommandPath::parse(written)),
        ));
    };
    let are_known = || {
        let signature = catalog.signature(entry);
        let renamed = argv::with_own_names(&signature, arguments, &mut Default::default())
            .unwrap_or_default();
        renamed.keys().all(|sent| signature.names().any(|name| name == sent))
    };
    if arguments.is_empty() || are_known() {
        Target::Typed(entry.path.clone())
    } else {
        Target::UnknownParameter(entry.path.clone())
    }
}

/// Whether its options are known, and it runs no other command by default.
fn is_known_end(command: &Command) -> bool {
    !command.unexplored && command.default_subcommand.is_none()
}
