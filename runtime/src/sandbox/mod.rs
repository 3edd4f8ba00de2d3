//! Limits on a child that the operating system enforces: the seam between platforms.
//!
//! Each platform has a `Sandbox` with the same four functions: `check` tells whether this system
//! can enforce a [`Purpose`], `new` prepares some [`Rules`], `command` makes a command that runs
//! under them, and `is_sealed` tells whether that command's descendants must stay in its process
//! group, or on Windows lose their rights. `BARS_SOCKETS` tells whether it keeps a probe off the network.

#[cfg(not(windows))]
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
#[cfg(any(all(feature = "sandbox", target_os = "macos"), all(test, unix)))]
mod seatbelt;
#[cfg(windows)]
pub(crate) mod windows;

use std::path::{Path, PathBuf};

#[cfg(not(windows))]
pub(crate) use platform::Sandbox;
#[cfg(windows)]
pub(crate) use windows::Sandbox;

/// Why a child is confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It is being asked for help: no sockets, no signals to others, and no daemons.
    #[cfg_attr(not(feature = "wrap"), allow(dead_code))]
    Probe,
    /// A read, or `--read-only`: no signals to others, and sockets only with `network`.
    ReadOnly { network: bool },
    /// `--root` or `--hide`: only files are confined.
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
    /// The real paths of the files and folders that it may not read.
    pub hidden: Vec<PathBuf>,
    /// Those of the places inside them that it may read all the same. The innermost rule decides.
    pub shown: Vec<PathBuf>,
    /// Those of the shown places that only the first of `programs` may open. A helper that it starts
    /// may read what a project links to them, and quote that in an error.
    pub private: Vec<PathBuf>,
    /// If set, the real paths of the only programs that may run, its own first.
    pub programs: Option<Vec<PathBuf>>,
    pub purpose: Purpose,
    /// Its processes may talk to each other through Unix sockets in those folders, where the system
    /// can keep them from every other socket. Some programs ask their own daemon before they help.
    pub own_sockets: bool,
}

#[allow(dead_code, reason = "unread where there is no sandbox")]
impl Rules {
    /// It may read and start anything.
    pub fn new(purpose: Purpose, writable: Vec<PathBuf>) -> Self {
        Self {
            writable,
            readable: None,
            hidden: Vec::new(),
            shown: Vec::new(),
            private: Vec::new(),
            programs: None,
            purpose,
            own_sockets: false,
        }
    }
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
        (self.readable.as_ref().is_none_or(is_listed) || self.allows_writing(place))
            && !self.hides(place)
    }

    pub fn hides(&self, place: &Path) -> bool {
        let innermost = |paths: &[PathBuf]| {
            paths
                .iter()
                .filter(|path| place.starts_with(path))
                .map(|path| path.as_os_str().len())
                .max()
        };
        innermost(&self.hidden).is_some_and(|hidden| Some(hidden) >= innermost(&self.shown))
    }

    /// Whether `place` is hidden, or holds something that is.
    fn holds_hidden(&self, place: &Path) -> bool {
        self.hides(place) || self.hidden.iter().any(|hidden| hidden.starts_with(place))
    }

    /// Whether something hidden lies where it may write, and so could be given another name.
    fn hides_among_writable(&self) -> bool {
        self.writable
            .iter()
            .any(|folder| self.hidden.iter().any(|hidden| hidden.starts_with(folder)))
    }

    /// The program from whose helpers something is kept.
    fn keeper(&self) -> Option<&Path> {
        let (own, helpers) = self.programs.as_ref()?.split_first()?;
        (!helpers.is_empty() && !self.private.is_empty()).then_some(own)
    }

    fn allows_sockets(&self) -> bool {
        matches!(self.purpose, Purpose::Root | Purpose::ReadOnly { network: true })
    }

    fn allows_signals(&self) -> bool {
        self.purpose == Purpose::Root
    }
}

/// The real paths of what the links in `folder`, and in its first subfolders, lead to, as
/// there are where people keep their settings in a repository. Programs are left out.
pub(crate) fn linked_from(folder: &Path) -> Vec<PathBuf> {
    const MAX_SUBFOLDERS: usize = 16;
    const MAX_ENTRIES: usize = 256;
    let entries = |folder: PathBuf| {
        let entries = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
        entries.filter_map(|it| Some((it.file_type().ok()?, it.path())))
    };
    let top: Vec<_> = entries(folder.to_owned()).collect();
    let subfolders = top.iter().filter(|(kind, _)| kind.is_dir()).take(MAX_SUBFOLDERS);
    let below: Vec<_> = subfolders.flat_map(|(_, path)| entries(path.clone())).collect();
    let links = top.into_iter().chain(below).filter(|(kind, _)| kind.is_symlink());
    let is_data =
        |target: &PathBuf| target.is_dir() || (target.is_file() && which::which(target).is_err());
    links.flat_map(|(_, path)| path.canonicalize()).filter(is_data).collect()
}

/// The real paths of what `paths` lead to, and of the files that they link to. One that leads
/// nowhere yet keeps its last name.
pub(crate) fn real_places(paths: &[PathBuf]) -> Vec<PathBuf> {
    let real = |path: &PathBuf| {
        path.canonicalize().ok().or_else(|| {
            let path = std::path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        })
    };
    let linked = paths.iter().flat_map(|it| linked_from(it)).filter(|it| it.is_file());
    paths.iter().filter_map(real).chain(linked).collect()
}
