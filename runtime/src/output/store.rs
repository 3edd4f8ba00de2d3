//! Transcripts that are kept under a handle, bounded in number, size and age.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::transcript::Transcript;

/// The most ended calls that are kept. Each holds up to two descriptors.
const MOST_CALLS: usize = 64;
/// The most that all spools together put on disk.
pub(super) const MOST_BYTES: u64 = 512 << 20;
/// An ended call is dropped when it has not been read for this long.
const LONGEST_IDLE: Duration = Duration::from_secs(3600);
const SWEEP_PERIOD: Duration = Duration::from_secs(60);

pub(super) struct Shelf {
    /// The least recently used comes first.
    entries: Mutex<VecDeque<Entry>>,
    bytes: AtomicU64,
    sweeper: Once,
}

pub(crate) struct Entry {
    transcript: Arc<Transcript>,
    used: Instant,
}

impl Entry {
    fn has_ended(&self) -> bool {
        self.transcript.ending().is_some()
    }
}

impl Default for Shelf {
    fn default() -> Self {
        Self { entries: Mutex::default(), bytes: AtomicU64::new(0), sweeper: Once::new() }
    }
}

impl Shelf {
    /// Keeps `transcript`, if it has never been kept, and returns its handle.
    pub(super) fn keep<'a>(self: &Arc<Self>, transcript: &'a Arc<Transcript>) -> &'a str {
        transcript.handle.get_or_init(|| {
            self.sweeper.call_once(|| self.start_sweeper());
            let mut entries = self.entries();
            if entries.iter().filter(|entry| entry.has_ended()).count() >= MOST_CALLS {
                drop_oldest(&mut entries);
            }
            entries.push_back(Entry { transcript: Arc::clone(transcript), used: Instant::now() });
            // Over HTTP, a handle is all that keeps one caller's output from another.
            let mut random = [0; 12];
            getrandom::fill(&mut random).expect("the system supplies random bytes");
            random.iter().map(|byte| format!("{byte:02x}")).collect()
        })
    }

    pub(super) fn find(&self, handle: &str) -> Option<Arc<Transcript>> {
        let mut entries = self.entries();
        let is_wanted =
            |entry: &Entry| entry.transcript.handle.get().is_some_and(|own| own == handle);
        let at = entries.iter().position(is_wanted)?;
        let transcript = entries.remove(at)?.transcript;
        entries.push_back(Entry { transcript: Arc::clone(&transcript), used: Instant::now() });
        Some(transcript)
    }

    /// Claims room on disk, dropping old output if need be. Returns whether there is room.
    pub(super) fn reserve(&self, size: u64) -> bool {
        let mut entries = self.entries();
        while self.bytes.load(Ordering::Relaxed) + size > MOST_BYTES {
            if !drop_oldest(&mut entries) {
                return false;
            }
        }
        self.bytes.fetch_add(size, Ordering::Relaxed);
        true
    }

    pub(super) fn release(&self, size: u64) {
        self.bytes.fetch_sub(size, Ordering::Relaxed);
    }

    pub(super) fn clear(&self) {
        self.entries().clear();
    }

    fn start_sweeper(self: &Arc<Self>) {
        let shelf = Arc::downgrade(self);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP_PERIOD).await;
                let Some(shelf) = shelf.upgrade() else { return };
                shelf.sweep(Instant::now());
            }
        });
    }

    fn sweep(&self, now: Instant) {
        self.entries().retain_mut(|entry| {
            if !entry.has_ended() {
                entry.used = now;
            }
            now - entry.used < LONGEST_IDLE
        });
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn drop_oldest(entries: &mut VecDeque<Entry>) -> bool {
    entries.iter().position(Entry::has_ended).and_then(|at| entries.remove(at)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Settings;
    use crate::output::transcript::Ending;
    use crate::output::{Outputs, Stream};
    use crate::secrets::Redactor;

    fn kept(outputs: &Outputs, ending: Option<Ending>) -> String {
        let transcript = outputs.begin(&Settings::default(), Vec::new());
        let handle = outputs.shelf.keep(&transcript).to_owned();
        transcript.push(Stream::Stdout, b"output\n");
        ending.into_iter().for_each(|ending| transcript.finish(ending));
        handle
    }

    #[tokio::test]
    async fn number_size_and_age_drop_ended_calls_only() {
        let outputs = Outputs::new(100, true, Redactor::default());
        let shelf = &outputs.shelf;
        let running = kept(&outputs, None);
        let ended: Vec<_> =
            (0..=MOST_CALLS).map(|_| kept(&outputs, Some(Ending::Exited(0)))).collect();
        assert!(shelf.find(&ended[0]).is_none() && shelf.find(&ended[1]).is_some());

        assert!(shelf.reserve(MOST_BYTES - shelf.bytes.load(Ordering::Relaxed) + 1));
        assert!(shelf.find(&ended[2]).is_none() && shelf.find(&ended[1]).is_some());

        shelf.sweep(Instant::now() + LONGEST_IDLE);
        assert!(shelf.find(&ended[1]).is_none() && shelf.find(&running).is_some());
    }
}
