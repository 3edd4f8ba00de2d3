//! Turns at running the CLI, first come first served.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, bail};
use cli2mcp::Context;
use tokio::sync::{Semaphore, SemaphorePermit};

const MAX_WAIT: Duration = Duration::from_secs(30);

pub struct Queue {
    slots: Semaphore,
    size: usize,
    waiting: AtomicUsize,
}

impl Queue {
    pub fn new(size: u16) -> Self {
        Self { slots: Semaphore::new(size.into()), size: size.into(), waiting: AtomicUsize::new(0) }
    }

    /// Waits for a turn, which lasts until the permit is dropped.
    pub async fn turn(&self, context: &Context) -> Result<SemaphorePermit<'_>> {
        self.waiting.fetch_add(1, Relaxed);
        let turn = tokio::select! {
            biased;
            () = context.cancelled() => None,
            turn = tokio::time::timeout(MAX_WAIT, self.slots.acquire()) => Some(turn),
        };
        self.waiting.fetch_sub(1, Relaxed);
        match turn {
            Some(Ok(permit)) => Ok(permit?),
            Some(Err(_)) => bail!(
                "The queue timed out: the limit of {} concurrent calls stayed busy for {} s. \
                 Try again later, or raise CLAUDE_MAX_CONCURRENT.",
                self.size,
                MAX_WAIT.as_secs()
            ),
            None => bail!("The call was cancelled."),
        }
    }

    pub fn active(&self) -> usize {
        self.size - self.slots.available_permits()
    }

    pub fn waiting(&self) -> usize {
        self.waiting.load(Relaxed)
    }
}
