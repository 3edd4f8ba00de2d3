//! What a model was learned from, as hashes, so that one probe can tell whether a command has changed.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::timeout::ProbeTimeout;
use crate::model::{Command, CommandPath};
use crate::source::Check;

/// Each start asks again for this many of the pages that never came.
const MAX_RETRIES: usize = 3;
/// The same for pages that came from a project's folder. The others are checked when they are used.
const MAX_LOCAL: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Subject {
    /// What `args` print after the first `fixed` of the fixed arguments, which may be secret.
    Help { fixed: usize, args: Vec<String> },
    /// The report on the root's parser.
    Report,
    /// What a large report says of the root and of this command at the top; of the root alone if it is empty.
    Branch(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Observation {
    pub subject: Subject,
    pub timeout: ProbeTimeout,
    /// `None` if there was no answer.
    pub digest: Option<u64>,
    #[serde(default, skip_serializing_if = "Circumstances::are_usual")]
    pub circumstances: Circumstances,
    /// When this process last asked.
    #[serde(skip)]
    pub asked: Option<Instant>,
}

/// How a page came.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Circumstances {
    /// Only in the server's folder, so another project may have another.
    pub is_local: bool,
    /// The program went on after it, and was ended.
    pub lingers: bool,
}

impl Circumstances {
    fn are_usual(&self) -> bool {
        !self.is_local && !self.lingers
    }
}

/// For each command that was asked about, its observations, the main one first.
#[derive(Default)]
pub(super) struct Observations(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// From the cache, until someone looks.
    unparsed: Option<String>,
    by_path: ByPath,
}

type ByPath = BTreeMap<CommandPath, Vec<Observation>>;
/// An observation, with its command and its index there.
type Due = (CommandPath, usize, Observation);

impl Observations {
    /// Keeps the first that are recorded for a command.
    pub fn record(&self, path: &CommandPath, observed: Vec<Observation>) {
        if !observed.is_empty() {
            self.table().by_path.entry(path.clone()).or_insert(observed);
        }
    }

    /// Takes over those of a walk that had `path` as further fixed arguments, after `own_fixed` others.
    pub fn record_below(&self, path: &CommandPath, own_fixed: usize, walk: &Self) {
        for (below, mut observed) in std::mem::take(&mut walk.table().by_path) {
            for observation in &mut observed {
                if let Subject::Help { fixed, args } = &mut observation.subject {
                    *args = [&path[..fixed.saturating_sub(own_fixed)], args].concat();
                    *fixed = own_fixed.min(*fixed);
                }
            }
            self.record(&path.then(&below), observed);
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&Vec::from_iter(&self.table().by_path)).unwrap_or_default()
    }

    pub fn load(&self, json: String) {
        self.table().unparsed = Some(json);
    }

    /// Whether `observe` still gives what was observed, as far as `check` goes.
    pub fn hold(&self, check: &Check, observe: impl Fn(&Observation) -> Option<u64>) -> bool {
        self.due(check).into_iter().all(|(path, index, mut before)| {
            // A call does not wait long for what has hung before.
            if before.digest.is_none() && !matches!(check, Check::Start) {
                before.timeout = ProbeTimeout::Brief;
            }
            let (asked, now) = (Instant::now(), observe(&before));
            // Help that shows a random tip differs from itself too.
            let has_changed = now.is_some()
                && now != before.digest
                && (before.digest.is_none() || now == observe(&before));
            if !has_changed && let Some(observed) = self.table().by_path.get_mut(&path) {
                observed[index].asked = Some(asked);
            }
            !has_changed
        })
    }

    pub fn has_due(&self, check: &Check) -> bool {
        !self.due(check).is_empty()
    }

    /// What `check` asks for again.
    fn due(&self, check: &Check) -> Vec<Due> {
        let main = |(path, observed): (&CommandPath, &Vec<Observation>)| {
            observed[0].asked.is_none().then(|| (path.clone(), 0, observed[0].clone()))
        };
        match check {
            Check::Files => Vec::new(),
            Check::Start => {
                let by_path = &self.table().by_path;
                let never_came = by_path.iter().filter(|(_, observed)| {
                    observed[0].digest.is_none() && observed[0].timeout == ProbeTimeout::Usual
                });
                let root = by_path.get_key_value(&CommandPath::default());
                let all =
                    root.into_iter().chain(local(by_path)).chain(never_came.take(MAX_RETRIES));
                all.filter_map(main).collect()
            }
            Check::Used(path) => {
                // A command that was not asked about is described by the nearest one that was.
                let by_path = &self.table().by_path;
                let mut paths =
                    (0..=path.len()).rev().map(|depth| CommandPath::from(&path[..depth]));
                paths
                    .find_map(|path| by_path.get_key_value(&path))
                    .and_then(main)
                    .into_iter()
                    .collect()
            }
            Check::Guarded(path) => {
                let by_path = &self.table().by_path;
                let on_the_way = (0..=path.len())
                    .filter_map(|depth| by_path.get_key_value(&path[..depth].into()));
                on_the_way
                    .flat_map(|(path, observed)| those(path, observed, |it| it.asked.is_none()))
                    .collect()
            }
            Check::Again(focus, moment) | Check::Rules(focus, moment) => {
                let by_path = &self.table().by_path;
                let is_in_focus = |path: &CommandPath| focus.holds(&Command::default(), path);
                let in_focus = by_path.iter().filter(|(path, _)| is_in_focus(path));
                in_focus
                    .chain(local(by_path).filter(|(path, _)| !is_in_focus(path)))
                    .flat_map(|(path, observed)| {
                        those(path, observed, |it| it.asked < Some(*moment))
                    })
                    .collect()
            }
        }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        let mut table = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(json) = table.unparsed.take() {
            table.by_path.extend(serde_json::from_str::<Vec<_>>(&json).unwrap_or_default());
        }
        table
    }
}

/// The first commands below the root whose pages came from a project's folder.
fn local(by_path: &ByPath) -> impl Iterator<Item = (&CommandPath, &Vec<Observation>)> {
    let is_local = |(path, it): &(&CommandPath, &Vec<Observation>)| {
        !path.is_empty() && it[0].circumstances.is_local
    };
    let mut local = Vec::from_iter(by_path.iter().filter(is_local));
    local.sort_by_key(|(path, _)| path.len());
    local.into_iter().take(MAX_LOCAL)
}

fn those(
    path: &CommandPath,
    observed: &[Observation],
    is_due: impl Fn(&Observation) -> bool,
) -> Vec<Due> {
    let due = observed.iter().enumerate().filter(|(_, it)| is_due(it));
    due.map(|(index, it)| (path.clone(), index, it.clone())).collect()
}
