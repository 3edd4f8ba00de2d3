//! A question, with files as context.

use std::time::Duration;

use anyhow::{Result, ensure};
use cli2mcp::Reply;

use super::answer;
use super::parameters::{Common, Prose, required};
use crate::Call;
use crate::files::{self, Attachment};

const TIMEOUT: Duration = Duration::from_secs(60);
const TIMEOUT_WITH_IMAGES: Duration = Duration::from_secs(120);

#[derive(clap::Args, cli2mcp::McpTools)]
pub struct Args {
    /// What to ask
    prompt: String,
    /// Up to 20 files in the working directory: text of 1 MB, or PNG, JPEG, GIF or WebP of 5 MB
    #[arg(long, visible_alias = "file", value_name = "PATH")]
    files: Vec<String>,
    /// Forget the given session, and start a new one
    #[arg(long)]
    reset_session: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    prose: Prose,
}

pub(super) async fn run(args: Args, call: &Call) -> Result<Reply> {
    let bridge = call.state();
    required("prompt", &args.prompt)?;
    let mut request = args.common.request(&bridge.config, &bridge.config.query, TIMEOUT)?;
    let files = files::attach(&request.directory, args.files).await?;
    if files.iter().any(Attachment::is_image) {
        ensure!(
            request.tools.opens_images(),
            "Claude opens images with Read, which CLAUDE_QUERY_TOOLS leaves out. Add it there, or \
             send only text files."
        );
        request.timeout = args.common.timeout(TIMEOUT_WITH_IMAGES);
    }
    if let Some(id) = request.resume.take_if(|_| args.reset_session) {
        bridge.sessions.forget(&id);
    }
    request.prompt = files::with_prompt(&files, args.prompt);
    answer(args.prose.apply(request), call).await
}
