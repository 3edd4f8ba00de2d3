//! Starts an entry as a client would, before any client has to.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::entry::{ClientEntry, executable};
use crate::Error;
use crate::config::ListingMode;
use crate::process::{Ending, Process, Stream, Wanted};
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

    async fn compare(&self, entry: &ClientEntry, expected: &BTreeSet<String>) -> Result<(), Error> {
        let found = self.parameters(entry, Start::AsAClient).await?;
        match (expected.difference(&found).next(), found.difference(expected).next()) {
            (Some(missing), _) => Err(Error::new(format!("it then lacks {missing}"))),
            (_, Some(extra)) => Err(Error::new(format!("it then also offers {extra}"))),
            _ => Ok(()),
        }
    }

    /// Every tool and parameter, learned afresh.
    async fn parameters(
        &self,
        entry: &ClientEntry,
        start: Start,
    ) -> Result<BTreeSet<String>, Error> {
        let mut entry = entry.clone();
        entry.flags.options.audit = None;
        // An app knows its tools at once, and some apps have no choice of listing.
        if entry.flags.program.is_some() || entry.identity.is_set() {
            (entry.flags.options.tools, entry.flags.wrap.refresh) = (Some(ListingMode::All), true);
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

    /// Shakes hands, asks for the tools, and closes the server's input.
    async fn list(&self, entry: &ClientEntry, start: Start) -> Result<Vec<Value>, Error> {
        let server = Process::spawn_server(self.command(entry, start)?, requests(), TIME_TO_LEAVE);
        let server = server.map_err(|error| Error::new(error.to_string()))?;
        let (mut unread, mut diagnostics, mut answer) = (Vec::new(), Vec::new(), None);
        let read = |stream, bytes: &[u8]| {
            match stream {
                Stream::Stderr => diagnostics.extend_from_slice(bytes),
                Stream::Stdout => unread.extend_from_slice(bytes),
            }
            while answer.is_none()
                && bytes.contains(&b'\n')
                && let Some(end) = unread.iter().position(|byte| *byte == b'\n')
            {
                answer = listing_in(unread.drain(..=end).as_slice()).transpose();
            }
            if answer.is_some() { Wanted::NoMore } else { Wanted::More }
        };
        let ending = server.run(Some(MAX_LISTING_WAIT), self.context, read).await;
        let tools = answer.unwrap_or_else(|| {
            Err(Error::new(match ending {
                Ending::Cancelled => "interrupted".into(),
                Ending::TimedOut(limit) => format!("no answer in {} s", limit.as_secs()),
                _ => "it exited without an answer".to_owned(),
            }))
        });
        tools.map_err(|why| match String::from_utf8_lossy(&diagnostics).trim() {
            "" => why,
            said => Error::new(said.strip_prefix("error: ").unwrap_or(said)),
        })
    }

    fn command(&self, entry: &ClientEntry, start: Start) -> Result<Command, Error> {
        let mut command = Command::new(executable()?);
        if start == Start::AsAClient {
            let inherited =
                INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
            command.env_clear().envs(inherited);
            match &entry.portable {
                // A client that reads a project's file starts there, with the person's own search path.
                Some(_) => command.envs(std::env::var_os("PATH").map(|path| ("PATH", path))),
                None => command.current_dir("/").env("PATH", MINIMAL_PATH),
            };
        }
        command.args(entry.args()?).envs(&entry.env);
        command.envs(self.scratch_cache.map(|folder| ("XDG_CACHE_HOME", folder)));
        Ok(command)
    }
}

const LISTING_ID: u8 = 2;

fn requests() -> String {
    let client = json!({ "name": "cli2mcp-install", "version": env!("CARGO_PKG_VERSION") });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": LISTING_ID, "method": "tools/list" }),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}

/// The tools, if this line from the server is its listing.
fn listing_in(line: &[u8]) -> Result<Option<Vec<Value>>, Error> {
    let mut message: Value = serde_json::from_slice(line).map_err(|_| {
        Error::new(format!(
            "it printed something that is not MCP: {:.200}",
            String::from_utf8_lossy(line).trim_end()
        ))
    })?;
    if let Some(error) = message["error"]["message"].as_str() {
        return Err(Error::new(error));
    }
    if message["id"] != LISTING_ID {
        return Ok(None);
    }
    serde_json::from_value(message["result"]["tools"].take())
        .map(Some)
        .map_err(|error| Error::new(error.to_string()))
}
