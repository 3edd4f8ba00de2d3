//! What the sources that fill help's gaps have in common: a way to ask the program, and to put
//! one question to many commands or options.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::model::{Command, MAX_INHERITED, Opt, Origin, PathSet};
use crate::pool;

/// The most distinct options that one source asks about, which bounds the time that it takes.
const MAX_OPTIONS: usize = 400;

/// A way to run a program whose help has been read. `None` where that is unsafe or futile.
pub(crate) trait Probes: Sync {
    /// Runs a line that only asks.
    fn ask(&self, args: Vec<String>) -> Option<Printed>;

    /// Runs a line that may run the command, which then gets little time and nothing to work on.
    fn risk(&self, args: Vec<String>) -> Option<Printed>;

    /// What `conclude` gave for `question`, now or earlier. `None` if its probes failed.
    fn recall(&self, question: &str, conclude: &mut dyn FnMut() -> Value) -> Option<Value>;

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
    /// The model has only the commands on the path of a call, which waits.
    pub is_awaited: bool,
}

impl Questions<'_> {
    pub fn ask(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Option<Printed> {
        self.probes.ask(args.into_iter().map(Into::into).collect())
    }

    /// Runs `conclude` unless `question` was settled before. Only the conclusion is kept, since
    /// what a program prints may hold secrets.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        question: &impl Serialize,
        conclude: impl Fn() -> Option<T>,
    ) -> Option<T> {
        let conclusion =
            self.probes.recall(&json!(question).to_string(), &mut || json!(conclude()))?;
        serde_json::from_value(conclusion).ok()?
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

/// What came of putting one question to many options.
pub(crate) struct OptionAnswers<T> {
    answers: Vec<Option<T>>,
    /// For each option, its command's path, its index there and the index of its answer.
    places: Vec<(Vec<String>, usize, usize)>,
}

/// Puts `ask` to each option that `wanted` picks; `topic` tells this question from others. Commands
/// often share an option, which is then asked about once, at the first of them.
pub(crate) fn ask_about_options<T: Send + Serialize + DeserializeOwned>(
    root: &Command,
    questions: &Questions<'_>,
    topic: &str,
    wanted: impl Fn(&Command, &Opt) -> bool,
    ask: impl Fn(&[String], &Opt) -> Option<T> + Sync,
) -> OptionAnswers<T> {
    let mut distinct = Vec::new();
    let mut numbers = HashMap::new();
    let mut places = Vec::new();
    root.visit(&mut |path, command| {
        // So many are not listed in the commands below.
        if questions.is_awaited
            && command.options.len() > MAX_INHERITED
            && command.subcommands.iter().any(is_known)
        {
            return;
        }
        for (index, option) in command.options.iter().enumerate() {
            if !is_known(command) || option.hidden || !wanted(command, option) {
                continue;
            }
            let likeness = (topic, &option.flags, &option.value.label, &option.help);
            let number = *numbers.entry(likeness).or_insert_with(|| {
                distinct.push((likeness, path.to_vec(), option));
                distinct.len() - 1
            });
            places.push((path.to_vec(), index, number));
        }
    });
    distinct.truncate(MAX_OPTIONS);
    let answers = pool::map(&distinct, |(likeness, path, option)| {
        questions.once(likeness, || ask(path, option))
    });
    OptionAnswers { answers, places }
}

impl<T> OptionAnswers<T> {
    /// One for each distinct option that got any.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.answers.iter().flatten()
    }

    /// Lets `apply` record each answer in its options, to the credit of `origin`.
    pub fn apply(&self, root: &mut Command, origin: &Origin, apply: impl Fn(&mut Opt, &T)) {
        for (path, index, number) in &self.places {
            if let Some(Some(answer)) = self.answers.get(*number)
                && let Some(command) = root.find_mut(path)
            {
                let before = command.options[*index].clone();
                apply(&mut command.options[*index], answer);
                if command.options[*index] != before {
                    credit(command, origin);
                }
            }
        }
    }
}
