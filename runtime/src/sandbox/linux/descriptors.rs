//! Getting rid of inherited descriptors between fork and exec, so without allocating.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use super::system::checked;

// Offsets in `linux_dirent64`. See getdents(2).
const LENGTH_AT: usize = 16;
const NAME_AT: usize = 19;

/// Leaves the next program only the three standard streams.
pub(super) fn close_on_exec() -> io::Result<()> {
    // SAFETY: none of these calls takes a pointer.
    unsafe {
        // This needs Linux 5.11.
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) == 0 {
            return Ok(());
        }
        for_each(|number| {
            if number > 2 {
                libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        })
    }
}

/// # Safety
/// The process must use none of its descriptors afterwards.
pub(super) unsafe fn close_all() -> io::Result<()> {
    for_each(|number| {
        // SAFETY: the caller has given them all up.
        unsafe { libc::close(number) };
    })
}

fn for_each(act: impl Fn(RawFd)) -> io::Result<()> {
    // SAFETY: the path is a constant, and the descriptor is one that the kernel has just opened.
    let folder = unsafe {
        let number = libc::open(c"/proc/self/fd".as_ptr(), libc::O_DIRECTORY | libc::O_CLOEXEC);
        OwnedFd::from_raw_fd(checked(number.into())? as RawFd)
    };
    let mut buffer = [0u8; 2048];
    loop {
        // SAFETY: the kernel stays inside the buffer.
        let filled = checked(unsafe {
            libc::syscall(
                libc::SYS_getdents64,
                folder.as_raw_fd(),
                buffer.as_mut_ptr(),
                buffer.len(),
            )
        })?;
        if filled == 0 {
            return Ok(());
        }
        let mut rest = &buffer[..filled as usize];
        while !rest.is_empty() {
            let name = CStr::from_bytes_until_nul(&rest[NAME_AT..]).unwrap_or_default();
            match name.to_str().map(str::parse) {
                Ok(Ok(number)) if number != folder.as_raw_fd() => act(number),
                _ => {}
            }
            rest = &rest[u16::from_ne_bytes([rest[LENGTH_AT], rest[LENGTH_AT + 1]]).into()..];
        }
    }
}
