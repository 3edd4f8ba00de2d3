//! Whether the CLI is there and logged in.

use std::time::Duration;

use anyhow::{Result, ensure};
use cli2mcp::Reply;
use serde_json::Value;
use tokio::time::Instant;

use crate::process::{self, Output};
use crate::redact::redact;
use crate::{Call, claude};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn run(call: &Call) -> Reply {
    let bridge = call.state();
    let config = &bridge.config;
    let (version, login) = tokio::join!(version(call), cli(&["auth", "status"], call));
    // When nobody is logged in the command fails, but still prints its JSON.
    let login: Value =
        login.ok().and_then(|output| serde_json::from_str(&output.stdout).ok()).unwrap_or_default();
    let found = claude::command(config).is_ok();
    let works = version.is_ok();

    let mut lines = vec![
        format!("cliFound: {found}"),
        format!("version: {}", version.as_deref().unwrap_or("unknown")),
        format!("authMethod: {}", auth_method(&login)),
        format!("subscriptionType: {}", login["subscriptionType"].as_str().unwrap_or("none")),
        format!("defaultModel: {}", config.query.model),
        format!("fallbackModel: {}", config.fallback_model.as_deref().unwrap_or("none")),
        format!("serverVersion: {}", env!("CARGO_PKG_VERSION")),
        "nodeVersion: none".into(),
        format!("maxConcurrent: {}", config.max_concurrent),
        format!("activeCount: {}", bridge.queue.running()),
        format!("queueDepth: {}", bridge.queue.waiting()),
        format!(
            "capabilities: bareMode=false, jsonOutput={works}, jsonSchema={works}, \
             sessionResume={works}"
        ),
    ];
    lines.extend(version.err().map(|error| format!("problem: {error:#}")));
    Reply::text(redact(&lines.join("\n")))
}

async fn version(call: &Call) -> Result<String> {
    let output = cli(&["--version"], call).await?;
    ensure!(output.succeeded, "`claude --version` failed: {}", output.stderr);
    Ok(output.stdout.trim().into())
}

async fn cli(arguments: &[&str], call: &Call) -> Result<Output> {
    let mut command = claude::command(&call.state().config)?;
    command.args(arguments);
    process::output(command, Instant::now() + TIMEOUT, call).await
}

fn auth_method(login: &Value) -> &str {
    let has_key = std::env::var_os("ANTHROPIC_API_KEY").is_some_and(|key| !key.is_empty());
    match login["authMethod"].as_str() {
        Some("third_party") => login["apiProvider"].as_str().unwrap_or("none"),
        Some("api_key") => "api-key",
        _ if has_key => "api-key",
        _ if login["loggedIn"] == true => "subscription",
        _ => "none",
    }
}
