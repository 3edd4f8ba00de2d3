//! The identity of the files that a model was learned from.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::digest::digest;

/// The longest tick of a file system's clock, which is FAT's.
const COARSEST_TICK: Duration = Duration::from_secs(2);

/// Some files, and what they were like.
#[derive(Clone, Debug, Hash, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    files: Vec<PathBuf>,
    identity: u64,
}

impl Stamp {
    pub(crate) fn of(files: Vec<PathBuf>) -> Self {
        Self { identity: digest(&identities(&files)), files }
    }

    /// Stamps files that were read after `since`. `None` if one of them changed so late that the
    /// model may stem from its earlier content, or that a further change could go unseen.
    pub(crate) fn of_settled(files: Vec<PathBuf>, since: SystemTime) -> Option<Self> {
        let identities = identities(&files);
        let now = SystemTime::now();
        let settled = identities.iter().flatten().all(|file| is_settled(file.changed, since, now));
        settled.then(|| Self { identity: digest(&identities), files })
    }

    /// Stamps files that were read after `since`. If one has changed since then, the stamp never holds.
    pub(crate) fn as_read(files: Vec<PathBuf>, since: SystemTime) -> Self {
        let mut identities = identities(&files);
        let meanwhile = since..=SystemTime::now();
        identities.retain(|file| !file.as_ref().is_some_and(|it| meanwhile.contains(&it.changed)));
        Self { identity: digest(&identities), files }
    }

    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether every file is as it was.
    pub(crate) fn holds(&self) -> bool {
        digest(&identities(&self.files)) == self.identity
    }
}

fn identities(files: &[PathBuf]) -> Vec<Option<Identity>> {
    files.iter().map(|file| Identity::of(file)).collect()
}

fn is_settled(changed: SystemTime, since: SystemTime, now: SystemTime) -> bool {
    let whole_seconds = changed.duration_since(UNIX_EPOCH).is_ok_and(|at| at.subsec_nanos() == 0);
    let tick = if whole_seconds { COARSEST_TICK } else { Duration::ZERO };
    // A time far ahead comes from another machine's clock, not from a change under way.
    changed < since - tick || changed > now + COARSEST_TICK
}

#[derive(Hash)]
struct Identity {
    size: u64,
    modified: SystemTime,
    inode: u64,
    /// On Unix the inode's change time, which no installer can set back.
    changed: SystemTime,
}

impl Identity {
    /// Links are followed, so one that is pointed elsewhere counts as a change.
    fn of(file: &Path) -> Option<Self> {
        let metadata = fs::metadata(file).ok()?;
        let (inode, changed) = inode_and_change_time(&metadata)?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()?, inode, changed })
    }
}

#[cfg(unix)]
fn inode_and_change_time(metadata: &Metadata) -> Option<(u64, SystemTime)> {
    use std::os::unix::fs::MetadataExt;

    let seconds = u64::try_from(metadata.ctime()).unwrap_or_default();
    let nanoseconds = u32::try_from(metadata.ctime_nsec()).unwrap_or_default();
    Some((metadata.ino(), UNIX_EPOCH + Duration::new(seconds, nanoseconds)))
}

#[cfg(not(unix))]
fn inode_and_change_time(metadata: &Metadata) -> Option<(u64, SystemTime)> {
    let modified = metadata.modified().ok()?;
    Some((0, metadata.created().map_or(modified, |created| created.max(modified))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(millis)
    }

    #[test]
    fn a_file_that_changed_during_learning_is_not_settled() {
        let (since, now) = (at(100_500), at(103_000));
        assert!(is_settled(at(100_499), since, now));
        assert!(!is_settled(at(100_501), since, now));
        assert!(is_settled(at(900_001), since, now));
    }

    #[test]
    fn a_coarse_clock_needs_a_whole_tick_to_settle() {
        let (since, now) = (at(100_500), at(100_600));
        assert!(!is_settled(at(100_000), since, now));
        assert!(is_settled(at(98_000), since, now));
    }

    #[test]
    fn a_file_that_appears_breaks_the_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("plugin");
        let stamp = Stamp::of_settled(vec![file.clone()], SystemTime::now()).unwrap();
        assert!(stamp.holds());
        fs::write(file, "").unwrap();
        assert!(!stamp.holds());
    }
}
