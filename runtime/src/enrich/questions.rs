//! What the sources that fill help's gaps have in common: a way to ask the program, and to put
//! one question to many commands or options.

use std::collections::HashMap;

use crate::model::{Command, Opt, Origin, PathSet};
use crate::pool;

/// The most distinct options that one source asks about, which bounds the time that it takes.
const MAX_OPTIONS: usize = 400;

/// A way to run a program whose help has been read. `None` where that is unsafe or futile.
pub(crate) trait Probes: Sync {
    /// Runs a line that only asks.
    fn ask(&self, args: Vec<String>) -> Option<Printed>;

    /// Runs a line that may run the command, which then gets little time and nothing to work on.
    fn risk(&self, args: Vec<String>) -> Option<Printed>;

    /// A file of the program's package. Its name ends the path, which starts where `bin` and `share` are.
    fn installed_file(&self, start: &str) -> Option<String>;
}

/// What a program printed.
pub(crate) struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// What an enricher has to work with.
pub(crate) struct Questions<'a> {
    pub probes: &'a dyn Probes,
    pub fixed_args: &'a [String],
    /// The commands that must not run, whatever is asked.
    pub excluded: &'a PathSet,
}

impl Questions<'_> {
    pub fn ask(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Option<Printed> {
        self.probes.ask(args.into_iter().map(Into::into).collect())
    }

    /// The arguments that lead to the command at `path`.
    pub fn line(&self, path: &[String]) -> Vec<String> {
        [self.fixed_args, path].concat()
    }
}

/// Whether the walk read this command's help. One that it left alone is never probed here either.
pub(crate) fn is_known(command: &Command) -> bool {
    command.origins.contains(&Origin::Help) && !command.unexplored && !command.hidden
}

/// Records that `origin` told something about `command`.
pub(crate) fn credit(command: &mut Command, origin: &Origin) {
    if !command.origins.contains(origin) {
        command.origins.push(origin.clone());
    }
}

/// Puts `ask` to each option that `wanted` picks, and lets `apply` record the answer. Commands
/// often share an option, which is then asked about once, at the first of them.
pub(crate) fn ask_about_options<T: Send>(
    root: &mut Command,
    origin: &Origin,
    wanted: impl Fn(&Command, &Opt) -> bool,
    ask: impl Fn(&[String], &Opt) -> Option<T> + Sync,
    apply: impl Fn(&mut Opt, &T),
) {
    let mut questions = Vec::new();
    let mut numbers = HashMap::new();
    let mut places = Vec::new();
    root.visit_mut(&mut |path, command| {
        for (index, option) in command.options.iter().enumerate() {
            if !is_known(command) || option.hidden || !wanted(command, option) {
                continue;
            }
            let likeness = (option.flags.clone(), option.value.label.clone(), option.help.clone());
            let number = *numbers.entry(likeness).or_insert_with(|| {
                questions.push((path.to_vec(), option.clone()));
                questions.len() - 1
            });
            places.push((path.to_vec(), index, number));
        }
    });
    questions.truncate(MAX_OPTIONS);

    let answers = pool::map(&questions, |(path, option)| ask(path, option));
    for (path, index, number) in places {
        if let Some(Some(answer)) = answers.get(number)
            && let Some(command) = root.find_mut(&path)
        {
            let before = command.options[index].clone();
            apply(&mut command.options[index], answer);
            if command.options[index] != before {
                credit(command, origin);
            }
        }
    }
}
