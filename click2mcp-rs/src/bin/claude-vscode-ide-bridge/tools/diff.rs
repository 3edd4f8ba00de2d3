//! `openDiff`, which answers only when the person has decided.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use cli2mcp::{Call, McpTools, Reply};
use serde_json::json;

use super::{admit, unless_cancelled};
use crate::ide::Ide;
use crate::location::Location;

const HEARTBEAT: Duration = Duration::from_secs(5);
const TIME_TO_CLOSE_TAB: Duration = Duration::from_secs(1);

#[derive(Args, McpTools)]
pub struct DiffArgs {
    /// The file as it is now, shown on the left
    #[arg(long, value_name = "PATH")]
    #[mcp(name = "old_file_path")]
    old_file_path: String,
    /// The file that the new contents are for, usually the same one. It need not exist
    #[arg(long, value_name = "PATH")]
    #[mcp(name = "new_file_path")]
    new_file_path: String,
    /// The whole of the proposed contents
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[mcp(name = "new_file_contents")]
    new_file_contents: String,
    /// The name of the diff's tab
    #[arg(long, value_name = "NAME")]
    #[mcp(name = "tab_name")]
    tab_name: String,
}

pub async fn open(args: DiffArgs, call: Call<Ide>) -> Result<Reply> {
    let paths = [args.old_file_path.as_str(), &args.new_file_path];
    // A cell stands for its notebook, all of which one cell's text would replace.
    ensure!(
        !paths.iter().any(|path| Location::parse(path).is_ok_and(|it| it.cell.is_some())),
        "Refused: a diff covers a whole file, not a cell. Name the notebook, with all its contents."
    );
    let (window, [old, new]) = admit(&call, "openDiff", paths).await?;
    let before = contents(&new).await;
    let arguments = json!({
        "old_file_path": old,
        "new_file_path": new,
        "new_file_contents": args.new_file_contents,
        "tab_name": args.tab_name,
    });
    let describe = |waited: Duration| {
        format!("Waiting for the user to accept or reject the diff: {} s", waited.as_secs())
    };
    call.progress(describe(Duration::ZERO));
    let decision = call.with_heartbeat(HEARTBEAT, describe, window.call("openDiff", arguments));
    let answer = unless_cancelled(&call, decision).await;
    if answer.is_err() && call.is_cancelled() {
        // Left open, the tab would invite a decision that nobody hears.
        let closing = window.call("close_tab", json!({"tab_name": args.tab_name}));
        let _ = tokio::time::timeout(TIME_TO_CLOSE_TAB, closing).await;
    }
    let reply = answer?.reply;
    let verdict = verdict(&reply, before, contents(&new).await);
    Ok(reply.with_text(format!("{}: {verdict}", new.display())))
}

/// `None` if there is no ordinary file to read.
async fn contents(path: &Path) -> Option<Vec<u8>> {
    tokio::fs::metadata(path).await.ok().filter(std::fs::Metadata::is_file)?;
    tokio::fs::read(path).await.ok()
}

/// What became of the file. The IDE's `FILE_SAVED` means only that the person accepted.
fn verdict(reply: &Reply, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> String {
    let disk = if before == after {
        "the file on disk did not change"
    } else {
        "the file on disk changed"
    };
    let mut blocks = reply.texts();
    let sequel = match (blocks.next(), blocks.next()) {
        (Some("FILE_SAVED"), Some(accepted)) if after.as_deref() == Some(accepted.as_bytes()) => {
            " It holds the accepted contents."
        }
        (Some("FILE_SAVED"), _) => {
            " The user accepted the diff; to apply it, write the accepted contents above to the file."
        }
        (Some("DIFF_REJECTED" | "TAB_CLOSED"), _) => " The user rejected the diff.",
        _ => "",
    };
    format!("{disk}.{sequel}")
}
