//! The course of a call: the queue, the fallback, and the session's account.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use crate::Call;
use crate::claude::{self, Attempt, Outcome, Request};

const HEARTBEAT: Duration = Duration::from_secs(15);

/// A request as it was last put, and what came of it.
pub struct Exchange {
    pub request: Request,
    pub attempt: Attempt,
    /// The session, if it can be resumed.
    pub session_id: Option<String>,
    /// The cost of this call alone, if it is known.
    pub cost_usd: Option<f64>,
}

pub async fn ask(request: Request, call: &Call) -> Result<Exchange> {
    let describe =
        |elapsed: Duration| format!("Waiting for Claude: {}s elapsed", elapsed.as_secs());
    call.with_heartbeat(HEARTBEAT, describe, exchange(request, call)).await
}

async fn exchange(mut request: Request, call: &Call) -> Result<Exchange> {
    let bridge = call.state();
    let _turn = turn(call).await?;
    let deadline = Instant::now() + request.timeout.saturating_sub(request.time_used);
    // The CLI reports a session's total, so a call costs what it adds to that.
    let total_before = request.resume.as_ref().map_or(Some(0.0), |id| bridge.sessions.total(id));
    let cost = |attempt: &Attempt| {
        Some(attempt.transcript.total_cost_usd()? - total_before?).filter(|cost| *cost >= 0.0)
    };

    let mut attempt = claude::attempt(&bridge.config, &request, deadline, call).await?;
    let mut abandoned_cost = 0.0;
    // The CLI's own `--fallback-model` does not fire when quota runs out.
    if let Outcome::Unavailable(cause) = &attempt.outcome
        && let Some(fallback) = &bridge.config.fallback_model
        && *fallback != request.model
        && let spent = cost(&attempt)
        && let budget_left = request.budget_usd.map(|budget| budget - spent.unwrap_or(0.0))
        && budget_left.is_none_or(|left| left > 0.0)
    {
        let first = std::mem::replace(&mut request.model, fallback.clone());
        request.notes.push(format!("Fell back from {first} to {fallback}. {cause}"));
        request.budget_usd = budget_left;
        // A saved session's next total covers both attempts. Otherwise the first is separate.
        if request.resume.is_none() || !request.persist {
            abandoned_cost = spent.unwrap_or(0.0);
            if spent.is_none() && attempt.transcript.model_spoke {
                request.notes.push(format!("What {first} spent is unknown, and is not counted."));
            }
        }
        attempt = claude::attempt(&bridge.config, &request, deadline, call).await?;
    }

    let transcript = &attempt.transcript;
    let took_place = transcript.model_spoke
        || matches!(attempt.outcome, Outcome::Answered | Outcome::BudgetSpent | Outcome::TimedOut);
    let saved = transcript.session_id.clone().filter(|_| request.persist && took_place);
    if let Some(id) = &saved {
        bridge.sessions.record(id, &request.model, transcript.total_cost_usd());
    }
    Ok(Exchange {
        session_id: saved.or_else(|| request.resume.clone().filter(|_| took_place)),
        cost_usd: cost(&attempt).map(|cost| cost + abandoned_cost),
        request,
        attempt,
    })
}

async fn turn(call: &Call) -> Result<cli2mcp::Turn> {
    const MAX_WAIT: std::time::Duration = std::time::Duration::from_secs(30);
    let bridge = call.state();
    match tokio::time::timeout(MAX_WAIT, bridge.queue.turn(call)).await {
        Ok(turn) => turn.map_err(|_| anyhow::anyhow!("The call was cancelled.")),
        Err(_) => anyhow::bail!(
            "The queue timed out: the limit of {} concurrent calls stayed busy for {} s. \
             Try again later, or raise CLAUDE_MAX_CONCURRENT.",
            bridge.config.max_concurrent,
            MAX_WAIT.as_secs()
        ),
    }
}
