//! A call that the kernel has suspended, and how it is refused.

use std::io;

use libc::c_long;

/// A suspended system call.
pub(crate) struct Call {
    pub thread: u32,
    pub number: c_long,
    pub args: [u64; 6],
}

pub(super) fn refuse<T>(errno: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(errno))
}
