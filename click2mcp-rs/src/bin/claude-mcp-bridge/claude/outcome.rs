//! How a run went, judged from its transcript and its ending.

use cli2mcp::process::Ending;

use super::transcript::{Summary, Transcript};
use crate::process::Finished;

const QUOTA_WORDS: [&str; 5] =
    ["quota", "rate limit", "usage limit", "hit your limit", "credit balance is too low"];

const LOGIN_HINT: &str = "Run `claude auth login`, or check ANTHROPIC_API_KEY (which \
                          CLAUDE_BRIDGE_USE_API_KEY=0 withholds) or a gateway's \
                          ANTHROPIC_AUTH_TOKEN.";

pub enum Outcome {
    Answered,
    TimedOut,
    BudgetSpent,
    /// The model is out of quota or overloaded, so another may do better.
    Unavailable(String),
    Failed(String),
}

impl Outcome {
    pub(super) fn of(transcript: &Transcript, finished: &Finished) -> Self {
        let Finished { ending, stderr } = finished;
        match (&transcript.summary, ending, &transcript.retry) {
            // A failure may have the subtype `success`, so only `is_error` counts.
            (Some(summary), ..) if !summary.is_error => Self::Answered,
            (_, Ending::Cancelled, _) => Self::Failed("The call was cancelled.".into()),
            (_, Ending::TimedOut(_), _) => Self::TimedOut,
            (Some(summary), ..) => Self::of_failure(summary, stderr),
            (None, Ending::Stopped, Some(retry)) => {
                Self::of_error(retry.status, "the API keeps refusing the request")
            }
            (None, Ending::Stopped, None) => {
                Self::Failed("Claude Code's output could not be read.".into())
            }
            (None, ..) => {
                Self::of_error(None, &format!("it ended without a result ({ending}). {stderr}"))
            }
        }
    }

    fn of_failure(summary: &Summary, stderr: &str) -> Self {
        let said = summary.result.iter().chain(summary.errors.iter().flatten());
        let said = said.map(String::as_str).collect::<Vec<_>>().join("; ");
        let subtype = summary.subtype.as_deref().unwrap_or("no reason was given");
        let detail = [&said, stderr].into_iter().find(|text| !text.is_empty()).unwrap_or(subtype);
        match subtype {
            "error_max_budget_usd" => Self::BudgetSpent,
            "error_max_structured_output_retries" => Self::Failed(format!(
                "Claude's structured output never fitted the schema: {detail}"
            )),
            _ => Self::of_error(summary.api_error_status, detail),
        }
    }

    fn of_error(status: Option<u64>, detail: &str) -> Self {
        let words = detail.to_lowercase();
        let http = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let cause = |what: &str| format!("{what}{http}: {}", detail.trim_end());
        let failed = |what: &str, hint: &str| Self::Failed(format!("{}\n{hint}", cause(what)));
        if status == Some(401) || words.contains("not logged in") {
            failed("Authentication failed", LOGIN_HINT)
        } else if status == Some(529) {
            Self::Unavailable(cause("The API is overloaded"))
        } else if status == Some(429) || QUOTA_WORDS.iter().any(|word| words.contains(word)) {
            Self::Unavailable(cause("The quota or rate limit is exhausted"))
        } else if status.is_some() {
            Self::Failed(cause("API error"))
        } else if words.contains("no conversation found") {
            failed("The session cannot be resumed", "Leave out sessionId to start a new one.")
        } else if words.contains("--json-schema") {
            failed("The schema was refused", "Use draft-07 keywords, and no later `$schema`.")
        } else {
            Self::Failed(cause("Claude Code failed"))
        }
    }
}
