//! What the sources that fill help's gaps have in common: a way to ask the program, and to put
//! one question to many commands or options.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use crate::model::{Command, DoubleDash, LongValue, Opt, Origin, Syntax};
use crate::process::{Probe, Prober};
use crate::text::clean;

/// The most distinct options that one source asks about, which bounds the time that it takes.
const MAX_OPTIONS: usize = 400;
const MAX_THREADS: usize = 8;

/// The parsers that can be asked for more than their help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Clap,
    Cobra,
    Getopt,
    Other,
}

impl Family {
    pub(crate) fn of(syntax: &Syntax) -> Self {
        match (syntax.long_value, syntax.double_dash) {
            (_, DoubleDash::EndsOptionsAndCommands) if syntax.switch_takes_false => Self::Cobra,
            (_, DoubleDash::EndsOptionsAndCommands) => Self::Clap,
            (LongValue::Equals, _) if !syntax.switch_takes_false => Self::Getopt,
            _ => Self::Other,
        }
    }
}

/// A program whose help has been read.
pub(crate) struct Questions<'a> {
    prober: &'a Prober,
    earlier_failures: usize,
    fixed_args: &'a [String],
}

/// What a program printed.
pub(crate) struct Printed {
    pub(crate) succeeded: bool,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl<'a> Questions<'a> {
    pub(crate) fn new(prober: &'a Prober, fixed_args: &'a [String]) -> Self {
        Self { prober, earlier_failures: prober.failures(), fixed_args }
    }

    /// Runs the program with `args`, unless that is unsafe or futile: `--trust-help` vouches for
    /// help alone, and after one question has hung the others would too.
    pub(crate) fn ask(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Option<Printed> {
        self.run(Probe::new(args))
    }

    /// The same for a line that may run the command, which then gets little time and nothing to work on.
    pub(super) fn risk(
        &self,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Option<Printed> {
        let timeout = Duration::from_secs(2);
        self.run(Probe { in_empty_folder: true, timeout, may_time_out: true, ..Probe::new(args) })
    }

    fn run(&self, probe: Probe) -> Option<Printed> {
        if !self.prober.is_sandboxed() || self.prober.failures() > self.earlier_failures {
            return None;
        }
        let env = vec![("LC_ALL".into(), "C".into())];
        let answer = self.prober.run(&Probe { env, max_bytes: 8 << 20, ..probe }).ok()?;
        Some(Printed {
            succeeded: answer.code? == 0,
            stdout: clean(&answer.stdout),
            stderr: clean(&answer.stderr),
        })
    }

    /// The arguments that lead to the command at `path`.
    pub(crate) fn line(&self, path: &[String]) -> Vec<String> {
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

    let answers = in_parallel(&questions, |(path, option)| ask(path, option));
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

/// `work` for each of `items`, in their order.
pub(crate) fn in_parallel<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut done: Vec<_> = thread::scope(|scope| {
        let count = (cores + 1).min(MAX_THREADS).min(items.len());
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(take_turns)).collect();
        let results = workers.into_iter().map(thread::ScopedJoinHandle::join);
        results
            .flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
