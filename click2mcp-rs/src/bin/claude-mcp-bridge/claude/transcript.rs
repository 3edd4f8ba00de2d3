//! What a run prints with `--output-format=stream-json`.

use std::time::Duration;

use cli2mcp::process::Wanted;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::Instant;

/// A line may hold an image that Claude read.
const MAX_LINE: usize = 64 << 20;
/// The CLI retries these statuses for minutes. We allow for a brief hitch, and no more.
const REFUSALS: [u64; 3] = [401, 429, 529];
const MAX_REFUSALS: u64 = 3;
const WAIT_AFTER_REFUSAL: Duration = Duration::from_secs(4);
/// How long the CLI has to save the session and exit, once it has given its result.
const WAIT_AFTER_SUMMARY: Duration = Duration::from_secs(3);

/// The last line of a run that ends by itself.
#[derive(Deserialize)]
pub struct Summary {
    pub subtype: Option<String>,
    #[serde(default)]
    pub is_error: bool,
    pub result: Option<String>,
    pub errors: Option<Vec<String>>,
    pub api_error_status: Option<u64>,
    pub structured_output: Option<Box<RawValue>>,
    /// The cost of the whole session, not of this run.
    pub total_cost_usd: Option<f64>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
}

/// A request that failed, and that the CLI is trying again.
pub struct Retry {
    pub status: Option<u64>,
}

#[derive(Default)]
pub struct Transcript {
    pub session_id: Option<String>,
    pub summary: Option<Summary>,
    pub retry: Option<Retry>,
    /// The model began to answer, so something was spent.
    pub model_spoke: bool,
    said: Vec<String>,
    saying: String,
    open_line: Vec<u8>,
    give_up_at: Option<Instant>,
}

impl Transcript {
    /// Takes the next piece of output, and says for how long waiting has any use.
    pub fn read(&mut self, bytes: &[u8]) -> Wanted {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.open_line.len() + piece.len() > MAX_LINE {
                return Wanted::NoMore;
            }
            self.open_line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        self.give_up_at.map_or(Wanted::More, Wanted::Until)
    }

    /// The last line of the output may lack its line end.
    pub fn end_line(&mut self) {
        let line = std::mem::take(&mut self.open_line);
        self.take(&line);
    }

    /// All that Claude has said so far.
    pub fn partial_answer(&self) -> String {
        let parts = self.said.iter().chain([&self.saying]).filter(|part| !part.is_empty());
        parts.map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }

    pub fn total_cost_usd(&self) -> Option<f64> {
        self.summary.as_ref()?.total_cost_usd
    }

    fn take(&mut self, line: &[u8]) {
        let Ok(event) = serde_json::from_slice::<Value>(line) else { return };
        if let Some(id) = event["session_id"].as_str() {
            self.session_id = Some(id.into());
        }
        match event["type"].as_str() {
            Some("system") if event["subtype"] == "api_retry" => self.take_retry(&event),
            Some("stream_event") => self.take_fragment(&event["event"]),
            // The CLI words its own errors as messages from this model.
            Some("assistant") if event["message"]["model"] == "<synthetic>" => {}
            Some("assistant") => self.take_message(&event["message"]),
            Some("result") => {
                self.summary = serde_json::from_slice(line).ok();
                self.give_up_at = Some(Instant::now() + WAIT_AFTER_SUMMARY);
            }
            _ => {}
        }
    }

    fn take_retry(&mut self, event: &Value) {
        let status = event["error_status"].as_u64();
        self.retry = Some(Retry { status });
        let is_last = event["attempt"].as_u64() >= Some(MAX_REFUSALS);
        let wait = if is_last { Duration::ZERO } else { WAIT_AFTER_REFUSAL };
        let is_refusal = status.is_some_and(|status| REFUSALS.contains(&status));
        self.give_up_at = is_refusal.then(|| Instant::now() + wait);
    }

    fn take_fragment(&mut self, event: &Value) {
        self.hear_model();
        if event["type"] == "message_start" {
            self.saying.clear();
        }
        self.saying += event["delta"]["text"].as_str().unwrap_or_default();
    }

    fn take_message(&mut self, message: &Value) {
        self.hear_model();
        for block in message["content"].as_array().into_iter().flatten() {
            if let Some(text) = block["text"].as_str() {
                self.saying.clear();
                self.said.push(text.into());
            } else if block["name"] == "StructuredOutput" {
                self.said.push(block["input"].to_string());
            }
        }
    }

    fn hear_model(&mut self) {
        self.model_spoke = true;
        self.retry = None;
        self.give_up_at = None;
    }
}
