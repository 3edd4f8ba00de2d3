//! Bounds how much runs at once, and how much waits.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::toolbox::Context;

/// Turns at some work, given in order of arrival.
pub struct Queue {
    running: Arc<Semaphore>,
    /// Held by those that run and those that wait alike.
    admitted: Arc<Semaphore>,
    max_running: usize,
    max_admitted: usize,
}

/// A turn, until it is dropped.
pub struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

/// Why there is no turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoTurn {
    /// As many wait already as may.
    Full,
    /// The call was cancelled while it waited.
    Cancelled,
}

impl Queue {
    /// A queue in which any number may wait, unless `max_waiting` says otherwise.
    pub fn new(max_running: usize, max_waiting: Option<usize>) -> Self {
        let max_running = max_running.min(Semaphore::MAX_PERMITS);
        let max_admitted = max_running
            .saturating_add(max_waiting.unwrap_or(usize::MAX))
            .min(Semaphore::MAX_PERMITS);
        let [running, admitted] =
            [max_running, max_admitted].map(|count| Arc::new(Semaphore::new(count)));
        Self { running, admitted, max_running, max_admitted }
    }

    /// Waits for a turn. Dropping the future gives up the place.
    ///
    /// # Errors
    /// Why there will be none.
    pub async fn turn(&self, context: &Context) -> Result<Turn, NoTurn> {
        let place = self.admitted.clone().try_acquire_owned().map_err(|_| NoTurn::Full)?;
        tokio::select! {
            biased;
            () = context.cancelled() => Err(NoTurn::Cancelled),
            Ok(turn) = self.running.clone().acquire_owned() => Ok(Turn { _permits: [turn, place] }),
        }
    }

    /// How many have a turn.
    pub fn running(&self) -> usize {
        self.max_running - self.running.available_permits()
    }

    /// How many wait for one.
    pub fn waiting(&self) -> usize {
        (self.max_admitted - self.admitted.available_permits()).saturating_sub(self.running())
    }
}
