//! How a spool claims room on disk.

/// Whoever shares out the room.
pub(super) trait Quota: Send + Sync {
    /// Claims `size` bytes, and returns whether there is room.
    fn reserve(&self, size: u64) -> bool;

    fn release(&self, size: u64);
}
