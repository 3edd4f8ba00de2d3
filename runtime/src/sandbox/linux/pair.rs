//! A harmless stand-in for a pair of datagram sockets.
//!
//! Some programs wake themselves through such a pair, but either end could send to any address.
//! A sequenced-packet pair also keeps messages apart, and talks only to itself.

use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;

use super::listener;
use super::system::checked;

/// Answers the suspended `socketpair` call of `request`.
pub(super) fn supply(listener: &OwnedFd, request: &libc::seccomp_notif) -> io::Result<()> {
    let [_, kind, _, result_at, ..] = request.data.args;
    let kind = kind as i32;
    // Opened first: adding a descriptor then proves that the id still named the caller.
    let memory = File::options().write(true).open(format!("/proc/{}/mem", request.pid))?;

    let mut ends = [0; 2];
    let our_kind = libc::SOCK_SEQPACKET | libc::SOCK_CLOEXEC | (kind & libc::SOCK_NONBLOCK);
    // SAFETY: `ends` has room for the two descriptors.
    checked(unsafe { libc::socketpair(libc::AF_UNIX, our_kind, 0, ends.as_mut_ptr()) }.into())?;
    // SAFETY: the kernel has just opened them for us.
    let ends = ends.map(|end| unsafe { OwnedFd::from_raw_fd(end) });

    let mut numbers = Vec::new();
    for end in &ends {
        let number = listener::give(listener, request, end, kind & libc::SOCK_CLOEXEC != 0)?;
        numbers.extend(number.to_ne_bytes());
    }
    memory.write_all_at(&numbers, result_at)
}
