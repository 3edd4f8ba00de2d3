//! Passing the seccomp listener from a new child to its broker.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

/// A control message that carries one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: RawFd,
}

/// Runs `transfer` on a message of one byte and `descriptor`. Returns the descriptor that the
/// message holds afterwards. It does not allocate.
fn with_message(
    descriptor: RawFd,
    transfer: impl FnOnce(&mut libc::msghdr) -> isize,
) -> io::Result<RawFd> {
    let mut byte = 0u8;
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: all zeros is a valid value of these C structures.
    let (mut rights, mut message): (Rights, libc::msghdr) = unsafe { std::mem::zeroed() };
    rights.header.cmsg_len = (size_of::<libc::cmsghdr>() + size_of::<RawFd>()) as _;
    rights.header.cmsg_level = libc::SOL_SOCKET;
    rights.header.cmsg_type = libc::SCM_RIGHTS;
    rights.descriptor = descriptor;
    message.msg_iov = &raw mut data;
    message.msg_iovlen = 1;
    message.msg_control = (&raw mut rights).cast();
    message.msg_controllen = size_of::<Rights>() as _;
    super::system::checked(transfer(&mut message) as _)?;
    Ok(rights.descriptor)
}

pub(super) fn send(socket: RawFd, descriptor: RawFd) -> io::Result<()> {
    // SAFETY: the message points at buffers that outlive the call.
    with_message(descriptor, |message| unsafe { libc::sendmsg(socket, message, 0) }).map(drop)
}

/// `None` if the other end closes without sending.
pub(super) fn receive(socket: UnixStream) -> Option<OwnedFd> {
    loop {
        // SAFETY: the message points at buffers that outlive the call.
        let received = with_message(-1, |message| unsafe {
            libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC)
        });
        match received {
            // SAFETY: the kernel has just opened this descriptor for us.
            Ok(descriptor @ 0..) => return Some(unsafe { OwnedFd::from_raw_fd(descriptor) }),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return None,
        }
    }
}
