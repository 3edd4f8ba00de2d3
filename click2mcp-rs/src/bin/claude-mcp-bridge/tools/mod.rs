//! The handlers, and a module for each tool's parameters and work.

mod parameters;
mod ping;
pub mod query;
pub mod review;
pub mod search;
pub mod structured;

use std::time::Instant;

use anyhow::Result;
use cli2mcp::Reply;

use crate::ask::ask;
use crate::claude::Request;
use crate::redact::redact;
use crate::{Call, piped, report};

pub async fn query(args: query::Args, call: Call) -> Reply {
    timed(query::run(args, &call)).await
}

pub async fn structured(args: structured::Args, call: Call) -> Reply {
    timed(structured::run(args, &call)).await
}

pub async fn review(args: review::Args, call: Call) -> Reply {
    timed(review::run(args, &call)).await
}

pub async fn search(args: search::Args, call: Call) -> Reply {
    timed(search::run(args, &call)).await
}

pub async fn list_sessions(call: Call) -> Reply {
    let sessions = call.state().sessions.list();
    timed(async { Ok(Reply::text(serde_json::to_string_pretty(&sessions)?)) }).await
}

pub async fn ping(call: Call) -> Reply {
    timed(async { Ok(ping::run(&call).await) }).await
}

/// Gives every reply, a failure too, its duration.
async fn timed(work: impl Future<Output = Result<Reply>>) -> Reply {
    let started = Instant::now();
    let reply = work.await.unwrap_or_else(|error| Reply::error(redact(&format!("{error:#}"))));
    reply.with_meta("durationMs", started.elapsed().as_millis() as u64)
}

/// Puts a request to Claude, and words the reply.
async fn answer(mut request: Request, call: &Call) -> Result<Reply> {
    let started = Instant::now();
    if let Some(input) =
        piped::input(request.timeout.saturating_sub(request.time_used), call).await?
    {
        request.time_used += started.elapsed();
        request.prompt = format!("<stdin>\n{input}\n</stdin>\n\n{}", request.prompt);
    }
    Ok(report::reply(&ask(request, call).await?, call))
}
