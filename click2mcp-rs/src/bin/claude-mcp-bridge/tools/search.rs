//! A question for the web.

use std::time::Duration;

use anyhow::{Result, ensure};
use cli2mcp::Reply;

use super::answer;
use super::parameters::{Common, Prose, required};
use crate::Call;

const TIMEOUT: Duration = Duration::from_secs(120);
const TASK: &str = "Research this on the web. Lead with the answer, give the URL of each source \
                    that you rely on, and say where sources disagree or are silent.";

#[derive(clap::Args, cli2mcp::McpTools)]
pub struct Args {
    /// What to find out
    query: String,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    prose: Prose,
}

pub(super) async fn run(args: Args, call: &Call) -> Result<Reply> {
    let config = &call.state().config;
    required("query", &args.query)?;
    let mut request = args.common.request(config, &config.search, TIMEOUT)?;
    ensure!(
        request.tools.reaches_web(),
        "Claude cannot search, since CLAUDE_SEARCH_TOOLS has neither WebSearch nor WebFetch. Add \
         one there, or use query."
    );
    request.prompt = format!("{TASK}\n\n{}", args.query);
    answer(args.prose.apply(request), call).await
}
