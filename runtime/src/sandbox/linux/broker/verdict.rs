//! What the broker decides.

use super::opening;

/// What becomes of a call that is not refused.
pub(crate) enum Verdict {
    /// We have made the change, and the call returns 0.
    Done,
    /// The call itself runs. Whatever the caller's memory holds by then, it can change no file.
    Proceed,
    /// The caller may have this file.
    Open(opening::Opening),
    /// The caller may have a stand-in for a pair of datagram sockets.
    Pair,
}
