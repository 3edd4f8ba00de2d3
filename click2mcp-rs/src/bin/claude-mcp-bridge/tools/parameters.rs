//! The parameters that several tools share.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use cli2mcp::McpTools;

use crate::claude::Request;
use crate::config::{Config, Defaults, Effort, model_name};

const MAX_TIMEOUT_MS: f64 = 600_000.0;

#[derive(Args)]
pub struct Common {
    /// A model's alias (sonnet, opus, haiku) or full name
    #[arg(long)]
    model: Option<String>,
    /// Continue the conversation that an earlier result named
    #[arg(long, value_name = "ID")]
    session_id: Option<String>,
    /// Do not save this exchange, so that it cannot be resumed
    #[arg(long)]
    no_session_persistence: bool,
    /// The folder that Claude works in and is confined to; by default, the bridge's own
    #[arg(long, value_name = "DIR")]
    working_directory: Option<String>,
    /// Stop after this many milliseconds, 600000 at most, and return the answer so far
    #[arg(long, value_name = "MS")]
    timeout: Option<f64>,
    /// Stop once this call has spent this many US dollars
    #[arg(long, value_name = "USD")]
    max_budget_usd: Option<f64>,
}

impl Common {
    /// A request that still lacks its prompt.
    pub fn request(
        &self,
        config: &Config,
        defaults: &Defaults,
        timeout: Duration,
    ) -> Result<Request> {
        for (name, number) in [("timeout", self.timeout), ("maxBudgetUsd", self.max_budget_usd)] {
            ensure!(number.is_none_or(|n| n.is_finite() && n > 0.0), "{name} must be above 0.");
        }
        let directory = given(&self.working_directory).unwrap_or(".");
        let resolved = Path::new(directory).canonicalize().ok().filter(|path| path.is_dir());
        Ok(Request {
            prompt: String::new(),
            tools: defaults.tools.clone(),
            schema: None,
            model: model_name(given(&self.model).unwrap_or(&defaults.model))?,
            effort: defaults.effort,
            resume: given(&self.session_id).map(session_id).transpose()?,
            persist: !self.no_session_persistence,
            directory: resolved.with_context(|| {
                format!("workingDirectory {directory} does not exist, or is not a directory.")
            })?,
            timeout: self.timeout(timeout),
            time_used: Duration::ZERO,
            // A caller can lower the owner's cap, but not raise it.
            budget_usd: self
                .max_budget_usd
                .into_iter()
                .chain(config.max_budget_usd)
                .reduce(f64::min),
            notes: Vec::new(),
        })
    }

    pub fn timeout(&self, default: Duration) -> Duration {
        self.timeout.map_or(default, |ms| Duration::from_millis(ms.min(MAX_TIMEOUT_MS) as u64))
    }
}

/// For the tools that answer in prose.
#[derive(Args, McpTools)]
pub struct Prose {
    /// Ask for an answer of at most this many words
    #[arg(long, value_name = "WORDS", value_parser = value_parser!(u32).range(1..))]
    max_response_length: Option<u32>,
    /// How hard Claude thinks
    #[arg(long)]
    effort: Option<Effort>,
}

impl Prose {
    pub fn apply(&self, mut request: Request) -> Request {
        request.effort = self.effort.or(request.effort);
        if let Some(words) = self.max_response_length {
            request.prompt += &format!("\n\nAnswer in at most {words} words.");
        }
        request
    }
}

/// Optional text. Some clients send an empty string for what they mean to leave out.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

pub fn required(name: &str, text: &str) -> Result<()> {
    ensure!(!text.trim().is_empty(), "{name} is empty. Say what Claude should do.");
    Ok(())
}

/// Accepts nothing that could be a flag or a path.
fn session_id(id: &str) -> Result<String> {
    ensure!(
        !id.starts_with('-') && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
        "sessionId {id:?} is invalid. Pass the one from an earlier result, or see listSessions."
    );
    Ok(id.into())
}

#[cfg(test)]
mod tests {
    use clap::{Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_timeout_replaces_the_default_up_to_ten_minutes() {
        let seconds = |words: &[&str]| {
            let command = Common::augment_args(Command::new("test").no_binary_name(true));
            let common = Common::from_arg_matches(&command.get_matches_from(words)).unwrap();
            common.timeout(Duration::from_secs(60)).as_secs()
        };
        assert_eq!(seconds(&[]), 60);
        assert_eq!(seconds(&["--timeout=90000"]), 90);
        assert_eq!(seconds(&["--timeout=1e30"]), 600);
    }
}
