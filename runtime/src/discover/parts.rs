//! Reads a program whose parser is too large for one run: the parts that a request needs, and the rest once.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use super::answers::{Answers, Recalled};
use super::cache::{Stamp, digest};
use super::learner::{Extent, Learner};
use super::pace::Pace;
use super::readers::{self, ParserModel, Part};
use crate::Error;
use crate::model::{CommandPath, Note, Program};
use crate::pool::Pool;
use crate::process::Prober;
use crate::source::Focus;

/// Starting the program takes longer than reading most parts, so one run reads this many.
const PARTS_PER_RUN: usize = 12;

/// What the readings of one program's parts share, so that none is read twice.
pub(super) struct PartSource {
    pub prober: Arc<Prober>,
    pub answers: Arc<Answers>,
    pub started: SystemTime,
    root: ParserModel,
    /// Answers that an earlier process kept count only while the root and its files are the same.
    identity: u64,
}

impl PartSource {
    pub fn new(prober: Arc<Prober>, answers: Arc<Answers>, root: ParserModel) -> Self {
        let identity = digest(&(root.digest, Stamp::of(root.files.clone())));
        Self { prober, answers, started: SystemTime::now(), root, identity }
    }

    /// The model and the files that define it. It shows `progress` the model as it grows.
    pub fn learn(
        &self,
        learner: &Learner,
        extent: Extent<'_>,
        progress: &mut dyn FnMut(&Program),
    ) -> (Program, Vec<PathBuf>) {
        let (urgent, pace) = match extent {
            Extent::Part(focus) | Extent::Outline(focus) => (focus.clone(), Pace::Awaited),
            Extent::Whole(demand) => (demand.first(), Pace::Of(demand)),
        };
        let mut program = self.root.program.clone();
        let mut files = BTreeSet::from_iter(self.root.files.iter().cloned());
        let mut queue = Queue::new(urgent, extent);
        queue.add(&program, &self.root.parts);
        let mut due = Instant::now();
        thread::scope(|scope| {
            let mut pool = Pool::new(scope);
            let mut awaited = 0;
            loop {
                // First, since that may settle the listing and so end the hurry.
                let now = Instant::now();
                if now >= due || awaited > 0 {
                    progress(&program);
                    due = Instant::now() + now.elapsed() * 10;
                }
                // The others would slow down those that the listing waits for.
                while pool.has_room()
                    && let Some((paths, is_urgent)) = queue.next_run(awaited > 0)
                {
                    awaited += usize::from(is_urgent);
                    pool.start(move || (self.recall(learner, paths, pace), is_urgent));
                }
                if pool.is_idle() {
                    break;
                }
                let Some((read, is_urgent)) = pool.next_result(Duration::MAX) else { continue };
                if is_urgent {
                    (awaited, due) = (awaited - 1, Instant::now());
                }
                for (path, outcome) in read {
                    match outcome {
                        Ok(part) => {
                            if let Some(stub) = program.root.find_mut(&path) {
                                *stub = part.command;
                            }
                            program.notes.extend(part.notes);
                            files.extend(part.files);
                            queue.add(&program, &part.parts);
                        }
                        Err(why) => {
                            let message = format!("its parser could not be read: {why}");
                            program.notes.push(Note { path: path.to_vec(), message });
                        }
                    }
                }
            }
        });
        program.notes.sort_by(|left, right| left.path.cmp(&right.path));
        (program, files.into_iter().collect())
    }

    /// Each of these parts. Those that nobody has read yet are read in one run.
    fn recall(
        &self,
        learner: &Learner,
        paths: Vec<CommandPath>,
        pace: Pace<'_>,
    ) -> Vec<(CommandPath, Result<Part, Error>)> {
        let question = |path: &CommandPath| (self.identity, path.clone());
        let read = |paths: &[CommandPath]| {
            let Learner { name, fixed_args, excluded, .. } = learner;
            let program = (name.as_str(), &fixed_args[..], excluded);
            readers::read_parts(&self.prober, program, &self.root, paths, pace.is_gentle())
        };
        let mut at_hand: Option<HashMap<CommandPath, Part>> = None;
        let recall = |(index, path): (usize, &CommandPath)| {
            let mut ask = || {
                let at_hand = at_hand.get_or_insert_with(|| {
                    let is_open = |other: &&CommandPath| !self.answers.has(&question(other));
                    let others = paths[index + 1..].iter().filter(is_open);
                    let together: Vec<_> = [path].into_iter().chain(others).cloned().collect();
                    // A run that fails costs no more than the part that made it fail.
                    (together.len() > 1).then(|| read(&together).ok()).flatten().unwrap_or_default()
                });
                let part = match at_hand.remove(path) {
                    Some(part) => Some(part),
                    None => read(std::slice::from_ref(path))?.remove(path),
                };
                let part = part.ok_or_else(|| Error::new("the program no longer has it"))?;
                // As text, it takes a tenth of the memory.
                serde_json::to_string(&(state_of(&part), part)).map(Value::from).map_err(malformed)
            };
            let parsed = |recalled: Recalled| -> Result<(u64, Part), Error> {
                serde_json::from_str(recalled.answer?.as_str().unwrap_or_default())
                    .map_err(malformed)
            };
            let recalled = self.answers.recall(&question(path), pace.demand(), |_| true, &mut ask);
            let is_inherited = recalled.asked.is_none();
            let part = parsed(recalled).and_then(|(then, part)| {
                // Its own files may have changed since another process read it.
                match is_inherited.then(|| state_of(&part)).filter(|now| *now != then) {
                    Some(now) => Ok(parsed(self.answers.recall(
                        &(question(path), now),
                        pace.demand(),
                        |_| true,
                        ask,
                    ))?
                    .1),
                    None => Ok(part),
                }
            });
            (path.clone(), part)
        };
        paths.iter().enumerate().map(recall).collect()
    }
}

fn state_of(part: &Part) -> u64 {
    digest(&Stamp::of(part.files.clone()))
}

fn malformed(error: serde_json::Error) -> Error {
    Error::new(format!("its description is malformed: {error}"))
}

/// The parts that are still to be read.
struct Queue {
    focus: Focus,
    in_focus: VecDeque<CommandPath>,
    /// `None` if only those in focus are wanted.
    others: Option<VecDeque<CommandPath>>,
}

impl Queue {
    fn new(focus: Focus, extent: Extent<'_>) -> Self {
        let others = matches!(extent, Extent::Whole(_)).then(VecDeque::new);
        Self { focus, in_focus: VecDeque::new(), others }
    }

    fn add(&mut self, program: &Program, paths: &[CommandPath]) {
        for path in paths {
            if self.focus.holds(&program.root, path) {
                self.in_focus.push_back(path.clone());
            } else if let Some(others) = &mut self.others {
                others.push_back(path.clone());
            }
        }
    }

    /// The parts for one run, and whether they are in focus.
    fn next_run(&mut self, only_in_focus: bool) -> Option<(Vec<CommandPath>, bool)> {
        let is_in_focus = only_in_focus || !self.in_focus.is_empty();
        let queue = if is_in_focus { &mut self.in_focus } else { self.others.as_mut()? };
        let paths: Vec<_> = queue.drain(..PARTS_PER_RUN.min(queue.len())).collect();
        (!paths.is_empty()).then_some((paths, is_in_focus))
    }
}
