//! Counts the running probes, so that all can be ended before the process exits.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub(super) const EXITING: &str = "the server is exiting";

pub(super) static STOP: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);

static RUNNING: Mutex<usize> = Mutex::new(0);

static ONE_ENDED: Condvar = Condvar::new();

/// Counts a probe until its processes and its scratch folder have gone.
pub(super) struct ActiveProbe;

impl ActiveProbe {
    pub(crate) fn begin() -> Option<Self> {
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        (!STOP.is_cancelled()).then(|| {
            *running += 1;
            Self
        })
    }
}

impl Drop for ActiveProbe {
    fn drop(&mut self) {
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        ONE_ENDED.notify_all();
    }
}

/// Ends every running probe, waits for its scratch folder to be removed, and refuses later ones.
/// Call it just before the process exits.
pub(crate) fn stop_probes() {
    STOP.cancel();
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    drop(ONE_ENDED.wait_timeout_while(running, Duration::from_secs(2), |running| *running > 0));
}

/// Whether [`stop_probes`] has been called.
pub(crate) fn probes_stopped() -> bool {
    STOP.is_cancelled()
}
