//! The handlers, which serve MCP clients and the shell alike.

pub mod diagnostics;
pub mod diff;
pub mod edit;
pub mod read;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use cli2mcp::Call;
use serde_json::{Value, json};

use crate::answer::Answer;
use crate::ide::{Ide, Window};

#[derive(Args)]
pub struct Document {
    /// The file: absolute, or relative to the first workspace folder
    file_path: String,
}

impl Document {
    /// Runs a tool whose only argument is this file.
    async fn forward(&self, call: &Call<Ide>, tool: &str) -> Result<Answer> {
        let (window, [path]) = admit(call, tool, [&self.file_path]).await?;
        ask(call, &window, tool, json!({"filePath": path})).await
    }
}

/// Runs a tool that takes no path.
async fn forward(call: &Call<Ide>, tool: &str, arguments: Value) -> Result<(Window, Answer)> {
    let (window, []) = admit(call, tool, []).await?;
    let answer = ask(call, &window, tool, arguments).await?;
    Ok((window, answer))
}

/// [`Ide::admit`], unless the caller gives up first.
async fn admit<const N: usize>(
    call: &Call<Ide>,
    tool: &str,
    paths: [&str; N],
) -> Result<(Window, [PathBuf; N])> {
    unless_cancelled(call, call.state().admit(tool, paths)).await
}

/// [`Window::call`], within the time limit.
async fn ask(call: &Call<Ide>, window: &Window, tool: &str, arguments: Value) -> Result<Answer> {
    let limit = call.state().settings.timeout;
    let answer = async {
        tokio::time::timeout(limit, window.call(tool, arguments)).await.ok().with_context(|| {
            format!(
                "{tool} timed out after {} ms, and the IDE may still carry it out. \
                 To wait longer, raise IDE_BRIDGE_TIMEOUT_MS.",
                limit.as_millis()
            )
        })?
    };
    unless_cancelled(call, answer).await
}

async fn unless_cancelled<T>(call: &Call<Ide>, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        () = call.cancelled() => bail!("The call was cancelled."),
        outcome = work => outcome,
    }
}
