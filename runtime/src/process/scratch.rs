//! A private folder that a program may fill as it likes.

use std::ffi::OsString;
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
        // Sandboxes compare real paths. That of Windows does not, and its real paths confuse programs.
        Ok(Self(if cfg!(unix) { folder.canonicalize()? } else { folder }))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.0).is_err() {
            unlock(&self.0);
            fs::remove_dir_all(&self.0).ok();
        }
    }
}

/// The variables that send a program's temporary files to `folder`. The last is for zsh's here-documents.
pub(crate) fn temporary_variables(folder: &Path) -> impl Iterator<Item = (OsString, OsString)> {
    let usual = ["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), folder.into()));
    usual.into_iter().chain([("TMPPREFIX".into(), folder.join("zsh").into())])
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
