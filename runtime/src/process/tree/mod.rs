//! A process together with everything that it starts: the seam between platforms.

#[cfg(unix)]
mod members;
#[cfg(unix)]
mod table;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod watchdog;
#[cfg(windows)]
mod windows;

use std::fmt;
use std::hash::{BuildHasher, RandomState};

#[cfg(unix)]
pub(super) use unix::Tree;
#[cfg(windows)]
pub(super) use windows::Tree;

/// Descendants inherit this variable, which tells whose they are once their parents have gone.
pub(super) const MARK_VARIABLE: &str = "CLI2MCP_CALL";

/// A value for [`MARK_VARIABLE`] that no other tree has. It is never zero.
#[derive(Clone, Copy)]
pub(super) struct Mark(u64);

pub(super) fn new_mark() -> Mark {
    Mark(RandomState::new().hash_one(()).max(1))
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}
