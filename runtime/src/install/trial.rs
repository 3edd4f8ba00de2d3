//! Starts an entry as a client would, before any client has to.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::entry::{ClientEntry, executable};
use crate::Error;
use crate::config::Listing;
use crate::process::Child;
use crate::toolbox::Context;

/// Enough to learn a large program for the first time.
const MAX_LISTING_WAIT: Duration = Duration::from_secs(300);
const TIME_TO_LEAVE: Duration = Duration::from_secs(10);

/// What even a desktop app hands on.
pub(super) const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "LOCALAPPDATA",
        "PATHEXT",
        "SystemDrive",
        "SystemRoot",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "TMPDIR", "USER"]
};
const MINIMAL_PATH: &str = if cfg!(windows) { r"C:\Windows\System32" } else { "/usr/bin:/bin" };

const CARRY_HINT: &str = "a client passes on few variables: carry each that it needs with --env NAME \
                          or --env NAME=VALUE, or skip this check with --no-check";

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// In this folder, with all our variables.
    Here,
    /// In `/`, with next to none.
    AsAClient,
}

pub(super) struct Trial<'a> {
    pub here: &'a Path,
    /// Where a dry run keeps what it learns.
    pub scratch_cache: Option<&'a Path>,
    pub context: &'a Context,
}

impl Trial<'_> {
    /// Makes sure that a client gets the tools that we get here, if need be by moving the entry's
    /// start to this folder. Learning them also fills the cache.
    pub async fn settle(&self, entry: &mut ClientEntry) -> Result<(), Error> {
        let expected = self.parameters(entry, Start::Here).await.map_err(|why| {
            Error::new(format!("the server does not start, so nothing was installed:\n{why}"))
        })?;
        let mut verdict = self.compare(entry, &expected).await;
        if verdict.is_err() && !entry.has_directory {
            entry.start_in(self.here);
            verdict = self.compare(entry, &expected).await;
        }
        if verdict.is_ok() && self.scratch_cache.is_none() {
            verdict = self.list(entry, Start::AsAClient).await.map(drop);
        }
        verdict.map_err(|why| {
            let cause = "the server works here, but not when started as a client would";
            Error::new(format!("{cause}:\n{why}")).hint(CARRY_HINT)
        })
    }

    async fn compare(
        &self,
        entry: &ClientEntry,
        expected: &BTreeSet<String>,
    ) -> Result<(), String> {
        let found = self.parameters(entry, Start::AsAClient).await?;
        match (expected.difference(&found).next(), found.difference(expected).next()) {
            (Some(missing), _) => Err(format!("it then lacks {missing}")),
            (_, Some(extra)) => Err(format!("it then also offers {extra}")),
            _ => Ok(()),
        }
    }

    /// Every tool and parameter, learned afresh.
    async fn parameters(
        &self,
        entry: &ClientEntry,
        start: Start,
    ) -> Result<BTreeSet<String>, String> {
        let mut entry = entry.clone();
        entry.flags.options.audit = None;
        // An app knows its tools at once, and some apps have no choice of listing.
        if entry.flags.program.is_some() {
            (entry.flags.options.tools, entry.flags.wrap.refresh) = (Some(Listing::All), true);
        }
        let mut names = BTreeSet::new();
        for tool in self.list(&entry, start).await? {
            let name = tool["name"].as_str().unwrap_or_default();
            let parameters = tool["inputSchema"]["properties"].as_object().into_iter().flatten();
            names.extend(parameters.map(|(key, _)| format!("`{name}`'s parameter `{key}`")));
            names.insert(format!("`{name}`"));
        }
        Ok(names)
    }

    async fn list(&self, entry: &ClientEntry, start: Start) -> Result<Vec<Value>, String> {
        let command = self.command(entry, start).map_err(|error| error.to_string())?;
        let mut child = Child::spawn(command).map_err(|error| error.to_string())?;
        let (Some(input), Some(output), Some(mut diagnostics)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err("its streams are not connected".to_owned());
        };
        let mut said = Vec::new();
        let session = async {
            let tools = tokio::select! {
                tools = timeout(MAX_LISTING_WAIT, converse(input, output)) => tools,
                () = self.context.cancelled() => Ok(Err("interrupted".to_owned())),
            };
            timeout(TIME_TO_LEAVE, child.wait()).await.ok();
            child.end(self.context).await;
            tools.unwrap_or_else(|_| Err(format!("no answer in {} s", MAX_LISTING_WAIT.as_secs())))
        };
        let (tools, _) = tokio::join!(session, diagnostics.read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        tools.map_err(|why| match said.trim() {
            "" => why,
            said => said.strip_prefix("error: ").unwrap_or(said).to_owned(),
        })
    }

    fn command(&self, entry: &ClientEntry, start: Start) -> Result<Command, Error> {
        let mut command = Command::new(executable()?);
        if start == Start::AsAClient {
            let inherited =
                INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
            command.current_dir("/").env_clear().envs(inherited).env("PATH", MINIMAL_PATH);
        }
        command.args(entry.args()?).envs(&entry.env);
        command.envs(self.scratch_cache.map(|folder| ("XDG_CACHE_HOME", folder)));
        Ok(command)
    }
}

/// Shakes hands, asks for the tools, and closes the server's input.
async fn converse(mut input: ChildStdin, output: ChildStdout) -> Result<Vec<Value>, String> {
    let client = json!({ "name": "cli2mcp-install", "version": env!("CARGO_PKG_VERSION") });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let mut lines = BufReader::new(output).lines();
    let mut answer = Value::Null;
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
    ] {
        input
            .write_all(format!("{message}\n").as_bytes())
            .await
            .map_err(|error| error.to_string())?;
        while message.get("id").is_some_and(|id| answer["id"] != *id) {
            let line =
                lines.next_line().await.ok().flatten().ok_or("it exited without an answer")?;
            answer = serde_json::from_str(&line)
                .map_err(|_| format!("it printed something that is not MCP: {line:.200}"))?;
        }
        if let Some(error) = answer["error"]["message"].as_str() {
            return Err(error.to_owned());
        }
    }
    serde_json::from_value(answer["result"]["tools"].take()).map_err(|error| error.to_string())
}
