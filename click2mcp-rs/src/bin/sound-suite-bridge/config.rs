//! The flags, and the variables that they mirror.

use std::time::Duration;

use clap::Args;
use cli2mcp::Error;
use url::Url;

const DEFAULT_URL: &str = "http://127.0.0.1:3000";

/// What was typed. The address, profile, key and headers are not checked by clap,
/// whose messages would repeat a secret and would not name the variable.
#[derive(Args)]
#[command(next_help_heading = "Backend", about = None, long_about = None)]
pub struct Config {
    /// The backend's base address
    #[arg(long, global = true, env = "SOUND_SUITE_URL", hide_env_values = true)]
    #[arg(default_value = DEFAULT_URL)]
    url: String,
    /// Required: `local`, or `routed`, which also serves tools that a paid provider runs
    #[arg(long, global = true, env = "SOUND_SUITE_PROFILE")]
    profile: Option<String>,
    /// The bearer key. Prefer the variable, since other users can read a command line
    #[arg(long, global = true, env = "MCP_API_KEY", hide_env_values = true, value_name = "KEY")]
    api_key: Option<String>,
    /// A header for every request; repeat it for more. The variable holds one on each line
    #[arg(long = "header", global = true, env = "SOUND_SUITE_HEADERS", hide_env_values = true)]
    #[arg(value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// How long a call that became a job stays open, before its handle is returned
    #[arg(long, global = true, env = "SOUND_SUITE_HOLD_SECS", value_name = "SECS")]
    #[arg(default_value = "50", value_parser = seconds)]
    pub hold: Duration,
    /// How long the backend may take over a call [default: 55, or 300 if the caller takes progress]
    #[arg(long, global = true, env = "SOUND_SUITE_TIMEOUT_SECS", value_name = "SECS")]
    #[arg(value_parser = positive_seconds)]
    pub timeout: Option<Duration>,
    /// How often to look for changes in the backend's tools
    #[arg(long, global = true, env = "SOUND_SUITE_REFRESH_SECS", value_name = "SECS")]
    #[arg(default_value = "60", value_parser = positive_seconds)]
    pub refresh: Duration,
}

impl Config {
    pub fn profile(&self) -> Result<&str, Error> {
        let cause = match self.profile.as_deref() {
            Some(profile @ ("local" | "routed")) => return Ok(profile),
            Some("") | None => "SOUND_SUITE_PROFILE is not set".to_owned(),
            Some(other) => format!("SOUND_SUITE_PROFILE cannot be {other:?}"),
        };
        Err(Error::new(cause).hint("set it, or --profile, to `local` or `routed`"))
    }

    /// The base address, without trailing slashes.
    pub fn url(&self) -> Result<Url, Error> {
        let typed = if self.url.is_empty() { DEFAULT_URL } else { self.url.trim() };
        let url = Url::parse(typed.trim_end_matches('/'))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::new("SOUND_SUITE_URL is not an http or https address")
                    .hint(format!("write it, or --url, like {DEFAULT_URL}"))
            })?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(Error::new("SOUND_SUITE_URL holds a user, a password or a query")
                .hint("give the address alone, and the key in MCP_API_KEY"));
        }
        Ok(url)
    }

    /// Each header's line.
    pub fn headers(&self) -> Result<impl Iterator<Item = &str>, Error> {
        // Given on both sides of a command, clap would keep the later ones and not say so.
        let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let typed = words.filter(|word| word.split('=').next() == Some("--header")).count();
        if typed > self.headers.len() {
            return Err(Error::new("--header is given both before and after the command")
                .hint("put them all on one side"));
        }
        Ok(self.headers.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty()))
    }

    pub fn key(&self) -> Option<&str> {
        self.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.0..=86_400.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds, at most 86400"),
    }
}

fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    Some(seconds(text)?).filter(|time| !time.is_zero()).ok_or("expected more than 0 seconds")
}
