//! Completes a report: from help text where a parser object says less than its help, and from
//! further runs where a command's parser is built only when the command is named.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::cursor::{Cursor, forget_each};
use super::fixed_root::{self, Rooted};
use super::injection::Reader;
use super::report::{Gap, GapAt, Report};
use crate::discover::observations::Subject;
use crate::discover::walk::read_command;
use crate::help::act_alone;
use crate::model::{
    Command, CommandPath, Note, Origin, PathSet, Positional, Program, guess_commands,
};
use crate::{Error, pool};

/// Reading more commands than this, only to see that none has changed, would delay a call.
const MAX_COMMANDS_COMPARED: usize = 1000;
const MAX_RUNS: usize = 400;
/// If this many stubs of one group gain nothing by being named, the rest are taken as they are.
const STUBS_SAMPLED: usize = 3;

/// What a program's parser told.
#[derive(Debug, Default)]
pub(crate) struct ParserModel {
    /// Its commands. Those that could not be read are `unexplored`, and have a note.
    pub program: Program,
    /// The files that define it: its interpreter, its script and the modules that it imported.
    pub files: Vec<PathBuf>,
    /// The hash of the report on its root.
    pub digest: u64,
    /// For a large report, the hashes by which one command at the top is compared at a time.
    pub branch_digests: BTreeMap<String, u64>,
    /// The root's parser hands the words that it does not know to other code.
    pub leaves_words: bool,
    /// The commands that are `unexplored` until their [`Part`] is read.
    pub parts: Vec<CommandPath>,
    /// Where the root is in a report.
    pub(super) place: CommandPath,
}

impl ParserModel {
    /// What to compare in order to tell whether a command has changed.
    pub(in crate::discover) fn subjects(&self) -> Vec<(CommandPath, Subject, u64)> {
        if self.branch_digests.is_empty() {
            return vec![(CommandPath::default(), Subject::Report, self.digest)];
        }
        let subject = |(name, digest): (&String, &u64)| {
            let is_root = name.is_empty() || !self.place.is_empty();
            let path = if is_root { CommandPath::default() } else { [name.clone()][..].into() };
            (path, Subject::Branch(name.clone()), *digest)
        };
        self.branch_digests.iter().map(subject).collect()
    }
}

/// One command of a program that is too large to read whole.
#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    pub command: Command,
    pub notes: Vec<Note>,
    /// Those that the root does not need.
    pub files: Vec<PathBuf>,
    /// The commands below it that are parts of their own.
    pub parts: Vec<CommandPath>,
}

/// What the reports so far have held beside commands.
#[derive(Default)]
struct Found {
    files: BTreeSet<PathBuf>,
    notes: Vec<Note>,
    parts: Vec<CommandPath>,
}

/// What a further run showed about a command.
enum Finding {
    /// It has a parser of its own.
    Own(Box<Command>),
    /// Its parent's parser answered.
    Parents,
    Failed(String),
}

/// Learns one program, in as many runs as that takes.
pub(super) struct Explorer<'a> {
    reader: &'a Reader<'a>,
    name: &'a str,
    fixed_args: &'a [String],
    excluded: &'a PathSet,
    runs: AtomicUsize,
    found: Mutex<Found>,
}

impl<'a> Explorer<'a> {
    pub fn new(
        reader: &'a Reader<'a>,
        name: &'a str,
        fixed_args: &'a [String],
        excluded: &'a PathSet,
    ) -> Self {
        let (runs, found) = Default::default();
        Self { reader, name, fixed_args, excluded, runs, found }
    }

    pub fn learn(self) -> Result<ParserModel, Error> {
        let mut report = self.reader.read(self.fixed_args)?;
        let is_large = report.root.offered().nth(MAX_COMMANDS_COMPARED).is_some();
        let (digest, leaves_words) = (report.digest(), report.leaves_words);
        let mut branch_digests = if is_large { report.branch_digests() } else { BTreeMap::new() };
        let mut fixed_path =
            guess_commands(&self.fixed_args[..report.words_before.min(self.fixed_args.len())]);
        let Rooted { command: mut root, path, words_used: fixed_path_len } =
            self.complete(report, &CommandPath::default(), self.excluded);
        let place = CommandPath::from(&path[..]);
        if let Some(branch) = place.first() {
            branch_digests.retain(|name, _| name == branch);
        }
        fixed_path.extend(path);
        if root.unexplored {
            return Err(Error::new(format!("the parser of `{}` could not be read", root.name)));
        }
        if root.name.is_empty() {
            root.name = self.name.to_owned();
        }
        root.hidden = false;
        root.runs_alone |= !root.subcommands.is_empty() && act_alone(&root.options);
        if leaves_words && root.subcommands.is_empty() && root.positionals.is_empty() {
            root.positionals.push(Positional::unnamed());
        }
        let Found { files, mut notes, parts } =
            self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        notes.sort_by(|a, b| a.path.cmp(&b.path));
        let program = Program { root, fixed_path_len, fixed_path, notes, ..Program::default() };
        let files = files.into_iter().collect();
        Ok(ParserModel { program, files, digest, branch_digests, leaves_words, parts, place })
    }

    /// These parts of `model`, in one run.
    pub fn read_parts(
        self,
        model: &ParserModel,
        paths: &[CommandPath],
        low_priority: bool,
    ) -> Result<HashMap<CommandPath, Part>, Error> {
        let in_report: Vec<_> = paths.iter().map(|path| model.place.then(path)).collect();
        let report = self.reader.read_parts(self.fixed_args, &in_report, low_priority)?;
        let mut root = self.complete(report, &CommandPath::default(), self.excluded).command;
        let Found { mut files, notes, parts } =
            self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        files.retain(|file| model.files.binary_search(file).is_err());
        let part = |path: &CommandPath| {
            let is_below = |other: &&CommandPath| other.starts_with(path) && *other != path;
            let part = Part {
                command: mem::take(root.find_mut(path)?),
                notes: notes.iter().filter(|note| note.path.starts_with(path)).cloned().collect(),
                files: files.iter().cloned().collect(),
                parts: parts.iter().filter(is_below).cloned().collect(),
            };
            Some((path.clone(), part))
        };
        Ok(paths.iter().filter_map(part).collect())
    }

    /// The command at `path` from a report on it or on an ancestor, and the number of the report's
    /// words that reach it. `excluded` is relative to that command.
    fn complete(&self, report: Report, path: &CommandPath, excluded: &PathSet) -> Rooted {
        let words = &report.args[..report.args.len().saturating_sub(1)];
        let skipped = report.words_before.min(words.len());
        let rooted = fixed_root::follow(report.root, &words[skipped..]);
        let mut command = rooted.command;
        forget_each(&mut command, excluded);
        // A request for help is made after the fixed arguments.
        command.visit_mut(&mut |_, command| {
            if command.help_args.starts_with(&rooted.path) {
                command.help_args.drain(..rooted.path.len());
            }
        });
        let below_root = |full: &[String]| full.strip_prefix(&rooted.path[..]).map(<[_]>::to_vec);
        self.record(|found| found.files.extend(report.files));
        for note in report.notes {
            if let Some(below) = below_root(&note.path) {
                self.note(&path.then(&below), note.message);
            }
        }
        let mut later: BTreeMap<Vec<String>, Vec<String>> = BTreeMap::new();
        for GapAt { path: at, gap } in report.gaps {
            let Some(mut at) = below_root(&at) else { continue };
            if matches!(gap, Gap::Deferred | Gap::Stub) {
                at.pop()
                    .into_iter()
                    .for_each(|name| later.entry(at.clone()).or_default().push(name));
            } else if let Some(cursor) = Cursor::find(&mut command, path, &at, excluded) {
                self.fill(cursor, gap);
            }
        }
        for (at, names) in later {
            if let Some(cursor) = Cursor::find(&mut command, path, &at, excluded) {
                self.name_each(cursor, &names);
            }
        }
        Rooted { command, path: rooted.path, words_used: skipped + rooted.words_used }
    }

    fn fill(&self, cursor: Cursor<'_>, gap: Gap) {
        let mut typed = [self.fixed_args, &cursor.path].concat();
        typed.retain(|word| !word.starts_with('-'));
        let page = |text: &str| read_command(text, self.name, &typed);
        match gap {
            Gap::Usage(text) => {
                let page = read_command(&text, "program", &[]);
                (cursor.command.positionals, cursor.command.forms) = (page.positionals, page.forms);
            }
            Gap::Dispatch { names, help } => {
                let mut listed = page(&help).subcommands;
                if !names.is_empty() {
                    listed.retain(|sub| names.contains(&sub.name));
                    let is_new = |name: &String| listed.iter().all(|sub| !sub.answers_to(name));
                    let unlisted: Vec<_> = names.into_iter().filter(is_new).collect();
                    listed.extend(unlisted.into_iter().map(Command::named));
                }
                self.try_dispatch(cursor, listed);
            }
            Gap::Page { text, stops_at_command } => {
                let page = page(&text.unwrap_or_default());
                self.adopt_page(cursor, page, stops_at_command);
            }
            Gap::Part => self.record(|found| found.parts.push(cursor.path)),
            Gap::Deferred | Gap::Stub => {}
        }
    }

    /// Replaces a command's positionals with `listed`, if these turn out to have parsers.
    fn try_dispatch(&self, mut cursor: Cursor<'_>, listed: Vec<Command>) {
        // It is only a guess that these words are commands which heed `--help`.
        if !self.reader.may_experiment() {
            return;
        }
        let names = cursor.add_unexplored(listed);
        let outcomes = self.ask_each(&cursor, &names, Vec::new());
        if outcomes.iter().any(|(_, outcome)| matches!(outcome, Finding::Own(_))) {
            cursor.command.positionals.clear();
            self.adopt(&mut cursor, outcomes);
        } else {
            cursor.command.subcommands.clear();
        }
    }

    fn adopt_page(&self, mut cursor: Cursor<'_>, page: Command, stops_at_command: bool) {
        let command = &mut *cursor.command;
        (command.summary, command.description) = (page.summary, page.description);
        (command.positionals, command.forms) = (page.positionals, page.forms);
        (command.runs_alone, command.default_subcommand) =
            (page.runs_alone, page.default_subcommand);
        command.origins.push(Origin::Help);
        let names = cursor.add_unexplored(page.subcommands);
        let outcomes = self.ask_each(&cursor, &names, self.ask_together(&cursor, &names));
        let has_own_parsers = outcomes.iter().any(|(_, it)| matches!(it, Finding::Own(_)));
        self.adopt(&mut cursor, outcomes);
        let Command { options, subcommands, .. } = cursor.command;
        if stops_at_command {
            // What the group accepts in front of a command's name need not be offered twice.
            for sub in subcommands {
                sub.options.retain(|option| option.hidden || !options.contains(option));
            }
        } else if has_own_parsers {
            options.iter_mut().for_each(|option| option.local = true);
        }
    }

    /// Reads the subcommands whose parsers may appear only when they are named.
    fn name_each(&self, mut cursor: Cursor<'_>, names: &[String]) {
        let is_deferred =
            |name: &String| cursor.command.subcommand(name).is_some_and(|s| s.unexplored);
        let (mut first, mut stubs): (Vec<_>, Vec<_>) = names.iter().cloned().partition(is_deferred);
        first.extend(stubs.drain(..STUBS_SAMPLED.min(stubs.len())));
        let mut outcomes = self.ask_each(&cursor, &first, Vec::new());
        let size =
            |sub: &Command| sub.options.len() + sub.positionals.len() + sub.subcommands.len();
        let has_grown = outcomes.iter().any(|(name, outcome)| match outcome {
            Finding::Own(own) => cursor.command.subcommand(name).map(size) != Some(size(own)),
            _ => false,
        });
        if has_grown {
            outcomes.extend(self.ask_each(&cursor, &stubs, Vec::new()));
        }
        self.adopt(&mut cursor, outcomes);
    }

    fn adopt(&self, cursor: &mut Cursor<'_>, outcomes: Vec<(String, Finding)>) {
        let (syntax, origins) = (cursor.command.syntax.clone(), cursor.command.origins.clone());
        for (name, outcome) in outcomes {
            let Some(sub) = cursor.command.find_mut(&[&name]) else { continue };
            match outcome {
                Finding::Own(own) => {
                    let listed = mem::replace(sub, *own);
                    (sub.name, sub.aliases, sub.hidden) = (name, listed.aliases, listed.hidden);
                    if !listed.summary.is_empty() {
                        sub.summary = listed.summary;
                    }
                }
                Finding::Parents if sub.unexplored => {
                    (sub.syntax, sub.origins, sub.unexplored) =
                        (syntax.clone(), origins.clone(), false);
                }
                Finding::Failed(reason) if sub.unexplored => {
                    self.note(&cursor.path.child(&name), reason);
                }
                Finding::Parents | Finding::Failed(_) => {}
            }
        }
    }

    fn args_for(&self, cursor: &Cursor<'_>, name: &str) -> Vec<String> {
        [self.fixed_args, &cursor.path, &[name.to_owned()]].concat()
    }

    /// The reports that a single run can give on these subcommands.
    fn ask_together(&self, cursor: &Cursor<'_>, names: &[String]) -> Vec<Report> {
        let names = cursor.worth_asking(names);
        let Some((first, siblings)) = names.split_first() else { return Vec::new() };
        self.reader.read_with_siblings(&self.args_for(cursor, first), siblings).unwrap_or_default()
    }

    /// Asks, in parallel, about each subcommand that has no report in `at_hand`.
    fn ask_each(
        &self,
        cursor: &Cursor<'_>,
        names: &[String],
        at_hand: Vec<Report>,
    ) -> Vec<(String, Finding)> {
        let mut at_hand: BTreeMap<_, _> = at_hand
            .into_iter()
            .filter_map(|it| Some((it.args.iter().nth_back(1)?.clone(), it)))
            .collect();
        let wanted =
            cursor.worth_asking(names).into_iter().map(|name| (at_hand.remove(&name), name));
        pool::map(wanted, |(report, name)| (name.clone(), self.ask(cursor, &name, report)))
    }

    fn ask(&self, cursor: &Cursor<'_>, name: &str, at_hand: Option<Report>) -> Finding {
        let args = self.args_for(cursor, name);
        let read = || match self.runs.fetch_add(1, Ordering::Relaxed) {
            MAX_RUNS.. => {
                Err(Error::new(format!("not read: the limit of {MAX_RUNS} runs was reached")))
            }
            _ => self.reader.read(&args),
        };
        match at_hand.map_or_else(read, Ok) {
            Err(error) => Finding::Failed(error.to_string()),
            Ok(report) if !reaches_end(&report, &args) => Finding::Parents,
            Ok(report) => {
                let path = cursor.path.child(name);
                Finding::Own(Box::new(
                    self.complete(report, &path, &cursor.excluded_below(name)).command,
                ))
            }
        }
    }

    fn note(&self, path: &[String], message: String) {
        self.record(|found| found.notes.push(Note { path: path.to_vec(), message }));
    }

    fn record(&self, change: impl FnOnce(&mut Found)) {
        change(&mut self.found.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

/// Whether the report describes the command that the last of `args` names.
fn reaches_end(report: &Report, args: &[String]) -> bool {
    args.get(report.words_before..).is_none_or(|rest| {
        rest.is_empty() || fixed_root::follow(report.root.clone(), rest).words_used == rest.len()
    })
}
