//! Whether the CLI is there and logged in, and what it offers.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cli2mcp::Reply;
use tokio::time::Instant;

use crate::claude::login::{self, Login};
use crate::claude::{self, Capabilities};
use crate::redact::redact;
use crate::{Call, process};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn run(call: &Call) -> Reply {
    let bridge = call.state();
    let config = &bridge.config;
    let (version, capabilities, login, warning) = tokio::join!(
        printed_for("--version", call),
        capabilities(call),
        async { Login::read(claude::command(config)?, TIMEOUT, call).await },
        login::outranked(config, TIMEOUT, call),
    );
    let login = login.unwrap_or_default();

    let mut lines = vec![
        format!("cliFound: {}", claude::command(config).is_ok()),
        format!("version: {}", version.as_deref().unwrap_or("unknown")),
        format!("authMethod: {}", login.method(config)),
        format!("subscriptionType: {}", login.subscription_type.as_deref().unwrap_or("none")),
        format!("defaultModel: {}", config.query.model),
        format!("fallbackModel: {}", config.fallback_model.as_deref().unwrap_or("none")),
        format!("serverVersion: {}", env!("CARGO_PKG_VERSION")),
        "nodeVersion: none".into(),
        format!("maxConcurrent: {}", config.max_concurrent),
        format!("activeCount: {}", bridge.queue.running()),
        format!("queueDepth: {}", bridge.queue.waiting()),
        format!("capabilities: {}", Capabilities::summary(capabilities.as_ref().ok())),
    ];
    lines.extend(warning.map(|warning| format!("warning: {warning}")));
    let usable = version.and(capabilities).and_then(|found| {
        let missing = found.missing().join(", ");
        ensure!(
            missing.is_empty(),
            "This CLI lacks {missing}, which calls need. Run `claude update`."
        );
        Ok(())
    });
    lines.extend(usable.err().map(|error| format!("problem: {error:#}")));
    Reply::text(redact(&lines.join("\n")))
}

async fn capabilities(call: &Call) -> Result<Capabilities> {
    Capabilities::from_help(&printed_for("--help", call).await?)
        .context("`claude --help` lists no flags. Check CLAUDE_CLI_PATH.")
}

async fn printed_for(flag: &str, call: &Call) -> Result<String> {
    let mut command = claude::command(&call.state().config)?;
    command.arg(flag);
    let output = process::output(command, Instant::now() + TIMEOUT, call).await?;
    ensure!(output.succeeded, "`claude {flag}` failed: {}", output.stderr);
    Ok(output.stdout.trim().into())
}
