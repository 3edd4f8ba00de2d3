//! The files in which IDE windows announce themselves. They are only ever read.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use crate::config::Settings;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    workspace_folders: Vec<String>,
    auth_token: String,
    ide_name: Option<String>,
    transport: Option<String>,
}

/// One window. Its `pid` is left unread: under WSL a live IDE's is invisible, so only a handshake
/// tells a live lock from a stale one.
#[derive(Clone)]
pub struct Lock {
    path: PathBuf,
    written: Option<SystemTime>,
    ide_name: String,
    pub port: u16,
    pub token: String,
    pub workspace: Workspace,
}

impl Lock {
    /// The locks to try, best first. Never empty.
    pub fn candidates(settings: &Settings) -> anyhow::Result<Vec<Self>> {
        let entries = settings.lock_folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut ranked: Vec<_> = entries
            .filter_map(|entry| Self::read(&entry.path()))
            .filter_map(|lock| {
                let preferred = settings.preferred_port == Some(lock.port);
                let depth = lock.workspace.depth_around(&settings.working_dir);
                (preferred || depth.is_some()).then_some(((preferred, depth, lock.written), lock))
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));

        let searched: Vec<_> =
            settings.lock_folders.iter().map(|folder| folder.display().to_string()).collect();
        anyhow::ensure!(
            !ranked.is_empty(),
            "No running VS Code IDE server found for {}: no lock file in {} names that folder or \
             one above it. Open it in VS Code, and check that Claude Code's extension is running.",
            settings.working_dir.display(),
            searched.join(" or "),
        );
        Ok(ranked.into_iter().map(|(_, lock)| lock).collect())
    }

    /// This window as it is now, since folders can be added to it or removed.
    pub fn current(&self) -> Self {
        Self::read(&self.path).filter(|now| now.token == self.token).unwrap_or_else(|| self.clone())
    }

    /// The text of an error, with the token masked in case the IDE echoed it.
    pub fn redact(&self, error: &anyhow::Error) -> String {
        cli2mcp::Redactor::new([self.token.as_str()]).text(&format!("{error:#}"))
    }

    /// `None` for anything but a usable lock.
    fn read(path: &Path) -> Option<Self> {
        let port = path.file_name()?.to_str()?.strip_suffix(".lock")?.parse().ok()?;
        let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let text = std::fs::read_to_string(path).ok()?;
        let contents: Contents = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let is_websocket = contents.transport.is_none_or(|transport| transport == "ws");
        (is_websocket && !contents.auth_token.is_empty()).then(|| Self {
            path: path.to_owned(),
            written: metadata.modified().ok(),
            ide_name: contents.ide_name.unwrap_or_else(|| "an IDE".to_owned()),
            port,
            token: contents.auth_token,
            workspace: Workspace::new(&contents.workspace_folders),
        })
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} on port {} ({})", self.ide_name, self.port, self.path.display())
    }
}
