//! Finds the diagnostics of a path. The IDE calls any URI clean that it does not know by that name.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cli2mcp::{Call, Reply};
use serde_json::{Value, json};
use url::Url;

use super::{admit, ask, forward};
use crate::answer::Answer;
use crate::diagnostics::compact;
use crate::ide::{Ide, Window};
use crate::location::Location;
use crate::workspace::real_path;

const TOOL: &str = "getDiagnostics";

#[derive(clap::Args)]
pub struct Args {
    /// A file, folder or notebook cell: a URI, or a path that is absolute or relative to the first
    /// workspace folder. Without it, every file
    uri: Option<String>,
}

pub async fn run(args: Args, call: Call<Ide>) -> Result<Reply> {
    let (window, answer) = match args.uri.filter(|uri| !uri.is_empty()) {
        None => forward(&call, TOOL, json!({})).await?,
        Some(uri) => {
            let (window, path) = locate(&call, &uri).await?;
            let given = Location::parse(without_position(&uri))?;
            let answer = find(&call, &window, &path, given).await?;
            (window, answer)
        }
    };
    let limit = (!call.state().settings.shows_outside).then_some(&window.lock.workspace);
    Ok(compact(answer, limit))
}

async fn locate(call: &Call<Ide>, uri: &str) -> Result<(Window, PathBuf)> {
    let (window, [path]) = admit(call, TOOL, [without_position(uri)]).await?;
    // A real name may end as a position does.
    let as_written = window.lock.workspace.confine(uri).ok().filter(|path| path.exists());
    Ok((window, as_written.unwrap_or(path)))
}

/// `app.ts` for `app.ts:3:5`, which is how a diagnostic is printed.
fn without_position(uri: &str) -> &str {
    (0..2).fold(uri, |uri, _| match uri.rsplit_once(':') {
        Some((file, number)) if number.parse::<u32>().is_ok() => file,
        _ => uri,
    })
}

async fn find(
    call: &Call<Ide>,
    window: &Window,
    path: &Path,
    Location { path: given, cell, .. }: Location,
) -> Result<Answer> {
    // The IDE files a notebook's problems under its cells, and a linked file's under either name.
    let has_one_name = path.ends_with(given) && !path.is_symlink();
    if has_one_name
        && path.is_file()
        && cell.is_none()
        && path.extension().is_none_or(|it| it != "ipynb")
    {
        let uri = Url::from_file_path(path).map_err(|()| anyhow!("{path:?} has no file: URI"))?;
        let answer = ask(call, window, TOOL, json!({"uri": uri.as_str()})).await?;
        // A file that seems clean may be open under another name, through a link.
        if !answer.data.as_array().is_some_and(|files| files.iter().all(is_clean)) {
            return Ok(answer);
        }
    }

    let mut answer = ask(call, window, TOOL, json!({})).await?;
    let Some(files) = answer.data.as_array_mut().filter(|_| !answer.reply.is_error) else {
        return Ok(answer);
    };
    let real = real_path(path)?;
    let is_wanted = |uri: &str| {
        let Some(found) = Location::parse(uri).ok().filter(|it| it.path.is_absolute()) else {
            return false;
        };
        let leads_there = || {
            let file = window.lock.workspace.confine(uri);
            file.is_ok_and(|file| real_path(&file).is_ok_and(|file| file.starts_with(&real)))
        };
        (cell.is_none() || found.cell == cell) && (found.path.starts_with(path) || leads_there())
    };
    files.retain(|file| !is_clean(file) && file["uri"].as_str().is_none_or(is_wanted));
    ensure!(
        !files.is_empty() || path.exists(),
        "{} does not exist. Give a path that is absolute or relative to the first workspace \
         folder, or leave uri out for every file.",
        path.display()
    );
    Ok(answer)
}

fn is_clean(file: &Value) -> bool {
    file["diagnostics"].as_array().is_some_and(Vec::is_empty)
}
