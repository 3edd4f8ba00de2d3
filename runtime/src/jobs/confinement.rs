//! `--root` and `--read-only`, and where a call may start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::config::KernelLimits;
use crate::output::Advice;
use crate::process::{Launcher, Scratch};
use crate::refusal::Refusal;
use crate::sandbox::{Purpose, Rules, Sandbox};

/// The limits on a server's calls. The default is none.
#[derive(Default)]
pub(super) struct Confinement {
    /// The real paths of the roots.
    roots: Vec<PathBuf>,
    /// With the private `TMPDIR`, which all of this server's calls share.
    sandbox: Option<(Sandbox, Scratch)>,
    /// The limit in force, for a caller to read.
    limit: Option<String>,
}

impl Confinement {
    pub(super) fn new(launcher: &Launcher, limits: &KernelLimits) -> Result<Self, Error> {
        let Some(flag) = limits.flag() else { return Ok(Self::default()) };
        let purpose = if limits.read_only {
            Purpose::ReadOnly { network: limits.allow_network }
        } else {
            Purpose::Root
        };
        if launcher.is_remote() {
            return Err(Error::new(format!("{flag} cannot be enforced through a remote launcher"))
                .hint("run cli2mcp on the far side, and give it the limit there"));
        }
        let roots: Vec<_> =
            limits.roots.iter().map(|root| real_root(root)).collect::<Result<_, _>>()?;
        let prepare = || {
            Sandbox::check(purpose)?;
            let scratch = Scratch::new()?;
            let mut writable = vec![scratch.path().to_owned()];
            writable.extend(roots.iter().filter(|_| purpose == Purpose::Root).cloned());
            Ok::<_, std::io::Error>((
                Sandbox::new(Rules { writable, readable: None, purpose, own_sockets: false })?,
                scratch,
            ))
        };
        let sandbox = prepare().map_err(|error| {
            Error::new(format!("{flag} cannot be enforced: {error}"))
                .hint(format!("drop {flag}, and confine the whole server in a container instead"))
        })?;
        let limit = match purpose {
            Purpose::ReadOnly { network: true } => {
                "--read-only, so it can write only in $TMPDIR".into()
            }
            Purpose::ReadOnly { .. } => {
                "--read-only, so it can write only in $TMPDIR and has no network".into()
            }
            _ => {
                let roots: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
                format!("--root, so it can write only in {} and $TMPDIR", roots.join(", "))
            }
        };
        Ok(Self { roots, sandbox: Some(sandbox), limit: Some(limit) })
    }

    /// Says which limit is in force. A program words a refusal by the kernel as it likes.
    pub(super) fn advice(&self) -> Option<Advice> {
        Some(Advice {
            text: format!("the server's owner runs this program under {}", self.limit.as_ref()?),
            signs: &["Permission denied", "permission denied", "not permitted", "EACCES", "EPERM"],
            on_any_failure: true,
        })
    }

    pub(super) fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref().map(|(sandbox, _)| sandbox)
    }

    pub(super) fn env(&self) -> Vec<(OsString, OsString)> {
        let Some((_, scratch)) = &self.sandbox else { return Vec::new() };
        ["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), scratch.path().into())).into()
    }

    /// The folder that a local call starts in; `None` for our own. Under roots that is the first
    /// root if we are outside them all, and a relative path starts from there too.
    pub(super) fn working_dir(&self, asked: Option<&str>) -> Result<Option<PathBuf>, Refusal> {
        let is_allowed = |folder: &Path| self.roots.iter().any(|root| folder.starts_with(root));
        let base = self
            .roots
            .first()
            .filter(|_| !std::env::current_dir().is_ok_and(|here| is_allowed(&here)));
        let Some(asked) = asked else { return Ok(base.cloned()) };
        let path = base.map_or_else(|| PathBuf::from(asked), |base| base.join(asked));
        let real = real_folder(&path).map_err(|why| {
            let whole = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
            let tilde = if asked.starts_with('~') { " `~` is not expanded." } else { "" };
            Refusal::invalid(format!(
                "`working_dir` {:.500} cannot be used: {why}.{tilde}",
                whole.to_string_lossy()
            ))
        })?;
        if self.roots.is_empty() || is_allowed(&real) {
            return Ok(Some(real));
        }
        let roots: Vec<_> = self.roots.iter().map(|root| root.to_string_lossy()).collect();
        Err(Refusal::forbidden(format!(
            "`working_dir` {} is outside the allowed folders: {}.",
            real.display(),
            roots.join(", ")
        )))
    }

    pub(super) fn remove_scratch(&self) {
        if let Some((_, scratch)) = &self.sandbox {
            scratch.remove();
        }
    }
}

fn real_root(root: &Path) -> Result<PathBuf, Error> {
    real_folder(root).map_err(|why| {
        Error::new(format!("--root {} cannot be used: {why}", root.display()))
            .hint("name a folder that exists")
    })
}

fn real_folder(path: &Path) -> std::io::Result<PathBuf> {
    // The real paths of Windows start with `\\?\`, which many programs cannot start in.
    let real = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }?;
    if real.metadata()?.is_dir() { Ok(real) } else { Err(std::io::ErrorKind::NotADirectory.into()) }
}
