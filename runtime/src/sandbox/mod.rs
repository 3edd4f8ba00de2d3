//! Limits on a child that the operating system enforces: the seam between platforms.
//!
//! Each platform has a `Sandbox` with the same four functions: `check` tells whether this system
//! can enforce a [`Purpose`], `new` prepares some [`Rules`], `command` makes a command that runs
//! under them, and `is_sealed` tells whether that command's descendants must stay in its process
//! group.

#[cfg_attr(all(feature = "sandbox", target_os = "macos"), path = "macos.rs")]
#[cfg_attr(
    all(
        feature = "sandbox",
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    path = "linux/mod.rs"
)]
#[cfg_attr(
    not(all(
        feature = "sandbox",
        any(
            target_os = "macos",
            all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))
        )
    )),
    path = "absent.rs"
)]
mod platform;

use std::path::{Path, PathBuf};

pub(crate) use platform::Sandbox;

/// Why a child is confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It is being asked for help: no sockets, no signals to others, and no daemons.
    #[cfg_attr(not(feature = "wrap"), allow(dead_code))]
    Probe,
    /// `--read-only`: no signals to others, and sockets only with `network`.
    ReadOnly { network: bool },
    /// `--root`: only writes are confined.
    Root,
}

/// What a child may do.
#[derive(Clone, Debug)]
#[allow(dead_code, reason = "unread where there is no sandbox")]
pub(crate) struct Rules {
    /// The real paths of the folders in which it may change things.
    pub writable: Vec<PathBuf>,
    /// If set, it may read and execute only beneath these files and folders and the writable ones.
    /// Missing ones are skipped, and any folder may still be listed.
    pub readable: Option<Vec<PathBuf>>,
    pub purpose: Purpose,
    /// Its processes may talk to each other through Unix sockets in those folders, where the system
    /// can keep them from every other socket. Some programs ask their own daemon before they help.
    pub own_sockets: bool,
}

#[allow(dead_code, reason = "unread where there is no sandbox")]
impl Rules {
    /// With the real paths of those readable places that exist, since sandboxes compare real paths.
    fn resolved(self) -> Self {
        let real =
            |paths: Vec<PathBuf>| paths.iter().flat_map(|path| path.canonicalize()).collect();
        Self { readable: self.readable.map(real), ..self }
    }

    fn allows_writing(&self, place: &Path) -> bool {
        self.writable.iter().any(|folder| place.starts_with(folder))
    }

    fn allows_reading(&self, place: &Path) -> bool {
        let is_listed = |paths: &Vec<PathBuf>| paths.iter().any(|path| place.starts_with(path));
        self.readable.as_ref().is_none_or(is_listed) || self.allows_writing(place)
    }

    fn allows_sockets(&self) -> bool {
        matches!(self.purpose, Purpose::Root | Purpose::ReadOnly { network: true })
    }

    fn allows_signals(&self) -> bool {
        self.purpose == Purpose::Root
    }
}
