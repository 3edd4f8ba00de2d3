//! Models kept on disk between runs.
//!
//! An entry is three lines: a checksum, the [`Stamp`] of the files that the model came from, and
//! the model. Whatever goes wrong while reading one is a miss.

mod stamp;
mod watched;

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use etcetera::BaseStrategy;

use crate::model::Program;
pub(crate) use stamp::Stamp;
pub(crate) use watched::{likely_imports, starting_files};

const MAX_ENTRIES: usize = 256;
const MAX_BYTES: u64 = 64 << 20;

/// The entries of one program, started in one way: one for each working directory.
pub(crate) struct Cache {
    folder: PathBuf,
    /// How the names of the entries begin.
    prefix: String,
    /// The entry for this working directory.
    own: PathBuf,
}

/// A model whose files are unchanged.
pub(crate) struct Hit {
    pub(crate) program: Program,
    /// How long ago it was learned, if that was in this working directory.
    pub(crate) age_here: Option<Duration>,
}

impl Cache {
    /// The cache for `key`, of which only a hash is kept. `None` where there is no home folder.
    pub(crate) fn open(key: &impl Hash) -> Option<Self> {
        let base = etcetera::choose_base_strategy().ok()?.cache_dir();
        Some(Self::within(base.join("cli2mcp").join("models"), key, &env::current_dir().ok()?))
    }

    fn within(folder: PathBuf, key: &impl Hash, working_dir: &Path) -> Self {
        let prefix = format!("{:016x}-", digest(key));
        let own = folder.join(format!("{prefix}{:016x}", digest(&working_dir)));
        Self { folder, prefix, own }
    }

    /// The model learned in this working directory or, failing that, most recently in another.
    pub(crate) fn load(&self) -> Option<Hit> {
        if let Ok(metadata) = fs::metadata(&self.own) {
            let age_here = metadata.modified().ok().and_then(|written| written.elapsed().ok());
            return Some(Hit { program: read(&self.own)?, age_here });
        }
        let elsewhere = self.own_entries().next()?;
        Some(Hit { program: read(&elsewhere.path)?, age_here: None })
    }

    /// Replaces this working directory's entry in one step, and drops the oldest of the others.
    pub(crate) fn store(&self, program: &Program, stamp: &Stamp) -> io::Result<()> {
        let body = [serde_json::to_string(stamp)?, serde_json::to_string(program)?].join("\n");
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;

        // The checksum catches what a crash leaves behind, so there is no need to wait for the disk.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{}", digest(&body.as_str()))?;
        file.write_all(body.as_bytes())?;
        file.persist(&self.own)?;
        self.prune();
        Ok(())
    }

    /// Drops the entries of every working directory.
    pub(crate) fn forget(&self) {
        self.own_entries().for_each(CacheFile::remove);
    }

    fn prune(&self) {
        let mut bytes = 0;
        for (rank, entry) in self.newest_first().into_iter().enumerate() {
            bytes += entry.size;
            if rank >= MAX_ENTRIES || bytes > MAX_BYTES {
                entry.remove();
            }
        }
    }

    fn own_entries(&self) -> impl Iterator<Item = CacheFile> {
        self.newest_first().into_iter().filter(|entry| {
            let name = entry.path.file_name().unwrap_or_default();
            name.to_string_lossy().starts_with(&self.prefix)
        })
    }

    fn newest_first(&self) -> Vec<CacheFile> {
        let listed = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = listed
            .filter_map(|file| {
                let metadata = file.metadata().ok()?;
                let written = metadata.modified().ok()?;
                Some(CacheFile { path: file.path(), size: metadata.len(), written })
            })
            .collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.written));
        entries
    }
}

pub(crate) struct CacheFile {
    path: PathBuf,
    size: u64,
    written: SystemTime,
}

impl CacheFile {
    fn remove(self) {
        // Another server may have been quicker, or the cache may be read-only.
        let _ = fs::remove_file(self.path);
    }
}

fn read(entry: &Path) -> Option<Program> {
    fs::metadata(entry).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
    let text = fs::read_to_string(entry).ok()?;
    let (checksum, body) = text.split_once('\n')?;
    let (stamp, model) = body.split_once('\n')?;
    let is_valid = || {
        checksum.parse() == Ok(digest(&body))
            && serde_json::from_str::<Stamp>(stamp).is_ok_and(|stamp| stamp.holds())
    };
    // A Python program imports a thousand files, and checking them takes as long as parsing.
    thread::scope(|scope| {
        let check = thread::Builder::new().spawn_scoped(scope, is_valid).ok()?;
        let program = serde_json::from_str(model).ok();
        program.filter(|_| check.join().unwrap_or(false))
    })
}

/// The hash may differ between builds, which never share an entry anyway.
fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Command;

    fn cache(folder: &Path, key: usize, working_dir: &str) -> Cache {
        Cache::within(folder.to_owned(), &key, Path::new(working_dir))
    }

    fn store(cache: &Cache, name: &str) {
        let program = Program { root: Command::named(name), ..Program::default() };
        cache.store(&program, &Stamp::of_settled(Vec::new(), SystemTime::now()).unwrap()).unwrap();
    }

    fn loaded(cache: &Cache) -> Option<(String, bool)> {
        cache.load().map(|hit| (hit.program.root.name, hit.age_here.is_some()))
    }

    #[test]
    fn another_directory_lends_its_model_until_this_one_has_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let (here, there) = (cache(folder.path(), 1, "/here"), cache(folder.path(), 1, "/there"));
        store(&there, "theirs");
        assert_eq!(loaded(&here), Some(("theirs".into(), false)));
        assert_eq!(loaded(&cache(folder.path(), 2, "/there")), None);
        store(&here, "ours");
        assert_eq!(loaded(&here), Some(("ours".into(), true)));
        assert_eq!(loaded(&there), Some(("theirs".into(), true)));
    }

    #[test]
    fn any_cut_or_changed_byte_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 1, "/");
        store(&cache, "tool");
        let whole = fs::read(&cache.own).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                fs::write(&cache.own, damaged).unwrap();
                assert_eq!(loaded(&cache), None, "at byte {at}");
            }
        }
    }

    #[test]
    fn the_oldest_entries_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let huge = fs::File::create(folder.path().join("huge")).unwrap();
        huge.set_len(MAX_BYTES).unwrap();
        huge.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        store(&cache(folder.path(), 0, "/"), "tool");
        assert!(!folder.path().join("huge").exists());

        for key in 1..MAX_ENTRIES + 10 {
            store(&cache(folder.path(), key, "/"), "tool");
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), MAX_ENTRIES);
        assert!(loaded(&cache(folder.path(), MAX_ENTRIES + 9, "/")).is_some());
    }
}
