//! A private folder of bounded size, from which the oldest files go first.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::PathBuf;

pub(super) const MAX_ENTRIES: usize = 256;
pub(super) const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    pub fn create(&self) -> io::Result<()> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.0)
    }

    /// The files whose names start with `prefix`, the newest first.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = PathBuf> + use<> {
        self.newest_first(prefix).into_iter().map(|(path, _)| path)
    }

    /// Replaces a file in one step, and drops the oldest of the others. Checksums catch what a crash
    /// leaves behind, so there is no need to wait for the disk.
    pub fn write(&self, name: &str, parts: &[&str]) -> io::Result<()> {
        self.create()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        parts.iter().try_for_each(|part| file.write_all(part.as_bytes()))?;
        file.persist(self.0.join(name))?;
        self.prune();
        Ok(())
    }

    pub fn remove(&self, prefix: &str) {
        self.starting_with(prefix).for_each(remove);
    }

    pub fn prune(&self) {
        let mut bytes = 0;
        for (rank, (path, metadata)) in self.newest_first("").into_iter().enumerate() {
            bytes += metadata.len();
            if rank >= MAX_ENTRIES || bytes > MAX_BYTES {
                remove(path);
            }
        }
    }

    fn newest_first(&self, prefix: &str) -> Vec<(PathBuf, fs::Metadata)> {
        let listed = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let named = listed.filter(|file| file.file_name().to_string_lossy().starts_with(prefix));
        let mut files: Vec<_> =
            named.filter_map(|file| Some((file.path(), file.metadata().ok()?))).collect();
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        files
    }
}

fn remove(file: PathBuf) {
    // Another server may have been quicker, or the cache may be read-only.
    let _ = fs::remove_file(file);
}
