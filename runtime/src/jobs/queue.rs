//! Bounds how many calls run and how many wait. Those that wait are served in order of arrival.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Error;
use crate::config::Options;
use crate::toolbox::Context;

const DEFAULT_CALLS: usize = 32;
const DEFAULT_WAITING: usize = 128;
const MAX_LIMIT: usize = 1_000_000;

pub(crate) struct Queue {
    running: Arc<Semaphore>,
    /// Held by running and waiting calls alike.
    admitted: Arc<Semaphore>,
    limits: (usize, usize),
}

/// A call's turn to run, until it is dropped.
pub(crate) struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Queue {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let calls = options.max_calls.unwrap_or(DEFAULT_CALLS);
        let waiting = options.max_queue.unwrap_or(DEFAULT_WAITING);
        if calls == 0 || calls.max(waiting) > MAX_LIMIT {
            return Err(Error::new("--max-calls or --max-queue is out of range")
                .hint(format!("--max-calls must be at least 1, and both at most {MAX_LIMIT}")));
        }
        let (running, admitted) =
            (Semaphore::new(calls).into(), Semaphore::new(calls + waiting).into());
        Ok(Self { running, admitted, limits: (calls, waiting) })
    }

    /// Waits for a turn, or says why there will be none.
    pub async fn turn(&self, context: &Context) -> Result<Turn, String> {
        let (calls, waiting) = self.limits;
        let place = self.admitted.clone().try_acquire_owned().map_err(|_| {
            format!(
                "The server is busy: {calls} calls are running and {waiting} are waiting. \
                 Nothing ran; try again shortly."
            )
        })?;
        tokio::select! {
            biased;
            () = context.cancelled() => Err("The call was cancelled before it ran.".into()),
            Ok(turn) = self.running.clone().acquire_owned() => Ok(Turn { _permits: [place, turn] }),
        }
    }
}
