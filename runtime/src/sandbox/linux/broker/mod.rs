//! Judging the calls of a confined child that a filter cannot, since it cannot read a path.
//!
//! The kernel suspends the call, and we open the file, check where it really is, and change that
//! same open file. The child's own call never runs, so it gains nothing by swapping the path
//! meanwhile. [`Verdict`] names the exceptions.

pub(crate) mod attributes;
mod call;
mod caller;
pub(crate) mod entries;
pub(crate) mod opening;
mod place;
pub(crate) mod signals;
mod verdict;

use std::io;

use crate::sandbox::Rules;
pub(crate) use call::Call;
pub(crate) use verdict::Verdict;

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
