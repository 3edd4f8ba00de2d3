//! Who waits for a model, which sets the pace at which the whole of it is learned.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::focus::Focus;

/// One request often follows another, as a call follows the listing, and should find the machine free.
const PAUSE_AFTER_REQUEST: Duration = Duration::from_millis(500);

/// While someone waits for the whole, learning goes at full speed. Otherwise it asks one question
/// at a time, and none while someone waits for a part.
#[derive(Debug)]
pub(crate) struct Demand {
    counts: Mutex<Counts>,
    changed: Condvar,
    /// Without this, nothing is asked unless someone waits for it.
    pub works_ahead: bool,
    first: Mutex<Focus>,
}

#[derive(Debug, Default)]
struct Counts {
    whole: usize,
    parts: usize,
    gentle: usize,
    /// When a request last stopped waiting.
    served: Option<Instant>,
}

/// Holds one of the counts up until it is dropped.
pub(crate) struct Hold {
    demand: Arc<Demand>,
    waiter: Waiter,
}

#[derive(Clone, Copy, PartialEq)]
enum Waiter {
    Whole,
    Part,
    Nobody,
}

impl Counts {
    fn of(&mut self, waiter: Waiter) -> &mut usize {
        match waiter {
            Waiter::Whole => &mut self.whole,
            Waiter::Part => &mut self.parts,
            Waiter::Nobody => &mut self.gentle,
        }
    }
}

impl Demand {
    pub fn new(works_ahead: bool) -> Arc<Self> {
        let (counts, changed, first) = Default::default();
        Arc::new(Self { counts, changed, works_ahead, first })
    }

    /// The commands without which nothing can be listed, since a rule or a spec file names them.
    pub fn first(&self) -> Focus {
        self.first.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_first(&self, focus: Focus) {
        *self.first.lock().unwrap_or_else(PoisonError::into_inner) = focus;
    }

    pub fn for_whole(self: &Arc<Self>) -> Hold {
        self.hold(self.counts(), Waiter::Whole)
    }

    pub fn for_part(self: &Arc<Self>) -> Hold {
        self.hold(self.counts(), Waiter::Part)
    }

    pub fn is_urgent(&self) -> bool {
        self.counts().whole > 0
    }

    /// Blocks until a question may be asked. Unless that is urgent, the result keeps others waiting.
    pub fn turn(self: &Arc<Self>) -> Option<Hold> {
        let mut counts = self.counts();
        while counts.whole == 0 {
            let pause = counts
                .served
                .map_or(Duration::ZERO, |at| PAUSE_AFTER_REQUEST.saturating_sub(at.elapsed()));
            counts = if !self.works_ahead || counts.parts + counts.gentle > 0 {
                self.changed.wait(counts).unwrap_or_else(PoisonError::into_inner)
            } else if pause.is_zero() {
                return Some(self.hold(counts, Waiter::Nobody));
            } else {
                self.changed.wait_timeout(counts, pause).unwrap_or_else(PoisonError::into_inner).0
            };
        }
        None
    }

    fn hold(self: &Arc<Self>, mut counts: MutexGuard<'_, Counts>, waiter: Waiter) -> Hold {
        *counts.of(waiter) += 1;
        self.changed.notify_all();
        Hold { demand: Arc::clone(self), waiter }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut counts = self.demand.counts();
        *counts.of(self.waiter) -= 1;
        if self.waiter != Waiter::Nobody {
            counts.served = Some(Instant::now());
        }
        self.demand.changed.notify_all();
    }
}
