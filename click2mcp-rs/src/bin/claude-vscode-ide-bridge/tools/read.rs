//! The tools that only look.

use anyhow::{Result, anyhow};
use clap::Args;
use cli2mcp::{Call, Reply};
use serde_json::json;
use url::Url;

use super::{Document, admit, ask, forward};
use crate::answer::Answer;
use crate::ide::Ide;
use crate::location::Location;
use crate::workspace::Workspace;
use crate::{diagnostics, privacy};

#[derive(Args)]
pub struct DiagnosticsArgs {
    /// One file or notebook cell, as a URI or a path. Without it, every file
    uri: Option<String>,
}

pub async fn diagnostics(args: DiagnosticsArgs, call: Call<Ide>) -> Result<Reply> {
    const TOOL: &str = "getDiagnostics";
    let (window, answer) = match args.uri.filter(|uri| !uri.is_empty()) {
        None => forward(&call, TOOL, json!({})).await?,
        Some(uri) => {
            let (window, [path]) = admit(&call, TOOL, [&uri]).await?;
            let cell = Location::parse(&uri)?.cell;
            // The IDE files a notebook's problems under its cells, and would call it clean.
            let answer = if cell.is_some() || path.extension().is_some_and(|it| it == "ipynb") {
                let mut answer = ask(&call, &window, TOOL, json!({})).await?;
                let is_wanted = |uri: &str| {
                    window.lock.workspace.confine(uri).is_ok_and(|file| file == path)
                        && (cell.is_none() || Location::parse(uri).is_ok_and(|it| it.cell == cell))
                };
                if let Some(files) = answer.data.as_array_mut() {
                    files.retain(|file| file["uri"].as_str().is_none_or(is_wanted));
                }
                answer
            } else {
                let uri =
                    Url::from_file_path(path).map_err(|()| anyhow!("{uri:?} has no file: URI"))?;
                ask(&call, &window, TOOL, json!({"uri": uri.as_str()})).await?
            };
            (window, answer)
        }
    };
    let limit = (!call.state().settings.shows_outside).then_some(&window.lock.workspace);
    Ok(diagnostics::compact(answer, limit))
}

pub async fn open_editors(call: Call<Ide>) -> Result<Reply> {
    screened(&call, "getOpenEditors", privacy::editors).await
}

pub async fn current_selection(call: Call<Ide>) -> Result<Reply> {
    screened(&call, "getCurrentSelection", privacy::selection).await
}

pub async fn latest_selection(call: Call<Ide>) -> Result<Reply> {
    screened(&call, "getLatestSelection", privacy::selection).await
}

pub async fn workspace_folders(call: Call<Ide>) -> Result<Reply> {
    Ok(forward(&call, "getWorkspaceFolders", json!({})).await?.1.reply)
}

pub async fn document_dirty(document: Document, call: Call<Ide>) -> Result<Reply> {
    Ok(document.forward(&call, "checkDocumentDirty").await?.reply)
}

async fn screened(
    call: &Call<Ide>,
    tool: &str,
    screen: fn(Answer, &Workspace) -> Reply,
) -> Result<Reply> {
    let (window, answer) = forward(call, tool, json!({})).await?;
    if call.state().settings.shows_outside {
        return Ok(answer.reply);
    }
    Ok(screen(answer, &window.lock.workspace))
}
