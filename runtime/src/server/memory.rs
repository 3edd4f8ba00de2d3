//! Tunes glibc's heap, which left alone is slow to start and keeps its peak after a burst.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::Notify;

/// This much traffic is worth a look at the heap, and a block this large stays out of it.
const BURST_BYTES: usize = 1 << 20;
/// Lets a burst end first, and bounds how often a busy server pays.
const TRIM_DELAY: Duration = Duration::from_millis(500);

static FREED_BYTES: AtomicUsize = AtomicUsize::new(0);
static BURST: Notify = Notify::const_new();

/// Stands for the memory that a message takes, until it is dropped.
pub(super) struct InUse {
    pub bytes: usize,
}

impl Drop for InUse {
    fn drop(&mut self) {
        if FREED_BYTES.fetch_add(self.bytes, Ordering::Relaxed) + self.bytes >= BURST_BYTES {
            FREED_BYTES.store(0, Ordering::Relaxed);
            BURST.notify_one();
        }
    }
}

/// A thread's own heap grows a page at a time, each by a system call, which is a fifth of a start
/// from the cache. An app's heap is its author's to tune.
#[cfg(feature = "wrap")]
pub(crate) fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: mallopt takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}
/// Never returns.
pub(super) async fn trim_after_bursts() {
    // Otherwise both thresholds grow with the largest block, and no trim shrinks a thread's heap.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: mallopt takes no pointer.
        unsafe { libc::mallopt(threshold, BURST_BYTES as i32) };
    }
    loop {
        BURST.notified().await;
        tokio::time::sleep(TRIM_DELAY).await;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: malloc_trim takes no pointer.
        unsafe {
            libc::malloc_trim(0)
        };
    }
}
