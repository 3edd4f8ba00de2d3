//! Reads and replaces a client's configuration file.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::Error;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A configuration file as it was when it was read.
pub(super) struct ConfigFile {
    /// Where the client looks for it.
    pub path: PathBuf,
    /// `None` if it does not exist.
    pub text: Option<String>,
}

impl ConfigFile {
    pub fn read(path: PathBuf) -> Result<Self, Error> {
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Self { path, text: Some(text) }),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self { path, text: None }),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(Error::new(format!("{} is not UTF-8, so it was left alone", path.display()))
                    .hint("save it as UTF-8"))
            }
            Err(error) => Err(Error::new(format!("cannot read {}: {error}", path.display()))),
        }
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn target(&self) -> PathBuf {
        target(&self.path)
    }

    /// Keeps others from reading it, before it is given a secret.
    pub fn make_private(&self) -> Result<(), Error> {
        #[cfg(unix)]
        if let Ok(old) = fs::metadata(&self.path) {
            use std::os::unix::fs::PermissionsExt;
            let mode = old.permissions().mode();
            if mode & 0o044 != 0 && !old.permissions().readonly() {
                fs::set_permissions(&self.path, fs::Permissions::from_mode(mode & !0o077))
                    .map_err(|error| {
                        Error::new(format!(
                            "others can read {}, and that cannot be changed: {error}",
                            self.path.display()
                        ))
                        .hint("leave the secret out of the entry")
                    })?;
                eprintln!(
                    "note: only you can read {} now, since it holds a secret",
                    self.path.display()
                );
            }
        }
        Ok(())
    }

    /// Puts `text` in the file's place in one step, or with `None` deletes it.
    pub fn replace(&self, text: Option<&str>) -> Result<(), Error> {
        let target = self.target();
        let failed = |error: io::Error| {
            Error::new(format!("cannot change {}: {error}", target.display()))
                .hint("nothing was changed; --dry-run shows the entry, to add it yourself")
        };
        let staged = text.map(|text| stage(&target, text)).transpose().map_err(failed)?;
        // Clients rewrite these files while they run.
        if Self::read(self.path.clone())?.text != self.text {
            return Err(Error::new(format!("{} was changed meanwhile", self.path.display()))
                .hint("run this command again"));
        }
        match staged {
            Some(staged) => {
                staged.persist(&target).map(drop).map_err(|failure| failed(failure.error))
            }
            None => fs::remove_file(&target).map_err(failed),
        }
    }
}

/// The file itself, past any symbolic links, whether or not it exists.
pub(super) fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let links = std::iter::successors(Some(path.to_owned()), follow);
    links.take(MAX_LINKS).last().unwrap_or_default()
}

/// A finished copy beside `target`, with its owner and permissions. A new file is private.
fn stage(target: &Path, text: &str) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(target) {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(staged.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Whether we may write to the file or folder at `path`, found out without writing.
#[cfg(unix)]
pub(crate) fn is_writable(path: &Path) -> bool {
    let name = std::ffi::CString::new(path.as_os_str().as_encoded_bytes());
    let wanted = if path.is_dir() { libc::W_OK | libc::X_OK } else { libc::W_OK };
    // SAFETY: the name outlives the call.
    name.is_ok_and(|name| unsafe { libc::access(name.as_ptr(), wanted) } == 0)
}

/// Only a write would tell more.
#[cfg(not(unix))]
pub(crate) fn is_writable(path: &Path) -> bool {
    path.exists()
}
