//! Bringing calls to the broker through a seccomp listener. See seccomp_unotify(2).

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use libc::{seccomp_notif, seccomp_notif_resp, sock_filter};

use super::broker::{self, Call, Verdict};
use super::system::checked;
use super::{bpf, handover, pair};
use crate::sandbox::Rules;

/// How often a call that has to wait is tried again.
const RETRY_MILLISECONDS: i32 = 5;

/// Applies `filter` to the calling thread, and returns its listener.
pub(super) fn install(filter: &[sock_filter]) -> io::Result<RawFd> {
    let listen = |flags| bpf::install(filter, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | flags);
    // Since Linux 5.19 a handled signal need not interrupt a call that the broker has taken up.
    let listener = listen(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| listen(0))?;
    Ok(listener as RawFd)
}

/// Takes the listener from `child`, and answers until the last process under the filter has gone.
pub(super) fn serve(child: UnixStream, rules: &Rules) {
    let Some(listener) = handover::receive(child) else { return };
    let fd = listener.as_raw_fd();
    let mut pending = Vec::new();
    loop {
        let mut ready = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
        let patience = if pending.is_empty() { -1 } else { RETRY_MILLISECONDS };
        // SAFETY: `ready` is one valid entry.
        if unsafe { libc::poll(&raw mut ready, 1, patience) } < 0 {
            continue;
        }
        if ready.revents & libc::POLLIN != 0 {
            // SAFETY: all zeros is a valid request, and is what the kernel demands.
            let mut request: seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: this ioctl fills in that structure. It fails if the caller has died.
            if unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) } == 0 {
                pending.push(request);
            }
        } else if ready.revents != 0 {
            return;
        }
        pending.retain(|request| !settle(&listener, request, rules));
    }
}

/// Adds `file` to the descriptors of the caller of `request`, and returns its number there.
pub(super) fn give(
    listener: &OwnedFd,
    request: &seccomp_notif,
    file: &OwnedFd,
    closes_on_exec: bool,
) -> io::Result<i32> {
    let addition = libc::seccomp_notif_addfd {
        id: request.id,
        flags: 0,
        srcfd: file.as_raw_fd().cast_unsigned(),
        newfd: 0,
        newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
    };
    // SAFETY: this ioctl reads that structure.
    let number = unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const addition)
    };
    checked(number.into()).map(|_| number)
}

/// Whether the request is over, by being answered or because its caller has given up.
fn settle(listener: &OwnedFd, request: &seccomp_notif, rules: &Rules) -> bool {
    let fd = listener.as_raw_fd();
    let mut response = seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
    match answer(listener, request, rules, &mut response) {
        Ok(true) => {}
        Ok(false) => {
            let id = &raw const request.id;
            // SAFETY: this ioctl reads that number.
            return unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, id) } < 0;
        }
        Err(error) => response.error = broker::negated(&error),
    }
    // SAFETY: this ioctl reads that structure.
    unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    true
}

/// Fills in `response`, or returns false if the call has to wait.
fn answer(
    listener: &OwnedFd,
    request: &seccomp_notif,
    rules: &Rules,
    response: &mut seccomp_notif_resp,
) -> io::Result<bool> {
    let call =
        Call { thread: request.pid, number: request.data.nr.into(), args: request.data.args };
    match broker::judge(&call, rules)? {
        Verdict::Done => {}
        Verdict::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Verdict::Pair => pair::supply(listener, request)?,
        Verdict::Open(opening) => {
            let Some(file) = opening.open()? else { return Ok(false) };
            response.val = give(listener, request, &file, opening.closes_on_exec())?.into();
        }
    }
    Ok(true)
}
