//! Where there is no sandbox, none can be made.

use std::io;
use std::path::Path;
use std::process::Command;

use super::{Purpose, Rules};

pub(crate) enum Sandbox {}

impl Sandbox {
    #[cfg(feature = "wrap")]
    pub(crate) const BARS_SOCKETS: bool = true;

    pub(crate) fn check(_: Purpose) -> io::Result<()> {
        Err(absence())
    }

    pub(crate) fn new(_: Rules) -> io::Result<Self> {
        Err(absence())
    }

    pub(crate) fn command(&self, _: &Path) -> io::Result<Command> {
        match *self {}
    }

    pub(crate) fn is_sealed(&self) -> bool {
        match *self {}
    }
}

fn absence() -> io::Error {
    io::Error::other(if cfg!(feature = "sandbox") {
        "there is a sandbox only for macOS, and for Linux on x86-64 and AArch64"
    } else {
        "this program was built without the `sandbox` feature of cli2mcp"
    })
}
