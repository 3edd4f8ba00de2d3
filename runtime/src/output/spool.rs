//! A stream of any length, in bounded memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::quota::Quota;

/// The most of one stream that goes to disk.
const MAX_FILE_BYTES: u64 = 256 << 20;
const MIN_WINDOW_BYTES: usize = 64 << 10;

/// Short streams stay in memory. Longer ones go to a file that has no name, so nobody else can open
/// it and it cannot outlive us. When the disk or the quota is full, both ends are still kept.
pub(super) struct Spool {
    /// How much of each end stays in memory.
    window: usize,
    head: Vec<u8>,
    tail: Vec<u8>,
    len: u64,
    file: Option<File>,
    /// How much of the start is in the file.
    stored: u64,
    /// The file takes no more.
    full: bool,
    store: Weak<dyn Quota>,
}

impl Spool {
    pub(super) fn new(window: usize, store: &Arc<impl Quota + 'static>) -> Self {
        Self {
            window: window.max(MIN_WINDOW_BYTES),
            head: Vec::new(),
            tail: Vec::new(),
            len: 0,
            file: None,
            stored: 0,
            full: false,
            store: Arc::downgrade(store) as _,
        }
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.tail.extend_from_slice(bytes);
        self.len += bytes.len() as u64;
        if self.tail.len() / 2 > self.window {
            if self.tail_start() == 0 {
                self.head = self.tail[..self.window].to_vec();
            }
            self.store();
            self.tail.drain(..self.tail.len() - self.window);
        }
    }

    /// Forgets a start that is too short to have left memory.
    pub(super) fn restart(&mut self) {
        debug_assert_eq!(self.tail_start(), 0);
        self.tail.clear();
        self.len = 0;
    }

    /// Gives up the memory that the file makes needless. Call it once the stream has ended.
    pub(super) fn settle(&mut self) {
        self.store();
        if self.stored >= self.head.len() as u64 {
            self.head = Vec::new();
        }
        if self.stored == self.len {
            self.tail = Vec::new();
        }
    }

    /// The part that could not be kept; usually empty.
    pub(super) fn gap(&self) -> Range<u64> {
        self.stored.max(self.head.len() as u64)..self.tail_start()
    }

    /// Up to `most` bytes from `offset`, stopping at the gap.
    pub(super) fn read(&self, offset: u64, most: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        let next = |bytes: &Vec<u8>| (offset + bytes.len() as u64, most - bytes.len());
        let copy = |bytes: &mut Vec<u8>, part: &[u8], part_start: u64| {
            let (at, room) = next(bytes);
            let from = at.checked_sub(part_start).and_then(|from| usize::try_from(from).ok());
            let rest = from.and_then(|from| part.get(from..)).unwrap_or_default();
            bytes.extend_from_slice(&rest[..rest.len().min(room)]);
        };
        copy(&mut bytes, &self.head, 0);
        let (at, room) = next(&bytes);
        if let Some(mut file) = self.file.as_ref()
            && at < self.tail_start().min(self.stored)
            && file.seek(SeekFrom::Start(at)).is_ok()
        {
            file.take((self.stored - at).min(room as u64)).read_to_end(&mut bytes).ok();
        }
        copy(&mut bytes, &self.tail, self.tail_start());
        bytes
    }

    fn tail_start(&self) -> u64 {
        self.len - self.tail.len() as u64
    }

    fn store(&mut self) {
        let size = self.len - self.stored;
        if self.full || size == 0 {
            return;
        }
        let store = self.store.upgrade();
        let Some(store) = store.filter(|store| self.len <= MAX_FILE_BYTES && store.reserve(size))
        else {
            self.full = true;
            return;
        };
        if self.append_to_file().is_ok() {
            self.stored = self.len;
        } else {
            self.full = true;
            store.release(size);
        }
    }

    fn append_to_file(&mut self) -> io::Result<()> {
        let unstored = &self.tail[(self.stored - self.tail_start()) as usize..];
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.stored))?;
        file.write_all(unstored)
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        if let Some(store) = self.store.upgrade() {
            store.release(self.stored);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::store::OutputStore;

    fn filled(store: &Arc<OutputStore>) -> (Spool, Vec<u8>) {
        let bytes: Vec<u8> = (0..1_000_000).map(|n| (n % 251) as u8).collect();
        let mut spool = Spool::new(0, store);
        bytes.chunks(7001).for_each(|piece| spool.push(piece));
        (spool, bytes)
    }

    #[test]
    fn any_range_reads_back_before_and_after_settling() {
        let store = Arc::default();
        let (mut spool, bytes) = filled(&store);
        for _ in 0..2 {
            assert!(spool.gap().is_empty());
            for start in (0..bytes.len()).step_by(49_999) {
                let end = (start + 200_000).min(bytes.len());
                assert!(spool.read(start as u64, 200_000) == bytes[start..end], "{start}");
            }
            spool.settle();
        }
        assert_eq!(spool.head.capacity() + spool.tail.capacity(), 0);
    }

    #[test]
    fn both_ends_survive_a_full_quota() {
        let store = Arc::<OutputStore>::default();
        assert!(store.reserve(super::super::store::MAX_BYTES));
        let (mut spool, bytes) = filled(&store);
        spool.settle();
        let gap = spool.gap();
        assert!(gap.start >= MIN_WINDOW_BYTES as u64 && !gap.is_empty());
        assert!(spool.read(0, bytes.len()) == bytes[..gap.start as usize]);
        assert!(spool.read(gap.end, bytes.len()) == bytes[gap.end as usize..]);
    }
}
