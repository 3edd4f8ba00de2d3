//! The ways in which an IDE names a file: a path, or a URI of a file, a remote file or a cell.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use url::Url;

const REMOTE: &str = "vscode-remote";
const CELL: &str = "vscode-notebook-cell";

pub struct Location {
    /// For a cell, its notebook.
    pub path: PathBuf,
    /// The machine that a remote window works on, such as `wsl+ubuntu`.
    pub remote: Option<String>,
    /// Which cell of the notebook, in the IDE's own code.
    pub cell: Option<String>,
}

impl Location {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(!text.is_empty(), "the path is empty");
        // A scheme of one letter is a Windows drive.
        let Some(url) = Url::parse(text).ok().filter(|url| url.scheme().len() > 1) else {
            return Ok(Self { path: text.into(), remote: None, cell: None });
        };
        let scheme = url.scheme();
        ensure!(
            ["file", REMOTE, CELL].contains(&scheme),
            "only a path, or a file:, {REMOTE}: or {CELL}: URI, can be in the workspace"
        );
        ensure!(
            url.query().is_none() && (url.fragment().is_none() || scheme == CELL),
            "a {scheme}: URI must spell ? as %3F and # as %23"
        );
        if scheme == "file" {
            return Ok(Self { path: file_path(&url)?, remote: None, cell: None });
        }

        ensure!(url.path().starts_with('/'), "the URI names no saved file");
        let cell = (scheme == CELL).then(|| decoded(url.fragment().unwrap_or_default()));
        if let Some(other) = cell.as_deref().and_then(notebook_scheme)
            && !["file", REMOTE].contains(&other.as_str())
        {
            bail!("the cell's notebook is a {other}: document, not a file");
        }
        Ok(Self {
            path: file_path(&Url::parse(&format!("file://{}", url.path()))?)?,
            remote: Some(decoded(url.authority()).to_lowercase()).filter(|name| !name.is_empty()),
            cell,
        })
    }
}

fn file_path(url: &Url) -> Result<PathBuf> {
    url.to_file_path().map_err(|()| anyhow!("the URI names a file outside the workspace's machine"))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// VS Code writes a cell as its number, `s`, and the scheme of the notebook's own URI in base64.
fn notebook_scheme(cell: &str) -> Option<String> {
    let encoded = cell.split_once('s')?.1.trim_end_matches('=');
    let scheme = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(encoded).ok()?).ok()?;
    Url::parse(&format!("{scheme}:/x")).is_ok().then_some(scheme)
}
