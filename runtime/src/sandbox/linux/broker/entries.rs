//! Making, removing, renaming and truncating files by name, where Landlock is missing, or cannot hide or move a file.

use std::io;

use libc::{AT_FDCWD, EACCES, c_long};

use super::super::system::checked;
use super::call::{Call, refuse};
use super::caller::Caller;
use super::place::{FolderEntry, Pinned};
use crate::sandbox::Rules;

/// libc has no name for it on AArch64.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

#[derive(Clone, Copy)]
enum Change {
    Folder,
    Node,
    Symlink,
    Link,
    Rename,
    Remove,
    Truncate,
}

/// Gives a call's arguments as the most general call of its kind takes them.
type Widen = fn([u64; 6]) -> [u64; 5];

const HERE: u64 = AT_FDCWD as u64;
const AS_GIVEN: Widen = |[a, b, c, d, e, _]| [a, b, c, d, e];
const FROM_HERE: Widen = |[path, value, ..]| [HERE, path, value, 0, 0];

const CALLS: &[(c_long, Change, Widen)] = &[
    (libc::SYS_mkdirat, Change::Folder, AS_GIVEN),
    (libc::SYS_mknodat, Change::Node, AS_GIVEN),
    (libc::SYS_symlinkat, Change::Symlink, AS_GIVEN),
    (libc::SYS_linkat, Change::Link, AS_GIVEN),
    (libc::SYS_renameat2, Change::Rename, AS_GIVEN),
    (RENAMEAT, Change::Rename, |[a, b, c, d, ..]| [a, b, c, d, 0]),
    (libc::SYS_unlinkat, Change::Remove, AS_GIVEN),
    (libc::SYS_truncate, Change::Truncate, FROM_HERE),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, Change::Folder, FROM_HERE),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mknod, Change::Node, FROM_HERE),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, Change::Symlink, |[target, path, ..]| [target, HERE, path, 0, 0]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, Change::Link, |[old, new, ..]| [HERE, old, HERE, new, 0]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, Change::Rename, |[old, new, ..]| [HERE, old, HERE, new, 0]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, Change::Remove, |[path, ..]| [HERE, path, 0, 0, 0]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, Change::Remove, |[path, ..]| [HERE, path, libc::AT_REMOVEDIR as u64, 0, 0]),
];

pub(crate) fn calls() -> Vec<c_long> {
    CALLS.iter().map(|(number, ..)| *number).collect()
}

/// Those that give a file another name.
pub(crate) fn renaming_calls() -> Vec<c_long> {
    let renaming =
        CALLS.iter().filter(|(_, change, _)| matches!(change, Change::Link | Change::Rename));
    renaming.map(|(number, ..)| *number).collect()
}
pub(super) fn change(call: &Call, rules: &Rules) -> io::Result<()> {
    let (_, change, widen) = CALLS
        .iter()
        .find(|(number, ..)| *number == call.number)
        .ok_or(io::ErrorKind::Unsupported)?;
    let args = widen(call.args);
    let caller = Caller::new(call.thread)?;
    let entry = |at: usize| caller.entry(args[at] as i32, args[at + 1]);
    let file = |flags| changeable(caller.file(args[0] as i32, args[1], flags)?, rules);
    // SAFETY: each pointer is to a string of ours that outlives the call.
    let returned = unsafe {
        match change {
            Change::Folder => {
                let new = creatable(entry(0)?, rules)?;
                libc::mkdir(new.c_path()?.as_ptr(), caller.masked(args[2]))
            }
            Change::Node => {
                let (new, mode) = (creatable(entry(0)?, rules)?, caller.masked(args[2]));
                // A device node would open the whole disk to root.
                if matches!(mode & libc::S_IFMT, libc::S_IFBLK | libc::S_IFCHR) {
                    return refuse(EACCES);
                }
                libc::mknod(new.c_path()?.as_ptr(), mode, 0)
            }
            Change::Symlink => {
                let new = creatable(entry(1)?, rules)?;
                libc::symlink(caller.string(args[0])?.as_ptr(), new.c_path()?.as_ptr())
            }
            Change::Link => {
                let (flags, follow) = (args[4] as i32, libc::AT_SYMLINK_FOLLOW);
                let stay = if flags & follow == 0 { libc::AT_SYMLINK_NOFOLLOW } else { 0 };
                let (old, new) = (file(flags | stay)?, creatable(entry(2)?, rules)?);
                let (from, to) = (old.c_path()?, new.c_path()?);
                libc::linkat(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), follow)
            }
            Change::Rename => {
                let (old, new) = (removable(entry(0)?, rules)?, entry(2)?);
                if !rules.allows_writing(&new.folder.place)
                    || [&old, &new].iter().any(|it| rules.holds_hidden(&it.place()))
                {
                    return refuse(EACCES);
                }
                let (from, to) = (old.c_path()?, new.c_path()?);
                let (from, to) = (from.as_ptr(), to.as_ptr());
                libc::syscall(libc::SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, args[4]) as i32
            }
            Change::Remove => {
                let old = removable(entry(0)?, rules)?;
                libc::unlinkat(AT_FDCWD, old.c_path()?.as_ptr(), args[2] as i32)
            }
            Change::Truncate => {
                let file = file(0)?;
                libc::truncate(file.c_path()?.as_ptr(), args[2].cast_signed())
            }
        }
    };
    checked(returned.into()).map(drop)
}

fn changeable(file: Pinned, rules: &Rules) -> io::Result<Pinned> {
    if rules.allows_writing(&file.place) && !rules.hides(&file.place) {
        Ok(file)
    } else {
        refuse(EACCES)
    }
}

/// A name that is taken is reported as such, since `mkdir -p` and its like accept only that error.
fn creatable(entry: FolderEntry, rules: &Rules) -> io::Result<FolderEntry> {
    if rules.allows_writing(&entry.folder.place) {
        return Ok(entry);
    }
    refuse(if entry.path.symlink_metadata().is_ok() { libc::EEXIST } else { EACCES })
}

/// A missing name is reported as such, for the sake of `rm -f` and its like.
fn removable(entry: FolderEntry, rules: &Rules) -> io::Result<FolderEntry> {
    entry.path.symlink_metadata()?;
    if rules.allows_writing(&entry.folder.place) { Ok(entry) } else { refuse(EACCES) }
}
