//! The folder in which calls run: the owner's, else the one that the client has open, else ours.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long work that depends on the folder waits to hear from a client.
const PATIENCE: Duration = Duration::from_secs(3);

/// What a client has said of the folders that it has open.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub enum Roots {
    /// No client has spoken yet.
    #[default]
    Unknown,
    /// It will say.
    Awaited,
    Known(Vec<PathBuf>),
}

#[derive(Debug)]
pub(crate) struct Project {
    /// A path and not an open folder, since a project may be removed and made again.
    start: PathBuf,
    is_owners: bool,
    roots: Mutex<Roots>,
    told: Condvar,
}

impl Project {
    /// `directory` is the owner's choice, as an absolute path.
    pub fn new(directory: Option<&Path>) -> Self {
        Self {
            start: directory
                .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned),
            is_owners: directory.is_some(),
            roots: Mutex::default(),
            told: Condvar::new(),
        }
    }

    pub fn set_roots(&self, roots: Roots) {
        let mut known = self.roots();
        if *known != roots {
            *known = roots;
            self.told.notify_all();
        }
    }

    pub fn wants_roots(&self) -> bool {
        !self.is_owners
    }

    /// Whether [`folder`](Self::folder) is a real path that any program can start in.
    pub fn is_real(&self) -> bool {
        cfg!(unix) && !self.is_owners
    }

    /// Whether the client is going to say which folder it is.
    pub fn is_awaited(&self) -> bool {
        !self.is_owners && *self.roots() == Roots::Awaited
    }

    /// The folder as it is now. A client that started us inside one of its roots meant that place.
    pub fn folder(&self) -> PathBuf {
        let roots = match &*self.roots() {
            Roots::Known(roots) if !self.is_owners => {
                roots.iter().flat_map(|it| it.canonicalize()).collect()
            }
            _ => Vec::new(),
        };
        let is_inside = roots.iter().any(|root| self.start.starts_with(root));
        roots
            .into_iter()
            .find(|root| !is_inside && root.is_dir())
            .unwrap_or_else(|| self.start.clone())
    }

    /// The same, once the client has had its say. It blocks.
    pub fn settled_folder(&self) -> PathBuf {
        let is_open = |roots: &mut Roots| !self.is_owners && !matches!(roots, Roots::Known(_));
        drop(self.told.wait_timeout_while(self.roots(), PATIENCE, is_open));
        self.folder()
    }

    fn roots(&self) -> MutexGuard<'_, Roots> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `path` with a leading `~` as the home folder. No shell reads a client's entry, or a call.
pub(crate) fn with_home(path: &Path) -> PathBuf {
    let in_home =
        path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.to_owned())
}

/// `path` as it is meant from `folder`, without any `.` in it.
pub(crate) fn anchored(folder: &Path, path: &Path) -> PathBuf {
    folder.join(with_home(path)).components().collect()
}
