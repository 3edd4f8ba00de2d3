//! Asks each question once, however many requests, threads and processes need its answer.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::cache::{Claim, Journal, digest};
use crate::Error;
use crate::source::{Demand, Hold};

/// How long a process waits before it looks again at one that is asking the same program.
const CLAIM_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub(super) struct Recalled {
    pub answer: Result<Value, Error>,
    /// When this process asked; `None` if another did.
    pub asked: Option<Instant>,
}

/// The answers from one program.
#[derive(Default)]
pub(super) struct Answers {
    /// A question's place is filled by whoever asks it first, while the others wait.
    places: Mutex<HashMap<u64, Arc<OnceLock<Recalled>>>>,
    journal: Option<Journal>,
    /// What has been read from the journal, and not yet been wanted.
    journalled: Mutex<HashMap<u64, Value>>,
    is_abandoned: AtomicBool,
}

impl Answers {
    pub fn new(journal: Option<Journal>) -> Self {
        Self { journal, ..Self::default() }
    }

    /// The answer to `question`, from `ask` unless it is known. With a `pace`, asking waits for its
    /// turn. A failure, and what `may_be_stored` refuses, is kept only in this process.
    pub fn recall(
        &self,
        question: &impl Hash,
        pace: Option<&Arc<Demand>>,
        may_be_stored: impl FnOnce(&Value) -> bool,
        ask: impl FnOnce() -> Result<Value, Error>,
    ) -> Recalled {
        let question = digest(question);
        let places = self.places.lock();
        let place =
            Arc::clone(places.unwrap_or_else(PoisonError::into_inner).entry(question).or_default());
        let is_open = || place.get().is_none() && !self.journalled().contains_key(&question);
        let _turn = pace.and_then(|demand| self.turn(demand, is_open));
        let find_out = || {
            let journalled = self.journalled().remove(&question);
            journalled.map_or_else(
                || self.ask(question, may_be_stored, ask),
                |answer| Recalled { answer: Ok(answer), asked: None },
            )
        };
        place.get_or_init(find_out).clone()
    }

    /// Whether some process has answered `question`, or this one is about to.
    pub fn has(&self, question: &impl Hash) -> bool {
        let question = digest(question);
        let is_asked =
            self.places.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&question);
        is_asked || self.journalled().contains_key(&question)
    }

    /// Makes the work that is still under way run out, since the program has changed.
    pub fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
    }

    /// Waits until the question is answered, is urgent, or is the only one that any process asks.
    fn turn(
        &self,
        demand: &Arc<Demand>,
        is_open: impl Fn() -> bool,
    ) -> Option<(Option<Claim<'_>>, Hold)> {
        while is_open() {
            let hold = demand.turn()?;
            match self.journal.as_ref().map(Journal::claim) {
                Some(None) => thread::sleep(CLAIM_PAUSE),
                claim => return Some((claim.flatten(), hold)),
            }
        }
        None
    }

    fn ask(
        &self,
        question: u64,
        may_be_stored: impl FnOnce(&Value) -> bool,
        ask: impl FnOnce() -> Result<Value, Error>,
    ) -> Recalled {
        if self.is_abandoned.load(Ordering::Relaxed) {
            return Recalled { answer: Err(Error::new("the program has changed")), asked: None };
        }
        let (asked, answer) = (Some(Instant::now()), ask());
        if let (Some(journal), Ok(answer)) = (&self.journal, &answer)
            && may_be_stored(answer)
        {
            // Without it the next start is slower, and that is all.
            let _ = journal.add(question, answer);
        }
        Recalled { answer, asked }
    }

    fn journalled(&self) -> MutexGuard<'_, HashMap<u64, Value>> {
        let mut journalled = self.journalled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(journal) = &self.journal {
            let _ = journal.catch_up(|question, answer| drop(journalled.insert(question, answer)));
        }
        journalled
    }
}
