//! A private folder of bounded size, from which the oldest files go first.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::PathBuf;

pub(super) const MAX_ENTRIES: usize = 256;
pub(super) const MAX_BYTES: u64 = 64 << 20;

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
