//! The tool that reads kept output, and waits for or stops a call that runs on.

use super::search;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use serde_json::{Value, json};

use super::render::append_line;
use super::transcript::Transcript;
use super::{Outputs, Stream, excerpt};
use crate::text::did_you_mean;
use crate::toolbox::{Arguments, Context, Reply, Tool};

const PARAMETERS: [&str; 7] = ["handle", "stream", "offset", "limit", "search", "wait", "stop"];
const MAX_WAIT: Duration = Duration::from_secs(300);
const MAX_SEARCH_BYTES: usize = 1000;
const HEARTBEAT: Duration = Duration::from_secs(5);

const UNKNOWN_HANDLE: &str = "No output is kept under this handle. It may be mistyped, may have \
    expired or made way for newer output, or may belong to another replica or an earlier run of \
    this server: only the process that gave a handle knows it.";

#[derive(Default)]
struct ReadRequest {
    handle: String,
    stream: Option<Stream>,
    offset: Option<u64>,
    limit: Option<usize>,
    search: Option<String>,
    wait: Duration,
    stop: bool,
}

impl Outputs {
    pub(crate) fn tool(&self, name: &str) -> Tool {
        let mut description = "Read or search output that was cut from a result.".to_owned();
        let mut schema = json!({
            "type": "object",
            "properties": {
                "handle": {"type": "string", "description": "From the result."},
                "stream": {"type": "string", "enum": ["stdout", "stderr"], "description": "Default: stdout."},
                "offset": {"type": "integer", "description": "The byte to start from."},
                "limit": {"type": "integer", "description": "The most characters to return."},
                "search": {"type": "string", "description": "Return only the lines that hold this plain text, each after its offset."},
            },
            "required": ["handle"],
        });
        if self.detaches {
            description += " For a call that is still running, return its new output, wait for it, or stop it.";
            let properties = &mut schema["properties"];
            properties["wait"] = json!({"type": "number", "description": "First wait up to this many seconds for the call to end."});
            properties["stop"] = json!({"type": "boolean", "description": "End the call."});
        }
        let annotations = json!({"readOnlyHint": !self.detaches, "openWorldHint": false});
        Tool {
            name: name.to_owned(),
            description: Some(description),
            input_schema: schema.as_object().cloned().unwrap_or_default(),
            annotations: annotations.as_object().cloned(),
            ..Tool::default()
        }
    }

    pub(crate) async fn read(&self, arguments: Arguments, tool: &str, context: &Context) -> Reply {
        let request = match ReadRequest::parse(arguments) {
            Ok(request) => request,
            Err(why) => return Reply::error(why),
        };
        let Some(transcript) = self.store.find(&request.handle) else {
            return Reply::error(UNKNOWN_HANDLE);
        };
        if request.stop {
            transcript.stop.cancel();
        }
        let wait = if request.stop { MAX_WAIT } else { request.wait };
        if !wait.is_zero() {
            let describe = |_| transcript.latest_line().unwrap_or_else(|| "still running".into());
            let ended = context.with_heartbeat(HEARTBEAT, describe, transcript.ended());
            tokio::select! {
                _ = tokio::time::timeout(wait, ended) => {}
                () = context.cancelled() => return Reply::error("Cancelled."),
            }
        }

        let wants_page =
            request.stream.is_some() || request.offset.is_some() || request.limit.is_some();
        if transcript.was_detached() && !wants_page && request.search.is_none() {
            return self.reply(&transcript, tool);
        }
        let stream = request.stream.unwrap_or_else(|| default_stream(&transcript));
        let offset = request.offset.unwrap_or(0);
        let room = request.limit.unwrap_or(usize::MAX).clamp(1, self.room());
        let mut text = match request.search {
            Some(needle) => matches(Arc::clone(&transcript), stream, needle, offset, room).await,
            None => page(&transcript, stream, offset, room),
        };
        match transcript.ending() {
            None => append_line(&mut text, "[still running]"),
            Some(ending) if transcript.was_detached() => {
                append_line(&mut text, &format!("[{ending}]"))
            }
            Some(_) => {}
        }
        Reply::text(text)
    }
}

fn default_stream(transcript: &Transcript) -> Stream {
    let streams = transcript.streams();
    let printed = Stream::BOTH.into_iter().find(|&stream| streams[stream].spool.len() > 0);
    printed.unwrap_or(Stream::Stdout)
}

fn page(transcript: &Transcript, stream: Stream, offset: u64, room: usize) -> String {
    let streams = transcript.streams();
    let (capture, name) = (&streams[stream], stream.name());
    let (spool, gap, whole) = (&capture.spool, capture.spool.gap(), capture.spool.len());
    if offset >= whole {
        return format!("[{name} has {whole} bytes, so nothing is at offset {offset}]");
    }
    if gap.contains(&offset) {
        let (start, end) = (gap.start, gap.end);
        return format!(
            "[there was no room to keep bytes {start} to {end}; go on at offset {end}]"
        );
    }
    let (mut text, start, size, form) = if capture.binary_type().is_some() {
        // Whole groups of three bytes, so that the pages join into one base64 text.
        let bytes = spool.read(offset, (room / 4).max(1) * 3);
        (base64::prelude::BASE64_STANDARD.encode(&bytes), offset, bytes.len(), " in base64")
    } else {
        let start = excerpt::character_start(spool, offset);
        let bytes = excerpt::head(spool, start, room);
        (String::from_utf8_lossy(&bytes).into_owned(), start, bytes.len(), "")
    };
    let end = start + size as u64;
    let next = if end < whole { format!("go on at offset {end}") } else { "that is all".into() };
    // Always on a new line, so that the page's own last line end can be told from ours.
    text += &format!("\n[bytes {start} to {end} of {whole} of {name}{form}; {next}]");
    text
}

async fn matches(
    transcript: Arc<Transcript>,
    stream: Stream,
    needle: String,
    offset: u64,
    room: usize,
) -> String {
    let gap = transcript.streams()[stream].spool.gap();
    let work = move || search::search(&transcript, stream, &needle, offset, room);
    let name = stream.name();
    let mut text = match tokio::task::spawn_blocking(work).await {
        Ok((found, Some(next))) => format!("{found}[there are more; search on from offset {next}]"),
        Ok((found, None)) if found.is_empty() => {
            format!("[no line of {name} holds that; the search is for plain text, not a pattern]")
        }
        Ok((found, None)) => format!("{found}[no more matches in {name}]"),
        Err(error) => format!("[the search failed: {error}]"),
    };
    if !gap.is_empty() {
        append_line(&mut text, &format!("[bytes {} to {} were not kept]", gap.start, gap.end));
    }
    text
}

impl ReadRequest {
    fn parse(arguments: Arguments) -> Result<Self, String> {
        let mut request = Self::default();
        for (name, value) in arguments {
            // Clients send numbers and switches as text, and absent values as `null` or "".
            let text = match value {
                Value::Null => String::new(),
                Value::String(text) => text,
                other => other.to_string(),
            };
            let invalid = |wanted: &str| format!("`{name}` must be {wanted}.");
            let number = || {
                let number = text.trim().parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0);
                number.ok_or_else(|| invalid("a number, 0 or more"))
            };
            match name.as_str() {
                known if text.is_empty() && PARAMETERS.contains(&known) => {}
                "handle" => request.handle = text.trim().to_owned(),
                "stream" => {
                    let stream = Stream::BOTH.into_iter().find(|stream| stream.name() == text);
                    request.stream = Some(stream.ok_or_else(|| invalid("`stdout` or `stderr`"))?);
                }
                "offset" => request.offset = Some(number()? as u64),
                "limit" => request.limit = Some(number()? as usize).filter(|limit| *limit > 0),
                "search" if text.len() > MAX_SEARCH_BYTES => {
                    return Err(invalid(&format!("at most {MAX_SEARCH_BYTES} bytes long")));
                }
                "search" => request.search = Some(text),
                "wait" => {
                    request.wait = Duration::from_secs_f64(number()?.min(MAX_WAIT.as_secs_f64()))
                }
                "stop" => request.stop = text.parse().map_err(|_| invalid("true or false"))?,
                _ => {
                    return Err(format!(
                        "There is no parameter `{name:.60}`.{}",
                        did_you_mean(&name, PARAMETERS)
                    ));
                }
            }
        }
        if request.handle.is_empty() {
            return Err("`handle` is required; a result that was cut gives one.".into());
        }
        Ok(request)
    }
}
