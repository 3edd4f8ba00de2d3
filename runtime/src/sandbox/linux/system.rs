//! What every part of the sandbox shares: facts about the system, and calls to it.

use std::io;

use libc::{c_long, c_ulong};

/// Devices that swallow what is written to them.
pub(super) const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

pub(super) const NO_LANDLOCK: c_long = 0;

/// How a call gets from the filter to the broker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Listener,
    /// ptrace, for a kernel that has no listener to give.
    Tracer,
}

pub(super) fn die_with_parent() {
    // SAFETY: this request takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong) };
}

pub(super) fn checked(returned: c_long) -> io::Result<c_long> {
    if returned < 0 { Err(io::Error::last_os_error()) } else { Ok(returned) }
}
