//! Transcripts that are kept under a handle, bounded in number, size and age.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::quota::Quota;
use super::transcript::Transcript;

/// The most ended calls that are kept. Each holds up to two descriptors.
const MAX_CALLS: usize = 64;
/// The most that all spools together put on disk.
pub(super) const MAX_BYTES: u64 = 512 << 20;
/// An ended call is dropped when it has not been read for this long.
const MAX_IDLE: Duration = Duration::from_secs(3600);
const SWEEP_PERIOD: Duration = Duration::from_secs(60);

pub(crate) struct OutputStore {
    /// The least recently used comes first.
    entries: Mutex<VecDeque<Kept>>,
    bytes: AtomicU64,
    sweeper: Once,
}

pub(crate) struct Kept {
    transcript: Arc<Transcript>,
    used: Instant,
}

impl Kept {
    fn has_ended(&self) -> bool {
        self.transcript.ending().is_some()
    }
}

impl Default for OutputStore {
    fn default() -> Self {
        Self { entries: Mutex::default(), bytes: AtomicU64::new(0), sweeper: Once::new() }
    }
}

impl OutputStore {
    /// Keeps `transcript`, if it has never been kept, and returns its handle.
    pub(super) fn keep<'a>(self: &Arc<Self>, transcript: &'a Arc<Transcript>) -> &'a str {
        transcript.handle.get_or_init(|| {
            self.sweeper.call_once(|| self.start_sweeper());
            let mut entries = self.entries();
            if entries.iter().filter(|entry| entry.has_ended()).count() >= MAX_CALLS {
                drop_oldest(&mut entries);
            }
            entries.push_back(Kept { transcript: Arc::clone(transcript), used: Instant::now() });
            // Over HTTP, a handle is all that keeps one caller's output from another.
            crate::secrets::random_word::<12>()
        })
    }

    pub(super) fn find(&self, handle: &str) -> Option<Arc<Transcript>> {
        let mut entries = self.entries();
        let is_wanted =
            |entry: &Kept| entry.transcript.handle.get().is_some_and(|own| own == handle);
        let at = entries.iter().position(is_wanted)?;
        let transcript = entries.remove(at)?.transcript;
        entries.push_back(Kept { transcript: Arc::clone(&transcript), used: Instant::now() });
        Some(transcript)
    }

    pub(super) fn all(&self) -> Vec<Arc<Transcript>> {
        self.entries().iter().map(|entry| Arc::clone(&entry.transcript)).collect()
    }

    pub(super) fn clear(&self) {
        self.entries().clear();
    }

    fn start_sweeper(self: &Arc<Self>) {
        let store = Arc::downgrade(self);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP_PERIOD).await;
                let Some(store) = store.upgrade() else { return };
                store.sweep(Instant::now());
            }
        });
    }

    fn sweep(&self, now: Instant) {
        self.entries().retain_mut(|entry| {
            if !entry.has_ended() {
                entry.used = now;
            }
            now - entry.used < MAX_IDLE
        });
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Quota for OutputStore {
    /// Drops old output if need be.
    fn reserve(&self, size: u64) -> bool {
        let mut entries = self.entries();
        while self.bytes.load(Ordering::Relaxed) + size > MAX_BYTES {
            if !drop_oldest(&mut entries) {
                return false;
            }
        }
        self.bytes.fetch_add(size, Ordering::Relaxed);
        true
    }

    fn release(&self, size: u64) {
        self.bytes.fetch_sub(size, Ordering::Relaxed);
    }
}

fn drop_oldest(entries: &mut VecDeque<Kept>) -> bool {
    entries.iter().position(Kept::has_ended).and_then(|at| entries.remove(at)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Settings;
    use crate::output::Outputs;
    use crate::process::{Ending, Stream};

    fn kept(outputs: &Outputs, ending: Option<Ending>) -> String {
        let transcript = outputs.begin(&Settings::default(), Vec::new(), None);
        let handle = outputs.store.keep(&transcript).to_owned();
        transcript.push(Stream::Stdout, b"output\n");
        ending.into_iter().for_each(|ending| transcript.finish(ending));
        handle
    }

    #[tokio::test]
    async fn number_size_and_age_drop_ended_calls_only() {
        let outputs = Outputs::new(100, Arc::default(), Default::default());
        let store = &outputs.store;
        let running = kept(&outputs, None);
        let ended: Vec<_> =
            (0..=MAX_CALLS).map(|_| kept(&outputs, Some(Ending::Exited(0)))).collect();
        assert!(store.find(&ended[0]).is_none() && store.find(&ended[1]).is_some());

        assert!(store.reserve(MAX_BYTES - store.bytes.load(Ordering::Relaxed) + 1));
        assert!(store.find(&ended[2]).is_none() && store.find(&ended[1]).is_some());

        store.sweep(Instant::now() + MAX_IDLE);
        assert!(store.find(&ended[1]).is_none() && store.find(&running).is_some());
    }
}
