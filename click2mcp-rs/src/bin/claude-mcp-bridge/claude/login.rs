//! Whose account the CLI would use.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use cli2mcp::Context;
use serde::Deserialize;
use tokio::time::Instant;

use super::environment::{self, API_KEY, GATEWAY_TOKEN};
use crate::config::Config;
use crate::process;

/// What `claude auth status` prints.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Login {
    logged_in: bool,
    auth_method: Option<String>,
    api_provider: Option<String>,
    pub subscription_type: Option<String>,
}

impl Login {
    pub async fn read(mut cli: Command, limit: Duration, context: &Context) -> Result<Self> {
        cli.args(["auth", "status"]);
        // When nobody is logged in the command fails, but still prints its JSON.
        let output = process::output(cli, Instant::now() + limit, context).await?;
        serde_json::from_str(&output.stdout).context("`claude auth status` printed no status")
    }

    pub fn method(&self, config: &Config) -> &str {
        match (self.auth_method.as_deref(), environment::key_in_use(config)) {
            (Some("third_party"), _) => self.api_provider.as_deref().unwrap_or("none"),
            // The CLI calls this token by the same name as a subscriber's.
            (_, Some(GATEWAY_TOKEN)) => "auth-token",
            (Some("api_key"), _) | (_, Some(_)) => "api-key",
            _ if self.is_subscription() => "subscription",
            _ => "none",
        }
    }

    fn is_subscription(&self) -> bool {
        self.logged_in && !matches!(self.auth_method.as_deref(), Some("api_key" | "third_party"))
    }
}

/// A warning, if a key takes the place of a subscription that would otherwise pay.
pub async fn outranked(config: &Config, limit: Duration, context: &Context) -> Option<String> {
    let key = environment::key_in_use(config)?;
    let mut cli = super::command(config).ok()?;
    // While it has a key, the CLI does not mention the login.
    cli.env_remove(API_KEY).env_remove(GATEWAY_TOKEN);
    let login = match Login::read(cli, limit, context).await {
        Ok(login) if login.is_subscription() => "your Claude login".into(),
        Ok(_) => return None,
        Err(error) => format!("any Claude login (none could be checked: {error})"),
    };
    let (billing, remedy) = match key {
        API_KEY => ("per use", "set CLAUDE_BRIDGE_USE_API_KEY=0"),
        _ => ("to that token's account", "unset it and ANTHROPIC_BASE_URL"),
    };
    Some(format!(
        "{key} outranks {login}, so calls are billed {billing} and not to a subscription. \
         To use the login, {remedy}."
    ))
}
