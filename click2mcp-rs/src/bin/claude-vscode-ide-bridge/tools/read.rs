//! The tools that only look at the editors and the workspace.

use anyhow::Result;
use cli2mcp::{Call, Reply};
use serde_json::json;

use super::{Document, forward};
use crate::answer::Answer;
use crate::ide::Ide;
use crate::privacy;
use crate::workspace::Workspace;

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
