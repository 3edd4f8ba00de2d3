//! The folders of a window, and the check that keeps paths inside them.

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;

use crate::location::Location;

/// How many links to missing files one path may pass through.
const MAX_DANGLING_LINKS: u32 = 40;

#[derive(Clone)]
struct Folder {
    /// As the IDE spells it. It knows its documents by this name, links and all.
    spelled: PathBuf,
    real: PathBuf,
    /// Known only if the IDE spells the folder as a remote URI.
    remote: Option<String>,
}

impl Folder {
    /// The file system settles letter case and Unicode form, so that real paths compare exactly.
    fn find(text: &str) -> Option<Self> {
        [text.to_owned(), text.nfc().collect(), text.nfd().collect()].iter().find_map(|text| {
            let Location { path: spelled, remote, .. } =
                Location::parse(text).ok().filter(|it| it.path.is_absolute())?;
            Some(Self { real: dunce::canonicalize(&spelled).ok()?, spelled, remote })
        })
    }
}

#[derive(Clone)]
pub struct Workspace {
    folders: Vec<Folder>,
}

impl Workspace {
    pub fn new(folders: &[String]) -> Self {
        Self { folders: folders.iter().filter_map(|text| Folder::find(text)).collect() }
    }

    /// The depth of the deepest folder that holds the real path `directory`.
    pub fn depth_around(&self, directory: &Path) -> Option<usize> {
        let holders = self.folders.iter().filter(|folder| directory.starts_with(&folder.real));
        holders.map(|folder| folder.real.components().count()).max()
    }

    /// Checks a caller's path or URI. The result is absolute, and has no link or `..`
    /// below its workspace folder.
    pub fn confine(&self, text: &str) -> Result<PathBuf> {
        let first =
            self.folders.first().context("Refused: the IDE has no workspace folder open.")?;
        let (real, remote) = Location::parse(text)
            .and_then(|it| Ok((real_path(&first.real.join(it.path))?, it.remote)))
            .with_context(|| format!("Refused {text:?}"))?;
        // A window has one remote at most. Its extension runs there, and wrote our lock.
        let is_here = |folder: &&Folder| {
            remote.is_none() || folder.remote.is_none() || folder.remote == remote
        };
        let inside = self.folders.iter().filter(is_here).find_map(|folder| {
            let below = real.strip_prefix(&folder.real).ok()?;
            Some(folder.spelled.components().chain(below.components()).collect())
        });
        inside.with_context(|| {
            format!("Refused {text:?}: it is outside the workspace. Name a file in {self}.")
        })
    }

    /// Whether a location that the IDE reported is a file in the workspace, or a cell of one.
    pub fn holds(&self, location: &str) -> bool {
        // An unsaved buffer has a bare name, which must not pass as a relative path.
        Location::parse(location).is_ok_and(|it| it.path.is_absolute())
            && self.confine(location).is_ok()
    }
}

impl fmt::Display for Workspace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> =
            self.folders.iter().map(|folder| folder.spelled.to_string_lossy()).collect();
        formatter.write_str(&names.join(", "))
    }
}

/// Where an absolute path leads, or would lead once its missing parts were created.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    resolve(path, &mut 0)
}

fn resolve(path: &Path, dangling_links: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path.components() {
        let next = real.join(component);
        real = match component {
            Component::ParentDir => real.parent().unwrap_or(&real).to_owned(),
            Component::Normal(_) => match (dunce::canonicalize(&next), next.read_link()) {
                (Ok(existing), _) => existing,
                (Err(error), _) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                (Err(_), Err(_)) => next,
                // Writing to a link whose target is missing creates the target.
                (Err(_), Ok(target)) => {
                    *dangling_links += 1;
                    if *dangling_links > MAX_DANGLING_LINKS {
                        return Err(io::Error::other("too many levels of symbolic links"));
                    }
                    resolve(&real.join(target), dangling_links)?
                }
            },
            _ => next,
        };
    }
    Ok(real)
}
