//! Starts a server as a client would, and asks for its tools.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Error;
use crate::process::{Ending, Process, Stream, Wanted};
use crate::toolbox::Context;

/// Enough to learn a large program for the first time.
const MAX_LISTING_WAIT: Duration = Duration::from_secs(300);
const TIME_TO_LEAVE: Duration = Duration::from_secs(10);

/// What even a desktop app hands on.
pub(super) const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "ProgramFiles",
        "SystemDrive",
        "SystemRoot",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "TMPDIR", "USER"]
};
pub(super) const MINIMAL_PATH: &str =
    if cfg!(windows) { r"C:\Windows\System32" } else { "/usr/bin:/bin" };

/// Starts in `/`, with next to no variables. A client in a terminal, or one that reads a project's
/// file, starts here instead, with the person's own search path.
pub(super) fn as_a_client(executable: &Path, has_own_path: bool) -> Command {
    let mut command = Command::new(executable);
    command
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    if has_own_path {
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    } else {
        command.current_dir("/").env("PATH", MINIMAL_PATH);
    }
    command
}

/// What a server said as it started.
pub(crate) struct Started {
    pub tools: Vec<Value>,
    pub warnings: Vec<String>,
}

/// Shakes hands, asks for the tools, and closes the server's input.
pub(super) async fn list_tools(command: Command, context: &Context) -> Result<Started, Error> {
    let server = Process::spawn_server(command, requests(), TIME_TO_LEAVE);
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
    let ending = server.run(Some(MAX_LISTING_WAIT), context, read).await;
    let tools = answer.unwrap_or_else(|| {
        Err(Error::new(match ending {
            Ending::Cancelled => "interrupted".into(),
            Ending::TimedOut(limit) => format!("no answer in {} s", limit.as_secs()),
            _ => "it exited without an answer".to_owned(),
        }))
    });
    let said = String::from_utf8_lossy(&diagnostics);
    let warnings =
        said.lines().filter_map(|line| Some(line.strip_prefix("warning: ")?.into())).collect();
    tools.map(|tools| Started { tools, warnings }).map_err(|why| match said.trim() {
        "" => why,
        said => Error::new(said.strip_prefix("error: ").unwrap_or(said)),
    })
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
