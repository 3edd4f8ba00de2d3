//! Judging the calls of a confined child that a filter cannot, since it cannot read a path.
//!
//! The kernel suspends the call, and we open the file, check where it really is, and change that
//! same open file. The child's own call never runs, so it gains nothing by swapping the path
//! meanwhile. [`Verdict`] names the exceptions.

pub(crate) mod attributes;
mod caller;
pub(crate) mod entries;
pub(crate) mod opening;
mod place;
pub(crate) mod signals;

use std::io;

use libc::c_long;

use crate::sandbox::Rules;

/// A suspended system call.
pub(super) struct Call {
    pub thread: u32,
    pub number: c_long,
    pub args: [u64; 6],
}

/// What becomes of a call that is not refused.
pub(super) enum Verdict {
    /// We have made the change, and the call returns 0.
    Done,
    /// The call itself runs. Whatever the caller's memory holds by then, it can change no file.
    Proceed,
    /// The caller may have this file.
    Open(opening::Opening),
    /// The caller may have a stand-in for a pair of datagram sockets.
    Pair,
}

pub(super) fn judge(call: &Call, rules: &Rules) -> io::Result<Verdict> {
    match call.number {
        libc::SYS_socketpair => Ok(Verdict::Pair),
        number if signals::CALLS.contains(&number) => signals::judge(call),
        number if opening::CALLS.contains(&number) => opening::judge(call, rules),
        number if opening::EXECUTIONS.contains(&number) => opening::judge_execution(call, rules),
        number if entries::calls().contains(&number) => {
            entries::change(call, rules).map(|()| Verdict::Done)
        }
        _ => attributes::change(call, rules).map(|()| Verdict::Done),
    }
}

/// What a failed call returns.
pub(super) fn negated(error: &io::Error) -> i32 {
    -error.raw_os_error().unwrap_or(libc::EPERM)
}

fn refuse<T>(errno: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(errno))
}
