//! The memory of a suspended thread, and what its paths mean.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::call::refuse;
use super::place::{FolderEntry, Pinned};

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

pub(super) struct Caller {
    proc: PathBuf,
    memory: File,
}

impl Caller {
    pub(super) fn new(thread: u32) -> io::Result<Self> {
        let proc = PathBuf::from(format!("/proc/{thread}"));
        Ok(Self { memory: File::open(proc.join("mem"))?, proc })
    }

    /// The file that a descriptor, the path at `address` and some `AT_` flags name. With no address
    /// it is the descriptor's own.
    pub(super) fn file(&self, base: i32, address: u64, flags: i32) -> io::Result<Pinned> {
        if address == 0 || (flags & libc::AT_EMPTY_PATH != 0 && self.string(address)?.is_empty()) {
            return Pinned::new(&self.descriptor(base), 0);
        }
        let follows = flags & libc::AT_SYMLINK_NOFOLLOW == 0;
        Pinned::new(&self.path(base, address)?, if follows { 0 } else { libc::O_NOFOLLOW })
    }

    /// The last name of the path at `address`, which starts from the descriptor `base`.
    pub(super) fn entry(&self, base: i32, address: u64) -> io::Result<FolderEntry> {
        FolderEntry::new(&self.path(base, address)?)
    }

    /// The name at the end of a chain of symlinks. It stops at those of /proc, which lead to open
    /// files and not to names.
    pub(super) fn follow(&self, mut entry: FolderEntry) -> io::Result<FolderEntry> {
        for _ in 0..=MAX_LINKS {
            match fs::read_link(&entry.path) {
                Ok(target) if !entry.folder.place.starts_with("/proc") => {
                    entry = FolderEntry::new(&self.join(&entry.folder.path(), &target))?;
                }
                _ => return Ok(entry),
            }
        }
        refuse(libc::ELOOP)
    }

    /// The real path of what it runs.
    pub(super) fn program(&self) -> io::Result<PathBuf> {
        fs::read_link(self.proc.join("exe"))
    }

    pub(super) fn is_own_descriptor(&self, entry: &FolderEntry) -> bool {
        entry.folder.place == self.proc.join("fd")
    }

    /// `mode` without the bits of the caller's umask.
    pub(super) fn masked(&self, mode: u64) -> libc::mode_t {
        let status = fs::read_to_string(self.proc.join("status")).unwrap_or_default();
        let umask = status.lines().find_map(|line| line.strip_prefix("Umask:"));
        let umask = umask.and_then(|digits| libc::mode_t::from_str_radix(digits.trim(), 8).ok());
        mode as libc::mode_t & !umask.unwrap_or(0)
    }

    pub(super) fn bytes(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.memory.read_exact_at(&mut bytes, address)?;
        Ok(bytes)
    }

    pub(super) fn string(&self, address: u64) -> io::Result<CString> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        // The read stops short where the caller's memory ends.
        let length = self.memory.read_at(&mut bytes, address)?;
        CStr::from_bytes_until_nul(&bytes[..length]).map(Into::into).or(refuse(libc::ENAMETOOLONG))
    }

    fn descriptor(&self, number: i32) -> PathBuf {
        match number {
            libc::AT_FDCWD => self.proc.join("cwd"),
            number => self.proc.join(format!("fd/{number}")),
        }
    }

    fn path(&self, base: i32, address: u64) -> io::Result<PathBuf> {
        let name = self.string(address)?;
        if name.is_empty() {
            return refuse(libc::ENOENT);
        }
        Ok(self.join(&self.descriptor(base), Path::new(OsStr::from_bytes(name.as_bytes()))))
    }

    /// Programs name their open files through "self", which would mean us.
    fn join(&self, folder: &Path, name: &Path) -> PathBuf {
        [("/proc/self", ""), ("/proc/thread-self", ""), ("/dev/fd", "fd")]
            .into_iter()
            .find_map(|(alias, own)| Some(self.proc.join(own).join(name.strip_prefix(alias).ok()?)))
            .unwrap_or_else(|| folder.join(name))
    }
}
