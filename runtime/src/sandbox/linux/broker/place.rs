//! Holding on to a file or a name, so that the one that is checked is the one that is changed.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// A file of any kind, held without being opened for reading or writing.
pub(super) struct Pinned {
    pub file: File,
    /// Its real path.
    pub place: PathBuf,
}

impl Pinned {
    pub(super) fn new(path: &Path, flags: i32) -> io::Result<Self> {
        let file = File::options().read(true).custom_flags(libc::O_PATH | flags).open(path)?;
        Ok(Self { place: fs::read_link(link_to(&file))?, file })
    }

    /// Leads to the file itself, even if that is a symlink.
    pub(super) fn path(&self) -> PathBuf {
        link_to(&self.file)
    }

    pub(super) fn c_path(&self) -> io::Result<CString> {
        c_string(self.path())
    }
}

/// A name in a pinned folder. It need not exist.
pub(crate) struct FolderEntry {
    pub folder: Pinned,
    /// Leads through the pinned folder to the name.
    pub path: PathBuf,
}

impl FolderEntry {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        // The root, and a path that ends in `..`, have no last name.
        let (folder, name) = path.parent().zip(path.file_name()).unwrap_or((path, OsStr::new(".")));
        let folder = Pinned::new(folder, libc::O_DIRECTORY)?;
        Ok(Self { path: folder.path().join(name), folder })
    }

    /// Its real path.
    pub(super) fn place(&self) -> PathBuf {
        self.folder.place.join(self.path.file_name().unwrap_or_default())
    }

    pub(super) fn c_path(&self) -> io::Result<CString> {
        c_string(self.path.clone())
    }
}

fn link_to(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn c_string(path: PathBuf) -> io::Result<CString> {
    Ok(CString::new(path.into_os_string().into_vec())?)
}
