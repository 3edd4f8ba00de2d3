//! The answers so far from a program that is not wholly learned. Several processes add to one file.
//!
//! A line is a checksum, a question's hash and its answer in JSON. Any other is skipped.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::digest::{checked, with_checksum};
use super::folder::MAX_BYTES;

pub(crate) struct Journal {
    file: File,
    /// How far the file has been read. Held while it is used, since writing moves its position.
    read_to: Mutex<u64>,
}

/// Tells other processes that this one is asking the program a question.
pub(crate) struct Claim<'a>(&'a File);

impl Journal {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).append(true).create(true).open(path)?;
        Ok(Self { file, read_to: Mutex::new(0) })
    }

    /// Hands `take` the answers that were added since the last time.
    pub fn catch_up(&self, mut take: impl FnMut(u64, Value)) -> io::Result<()> {
        let mut read_to = self.read_to.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::new();
        (&self.file).seek(SeekFrom::Start(*read_to))?;
        (&self.file).take(MAX_BYTES.saturating_sub(*read_to)).read_to_end(&mut bytes)?;
        // A line without its end is still being written.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        *read_to += bytes.len() as u64;
        for line in String::from_utf8_lossy(&bytes).lines() {
            if let Some(record) = checked(line)
                && let Ok((question, answer)) = serde_json::from_str(record)
            {
                take(question, answer);
            }
        }
        Ok(())
    }

    pub fn add(&self, question: u64, answer: &Value) -> io::Result<()> {
        let record = serde_json::to_string(&(question, answer))?;
        // The first line end parts it from what a crash left unfinished.
        let line = format!("\n{}\n", with_checksum(&record));
        let read_to = self.read_to.lock().unwrap_or_else(PoisonError::into_inner);
        if *read_to >= MAX_BYTES / 2 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        (&self.file).write_all(line.as_bytes())
    }

    /// `None` while another process has one. A file system without locks gives everyone one.
    pub fn claim(&self) -> Option<Claim<'_>> {
        (!matches!(self.file.try_lock(), Err(TryLockError::WouldBlock))).then(|| Claim(&self.file))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn news(journal: &Journal) -> Vec<u64> {
        let mut questions = Vec::new();
        journal.catch_up(|question, _| questions.push(question)).unwrap();
        questions
    }

    #[test]
    fn each_reader_gets_each_whole_answer_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let (first, second) = (Journal::open(&path).unwrap(), Journal::open(&path).unwrap());
        first.add(1, &"a\nb".into()).unwrap();
        (&first.file).write_all(b"7 [2,\"cut sh").unwrap();
        assert_eq!(news(&second), [1]);
        second.add(3, &Value::Null).unwrap();
        assert_eq!((news(&first), news(&second)), (vec![1, 3], vec![3]));
    }

    #[test]
    fn one_claim_stands_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| Journal::open(&folder.path().join("it")).unwrap());
        let claim = first.claim();
        assert!(claim.is_some() && second.claim().is_none());
        drop(claim);
        assert!(second.claim().is_some());
    }
}
