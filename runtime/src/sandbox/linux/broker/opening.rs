//! Opening and executing files, where Landlock is missing or cannot hide a file.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use libc::{AT_FDCWD, EACCES, O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, c_long};

use super::super::system::{SINKS, checked};
use super::call::{Call, refuse};
use super::caller::Caller;
use super::place::{FolderEntry, Pinned};
use super::verdict::Verdict;
use crate::sandbox::{Purpose, Rules};

pub(crate) const CALLS: &[c_long] = &[
    libc::SYS_openat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_open,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_creat,
];
pub(crate) const EXECUTIONS: [c_long; 2] = [libc::SYS_execve, libc::SYS_execveat];

const WRITING_FLAGS: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_TRUNC;
/// With none of these, opening a file changes nothing.
pub(crate) const CHANGING_FLAGS: i32 = WRITING_FLAGS | O_CREAT;

/// A file that the caller may open in the way that it asked.
pub(crate) struct Opening {
    target: Opened,
    flags: i32,
    mode: libc::mode_t,
}

enum Opened {
    Existing(Pinned),
    New(FolderEntry),
}

pub(super) fn judge(call: &Call, rules: &Rules) -> io::Result<Verdict> {
    let [first, second, third, fourth, ..] = call.args;
    let (base, address, flags, mode) = match call.number {
        libc::SYS_openat => (first as i32, second, third as i32, fourth),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_creat => (AT_FDCWD, first, O_CREAT | libc::O_WRONLY | libc::O_TRUNC, second),
        _ => (AT_FDCWD, first, second as i32, third),
    };
    // Such a descriptor neither reads nor writes, whatever the other flags say.
    if flags & libc::O_PATH != 0 {
        return Ok(Verdict::Proceed);
    }
    let caller = Caller::new(call.thread)?;
    let must_be_new = flags & (O_CREAT | O_EXCL) == O_CREAT | O_EXCL;
    let follows = flags & O_NOFOLLOW == 0 && !must_be_new;
    let entry = caller.entry(base, address)?;
    let entry = if follows { caller.follow(entry)? } else { entry };

    let target = match Pinned::new(&entry.path, if follows { 0 } else { O_NOFOLLOW }) {
        Ok(_) if must_be_new => return refuse(libc::EEXIST),
        Ok(file) if rules.hides(&file.place) || is_kept_from(&caller, &file.place, rules) => {
            return refuse(EACCES);
        }
        // Landlock governs these, and a device or /proc would show us another face than the caller.
        Ok(file) if rules.purpose != Purpose::Probe && !is_ordinary(&file)? => {
            return Ok(Verdict::Proceed);
        }
        Ok(file) => {
            permit(&file, caller.is_own_descriptor(&entry), flags, rules)?;
            Opened::Existing(file)
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound || flags & O_CREAT == 0 => {
            return Err(error);
        }
        Err(_) if rules.allows_writing(&entry.folder.place) => Opened::New(entry),
        Err(_) => return refuse(EACCES),
    };
    // If the caller opened it itself, it could lead the same path to a hidden file meanwhile.
    if flags & CHANGING_FLAGS == 0 && rules.purpose == Purpose::Probe {
        return Ok(Verdict::Proceed);
    }
    Ok(Verdict::Open(Opening { target, flags, mode: caller.masked(mode) }))
}

pub(super) fn judge_execution(call: &Call, rules: &Rules) -> io::Result<Verdict> {
    let caller = Caller::new(call.thread)?;
    let program = match call.number {
        libc::SYS_execve => caller.file(AT_FDCWD, call.args[0], 0),
        _ => caller.file(call.args[0] as i32, call.args[1], call.args[4] as i32),
    }?;
    let is_named = rules.programs.as_ref().is_none_or(|programs| programs.contains(&program.place));
    if is_named && rules.allows_reading(&program.place) {
        Ok(Verdict::Proceed)
    } else {
        refuse(EACCES)
    }
}

/// A helper also inherits the program's secret variables, which a link could make it read as a file.
fn is_kept_from(caller: &Caller, place: &Path, rules: &Rules) -> bool {
    let is_private = rules.private.iter().any(|it| place.starts_with(it))
        || (place.starts_with("/proc") && place.ends_with("environ"));
    is_private && rules.keeper().is_some_and(|own| caller.program().ok().as_deref() != Some(own))
}

fn is_ordinary(file: &Pinned) -> io::Result<bool> {
    Ok(file.file.metadata()?.is_file()
        && !file.place.starts_with("/proc")
        && !file.place.starts_with("/sys"))
}
fn permit(file: &Pinned, is_own_descriptor: bool, flags: i32, rules: &Rules) -> io::Result<()> {
    let kind = file.file.metadata()?.file_type();
    if kind.is_symlink() {
        return refuse(libc::ELOOP);
    }
    let name = file.place.to_string_lossy();
    // As when /dev/stderr leads to the caller's own pipe.
    let is_in_no_folder = name.starts_with("pipe:") || name.starts_with("/memfd:");
    let is_harmless = SINKS.contains(&&*name) || (is_own_descriptor && is_in_no_folder);
    let is_allowed = if flags & WRITING_FLAGS != 0 {
        rules.allows_writing(&file.place)
    } else if flags & O_CREAT != 0 && file.place.starts_with("/proc") {
        // We would be the ones to open it, and /proc shows us more than it shows the caller.
        false
    } else {
        kind.is_dir() || rules.allows_reading(&file.place)
    };
    if is_harmless || is_allowed { Ok(()) } else { refuse(EACCES) }
}

impl Opening {
    pub(crate) fn closes_on_exec(&self) -> bool {
        self.flags & libc::O_CLOEXEC != 0
    }

    /// Opens it without blocking. `None` for a named pipe whose reader the caller would wait for.
    pub(crate) fn open(&self) -> io::Result<Option<OwnedFd>> {
        let (path, flags, is_pipe) = match &self.target {
            Opened::Existing(file) => {
                let is_pipe = file.file.metadata()?.file_type().is_fifo();
                (file.c_path()?, self.flags & !(O_CREAT | O_NOFOLLOW), is_pipe)
            }
            Opened::New(entry) => (entry.c_path()?, self.flags | O_NOFOLLOW, false),
        };
        let flags = flags | libc::O_CLOEXEC | libc::O_NOCTTY | O_NONBLOCK;
        // SAFETY: the path outlives the call.
        let file = match checked(unsafe { libc::open(path.as_ptr(), flags, self.mode) }.into()) {
            // SAFETY: the kernel has just opened this descriptor for us.
            Ok(number) => unsafe { OwnedFd::from_raw_fd(number as i32) },
            Err(error) => {
                let has_no_reader = is_pipe && error.raw_os_error() == Some(libc::ENXIO);
                return if has_no_reader && self.flags & O_NONBLOCK == 0 {
                    Ok(None)
                } else {
                    Err(error)
                };
            }
        };
        // SAFETY: this request takes no pointer.
        checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFL, self.flags) }.into())?;
        Ok(Some(file))
    }
}
