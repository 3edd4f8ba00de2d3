//! Changes of mode, owner, times and extended attributes, which Landlock does not govern.

use std::ffi::{CStr, CString};
use std::io;

use libc::{c_long, timespec};

use super::super::system::checked;
use super::call::Call;
use super::caller::Caller;
use super::place::Pinned;
use crate::sandbox::{Purpose, Rules};

const FCHMODAT2: c_long = 452;
const MAX_ATTRIBUTE_BYTES: u64 = 64 << 10;

/// How a call's first arguments name its file.
#[derive(Clone, Copy)]
enum Naming {
    Path,
    /// A path whose last link is not followed.
    Link,
    Descriptor,
    /// A folder's descriptor and a path, with `AT_` flags in this argument, if any.
    At(Option<usize>),
}

/// What the arguments after those ask for.
#[derive(Clone, Copy)]
enum Change {
    Mode,
    Owner,
    /// Two times, whose fractions count this many nanoseconds; with 0 they have no fractions.
    Times(i64),
    SetAttribute,
    RemoveAttribute,
}

const CALLS: &[(c_long, Naming, Change)] = &[
    (libc::SYS_fchmod, Naming::Descriptor, Change::Mode),
    (libc::SYS_fchmodat, Naming::At(None), Change::Mode),
    (FCHMODAT2, Naming::At(Some(3)), Change::Mode),
    (libc::SYS_fchown, Naming::Descriptor, Change::Owner),
    (libc::SYS_fchownat, Naming::At(Some(4)), Change::Owner),
    (libc::SYS_utimensat, Naming::At(Some(3)), Change::Times(1)),
    (libc::SYS_setxattr, Naming::Path, Change::SetAttribute),
    (libc::SYS_lsetxattr, Naming::Link, Change::SetAttribute),
    (libc::SYS_fsetxattr, Naming::Descriptor, Change::SetAttribute),
    (libc::SYS_removexattr, Naming::Path, Change::RemoveAttribute),
    (libc::SYS_lremovexattr, Naming::Link, Change::RemoveAttribute),
    (libc::SYS_fremovexattr, Naming::Descriptor, Change::RemoveAttribute),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Naming::Path, Change::Mode),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Naming::Path, Change::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Naming::Link, Change::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, Naming::Path, Change::Times(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, Naming::Path, Change::Times(1000)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_futimesat, Naming::At(None), Change::Times(1000)),
];

pub(crate) fn calls() -> Vec<c_long> {
    CALLS.iter().map(|(number, ..)| *number).collect()
}

/// The `errno` of a change that is not made. A probe is told that it was, so that a program which
/// tightens its settings' permissions at every start still prints its help.
pub(crate) fn refusal(rules: &Rules) -> i32 {
    if rules.purpose == Purpose::Probe { 0 } else { libc::EPERM }
}

pub(super) fn change(call: &Call, rules: &Rules) -> io::Result<()> {
    let (_, naming, change) = CALLS
        .iter()
        .find(|(number, ..)| *number == call.number)
        .ok_or(io::ErrorKind::Unsupported)?;
    let caller = Caller::new(call.thread)?;
    let file = named(&caller, *naming, &call.args)?;
    if !rules.allows_writing(&file.place) {
        return Err(io::Error::from_raw_os_error(refusal(rules)));
    }
    let values = &call.args[if matches!(naming, Naming::At(_)) { 2 } else { 1 }..];
    apply(&caller, *change, &file.c_path()?, values)
}

fn named(caller: &Caller, naming: Naming, args: &[u64; 6]) -> io::Result<Pinned> {
    match naming {
        Naming::Path => caller.file(libc::AT_FDCWD, args[0], 0),
        Naming::Link => caller.file(libc::AT_FDCWD, args[0], libc::AT_SYMLINK_NOFOLLOW),
        Naming::Descriptor => caller.file(args[0] as i32, 0, 0),
        Naming::At(at) => caller.file(args[0] as i32, args[1], at.map_or(0, |at| args[at] as i32)),
    }
}

fn apply(caller: &Caller, change: Change, file: &CStr, values: &[u64]) -> io::Result<()> {
    let file = file.as_ptr();
    // SAFETY: each pointer is to a string or buffer of ours that outlives the call.
    let returned = unsafe {
        match change {
            Change::Mode => libc::chmod(file, values[0] as _),
            Change::Owner => libc::chown(file, values[0] as _, values[1] as _),
            Change::Times(unit) => {
                libc::utimensat(libc::AT_FDCWD, file, times(caller, values[0], unit)?.as_ptr(), 0)
            }
            Change::SetAttribute => {
                let name = attribute_name(caller, values[0])?;
                let value = caller.bytes(values[1], values[2].min(MAX_ATTRIBUTE_BYTES + 1) as _)?;
                let data = value.as_ptr().cast();
                libc::setxattr(file, name.as_ptr(), data, value.len(), values[3] as _)
            }
            Change::RemoveAttribute => {
                libc::removexattr(file, attribute_name(caller, values[0])?.as_ptr())
            }
        }
    };
    checked(returned.into()).map(drop)
}

/// Refuses the namespaces that take a capability which we may have and the child has lost.
fn attribute_name(caller: &Caller, address: u64) -> io::Result<CString> {
    let name = caller.string(address)?;
    if [&b"user."[..], b"system."].iter().any(|space| name.as_bytes().starts_with(space)) {
        Ok(name)
    } else {
        Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP))
    }
}

fn times(caller: &Caller, address: u64, unit: i64) -> io::Result<[timespec; 2]> {
    if address == 0 {
        return Ok([timespec { tv_sec: 0, tv_nsec: libc::UTIME_NOW }; 2]);
    }
    let width = if unit == 0 { 1 } else { 2 };
    let bytes = caller.bytes(address, 2 * width * size_of::<i64>())?;
    let word = |at: usize| i64::from_ne_bytes(bytes.as_chunks().0[at]);
    Ok([0, width].map(|at| timespec {
        tv_sec: word(at),
        tv_nsec: word(at + width - 1).saturating_mul(unit),
    }))
}
