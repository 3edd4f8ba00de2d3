//! Signals, where Landlock does not govern them. A probe cannot leave its session or its group,
//! which have one number, so the processes in that session are its own.

use std::io;

use libc::c_long;

use super::super::system::checked;
use super::call::{Call, refuse};
use super::verdict::Verdict;

/// The first argument of each is the target. A lowered limit ends a process as a signal does.
pub(crate) const CALLS: [c_long; 6] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_prlimit64,
];

pub(super) fn judge(call: &Call) -> io::Result<Verdict> {
    // SAFETY: getsid takes no pointer.
    let session_of = |id| checked(unsafe { libc::getsid(id) }.into());
    let aimed_at = match call.args[0] as i32 {
        group @ ..=0 => -c_long::from(group),
        process => session_of(process)?,
    };
    if aimed_at == session_of(call.thread.cast_signed())? {
        Ok(Verdict::Proceed)
    } else {
        refuse(libc::EPERM)
    }
}
