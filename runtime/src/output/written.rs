//! Finds the files that a call's arguments name and that the call created or changed.
//!
//! A handle shows a file without approval. So linking, moving or touching one is not writing it.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const MAX_WORDS: usize = 256;
const MAX_WORD_BYTES: usize = 1024;
/// Up to this size, contents are compared, which tells a rewrite from a touch. A larger
/// file that keeps its size counts as touched.
const MAX_COMPARED_BYTES: u64 = 128 << 10;
/// File times come from a clock that lags by a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The places that a call's words name, as they were before it.
pub(crate) struct NamedFiles {
    places: Vec<Place>,
    since: SystemTime,
}

struct Place {
    written: String,
    path: PathBuf,
    before: Option<State>,
    digest: Option<u64>,
}

/// A file as a call left it.
pub(crate) struct WrittenFile {
    /// As the call named it.
    pub name: String,
    /// Its real path.
    pub path: PathBuf,
    pub is_new: bool,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
struct State {
    inode: (u64, u64),
    size: u64,
    modified: SystemTime,
}

impl NamedFiles {
    /// `words` may hold a path after `=`, or after a flag's letter.
    pub fn before<'a>(words: impl Iterator<Item = &'a str>, folder: &Path) -> Self {
        let readings = |word: &'a str| {
            let after_letter = word
                .strip_prefix('-')
                .filter(|rest| !rest.starts_with('-'))
                .and_then(|rest| rest.get(1..));
            [Some(word), word.split_once('=').map(|(_, value)| value), after_letter]
                .into_iter()
                .flatten()
        };
        let mut seen = HashSet::new();
        let names = words
            .flat_map(readings)
            .filter(|it| (1..=MAX_WORD_BYTES).contains(&it.len()) && seen.insert(*it));
        let place = |written: &str| {
            let path = folder.join(written);
            let before = fs::symlink_metadata(&path).ok().and_then(|it| State::of(&it));
            Place {
                written: written.to_owned(),
                digest: before.and_then(|it| digest(&path, it)),
                path,
                before,
            }
        };
        Self {
            since: SystemTime::now() - CLOCK_TICK,
            places: names.take(MAX_WORDS).map(place).collect(),
        }
    }

    pub fn written(&self) -> impl Iterator<Item = WrittenFile> {
        let mut seen = HashSet::new();
        self.places
            .iter()
            .filter_map(|place| self.change(place))
            .filter(move |file| seen.insert(file.path.clone()))
    }

    fn change(&self, place: &Place) -> Option<WrittenFile> {
        let metadata = fs::symlink_metadata(&place.path).ok()?;
        let now = State::of(&metadata)?;
        // As after an edit in place that matched nothing.
        let is_same = |before: State| {
            before == now
                || (before.size == now.size
                    && digest(&place.path, now) == place.digest
                    && (place.digest.is_some() || before.inode == now.inode))
        };
        let is_written = match place.before {
            Some(before) if is_same(before) => false,
            Some(before) if before.inode == now.inode => true,
            _ => {
                let was_elsewhere = self.places.iter().any(|other| {
                    other.before.is_some_and(|it| it.inode == now.inode && it.size == now.size)
                });
                // A copy may keep its original's time.
                let is_fresh = metadata.created().unwrap_or(now.modified) >= self.since;
                is_fresh && !was_elsewhere && links(&metadata) == 1
            }
        };
        let path = is_written.then(|| place.path.canonicalize().ok())??;
        Some(WrittenFile {
            name: place.written.clone(),
            path,
            is_new: place.before.is_none(),
            state: now,
        })
    }
}

impl WrittenFile {
    pub fn size(&self) -> u64 {
        self.state.size
    }

    /// Opens it, if it is still as the call left it.
    pub(super) fn open(&self) -> io::Result<File> {
        let file = open(&self.path)?;
        if State::of(&file.metadata()?) == Some(self.state) {
            Ok(file)
        } else {
            Err(io::Error::other("it has changed since"))
        }
    }
}

impl State {
    /// `None` for all but an ordinary file.
    fn of(metadata: &Metadata) -> Option<Self> {
        Some(Self {
            inode: inode(metadata),
            size: metadata.len(),
            modified: metadata.modified().ok()?,
        })
        .filter(|_| metadata.is_file())
    }
}

fn digest(path: &Path, state: State) -> Option<u64> {
    let (mut hasher, mut bytes) = (DefaultHasher::new(), Vec::new());
    let file = (state.size <= MAX_COMPARED_BYTES).then(|| open(path).ok())??;
    file.take(MAX_COMPARED_BYTES).read_to_end(&mut bytes).ok()?;
    hasher.write(&bytes);
    Some(hasher.finish())
}

/// Neither through a link, nor waiting for a pipe's writer, should one have taken its place.
fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    options.read(true).open(path)
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

#[cfg(unix)]
fn links(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::nlink(metadata)
}

/// The time of creation is the nearest thing that std gives.
#[cfg(not(unix))]
fn inode(metadata: &Metadata) -> (u64, u64) {
    let created =
        metadata.created().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok());
    created.map_or((0, 0), |at| (at.as_secs(), at.subsec_nanos().into()))
}

#[cfg(not(unix))]
fn links(_: &Metadata) -> u64 {
    1
}
