//! A private folder that a program may fill as it likes.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// A temporary folder that only we can enter. Dropping it removes it.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("cli2mcp-").tempdir()?.keep();
        // Sandboxes compare real paths. Windows has no sandbox, and its real paths confuse programs.
        Ok(Self(if cfg!(unix) { folder.canonicalize()? } else { folder }))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn remove(&self) {
        if fs::remove_dir_all(&self.0).is_err() {
            unlock(&self.0);
            fs::remove_dir_all(&self.0).ok();
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Makes folders writable again; package caches protect theirs.
fn unlock(folder: &Path) {
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}
