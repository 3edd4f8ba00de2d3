//! Work that the backend runs in the background, and its stream of events.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::io::StreamReader;

use crate::backend::{Backend, Failure, Kind};
use crate::body::Body;
use crate::events::{Line, MAX_LINE_BYTES, next_line};

/// Streams have no heartbeats, so a quiet one is opened again in case it is dead.
const MAX_SILENCE: Duration = Duration::from_secs(20);
/// How long a job's stream may fail to open before the job is given up.
const MAX_OUTAGE: Duration = Duration::from_secs(15);
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);

/// An event that is worth passing on.
pub enum News {
    Progress { seq: u64, text: String },
    Thoughts(String),
}

/// A job's result, or why it has none.
pub type Outcome = Result<Body, String>;

#[derive(Deserialize)]
struct Event<'a> {
    seq: u64,
    r#type: String,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
}

pub struct Job {
    backend: Arc<Backend>,
    kind: String,
    id: String,
    /// The backend made the job unasked, so the caller expects a result and not a handle.
    pub promoted: bool,
    next_seq: u64,
}

impl Job {
    /// The job that this answer of `tool` has just started, if any. A status has the same fields
    /// as a handle, so only the tool's name or `promoted` tells them apart.
    pub fn started_by(backend: &Arc<Backend>, tool: &str, answer: &Body) -> Option<Self> {
        let promoted = answer.field("promoted") == Some(true);
        if !promoted && !tool.ends_with("_start") {
            return None;
        }
        let kind = answer.field("kind").filter(|kind| kind == "research" || kind == "report")?;
        let id = answer.field("jobId").or_else(|| answer.field("id"))?;
        Some(Self { backend: Arc::clone(backend), kind, id, promoted, next_seq: 0 })
    }

    pub async fn cancel(&self) {
        if let Err(failure) = self.backend.cancel(&self.kind, &self.id).await {
            eprintln!("warning: could not cancel {self}. {failure}");
        }
    }

    /// Relays each event once, until the job ends. If this future is dropped, the next one
    /// resumes where it stopped.
    pub async fn follow(&mut self, relay: &(impl Fn(News) + Sync)) -> Outcome {
        let (mut pause, mut last_contact) = (MIN_PAUSE, Instant::now());
        loop {
            let resumed_at = self.next_seq;
            match self.read_stream(relay).await {
                Ok(Some(outcome)) => return outcome,
                Ok(None) => last_contact = Instant::now(),
                Err(failure) if failure.kind == Kind::Refused(StatusCode::NOT_FOUND) => {
                    return Err(format!(
                        "{failure}\nThe backend no longer knows {self}, as happens when it \
                         restarts. Call the tool again."
                    ));
                }
                Err(failure) if last_contact.elapsed() > MAX_OUTAGE => {
                    let kind = &self.kind;
                    return Err(format!(
                        "{failure}\nLost track of {self}. It may still run: ask {kind}_status."
                    ));
                }
                Err(_) => {}
            }
            if self.next_seq > resumed_at {
                pause = MIN_PAUSE;
            } else if let Some(outcome) = self.stored_outcome().await {
                return outcome;
            } else {
                pause = MAX_PAUSE.min(pause * 2);
            }
            sleep(pause).await;
        }
    }

    /// Reads one connection's events. `None` means that it broke or fell silent first.
    async fn read_stream(
        &mut self,
        relay: &(impl Fn(News) + Sync),
    ) -> Result<Option<Outcome>, Failure> {
        // The backend may hold its headers back until it has an event to send.
        let opening = self.backend.events(&self.kind, &self.id, self.next_seq);
        let Ok(response) = timeout(MAX_SILENCE, opening).await else { return Ok(None) };
        let bytes = response?.bytes_stream().map_err(std::io::Error::other);
        let (mut stream, mut dropped_last) = (StreamReader::new(bytes), false);
        while let Ok(Ok(line)) = timeout(MAX_SILENCE, next_line(&mut stream)).await {
            let line = match line {
                Line::Whole(line) => line,
                Line::TooLong => {
                    eprintln!("warning: {}, which was skipped.", self.too_long());
                    dropped_last = true;
                    continue;
                }
                Line::EndOfStream if !dropped_last => break,
                // The line may have been the result, and a new stream would only bring it again.
                Line::EndOfStream | Line::Endless => {
                    let kind = &self.kind;
                    let lost = format!(
                        "{}, and has no result to fetch. Ask {kind}_status.",
                        self.too_long()
                    );
                    return Ok(Some(self.stored_outcome().await.unwrap_or(Err(lost))));
                }
            };
            dropped_last = false;
            let Ok(event) = serde_json::from_slice::<Event>(&line) else { continue };
            if event.seq < self.next_seq {
                continue;
            }
            self.next_seq = event.seq.saturating_add(1);
            if let Some(outcome) = self.handle(&event, relay) {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    fn too_long(&self) -> String {
        format!("{self} sent an event of more than {} MiB", MAX_LINE_BYTES >> 20)
    }

    fn handle(&self, event: &Event, relay: &impl Fn(News)) -> Option<Outcome> {
        let payload = Body::from(event.payload.unwrap_or(RawValue::NULL));
        let text = |name| payload.field::<String>(name).map(|text| self.backend.redact(&text));
        let (code, cause) = match event.r#type.as_str() {
            "progress" => {
                let text = self.backend.redact(&describe_progress(&payload));
                relay(News::Progress { seq: event.seq, text });
                return None;
            }
            "thoughts" => {
                let thoughts: String = serde_json::from_str(&payload.0).ok()?;
                relay(News::Thoughts(self.backend.redact(&thoughts)));
                return None;
            }
            "result" => return Some(self.outcome(payload)),
            "error" => (text("code").unwrap_or_else(|| "JOB_FAILED".into()), text("message")),
            "cancelled" => ("JOB_CANCELLED".into(), text("reason")),
            _ => return None,
        };
        let cause = cause.unwrap_or_else(|| "the backend gave no reason".into());
        Some(Err(format!("[{code}] {cause} ({self})")))
    }

    /// A result can report a failure, just as a direct answer can.
    fn outcome(&self, result: Body) -> Outcome {
        match result.reported_error() {
            Some(error) => Err(format!("{} ({self})", self.backend.redact(&error))),
            None => Ok(result),
        }
    }

    /// How the job ended, for when its stream does not say.
    async fn stored_outcome(&self) -> Option<Outcome> {
        match self.backend.result(&self.kind, &self.id).await {
            Ok(answer) => {
                answer.field::<&RawValue>("result").map(|result| self.outcome(result.into()))
            }
            Err(failure)
                if matches!(
                    failure.kind,
                    Kind::Refused(StatusCode::GONE) | Kind::TooLarge | Kind::NotText
                ) =>
            {
                Some(Err(format!("{failure} ({self})")))
            }
            Err(_) => None,
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} job {}", self.kind, self.id)
    }
}

/// For example `search: reading the exhibits (round 2/5)`.
fn describe_progress(payload: &Body) -> String {
    let parts: Vec<String> = ["phase", "message"]
        .into_iter()
        .filter_map(|name| payload.field(name))
        .filter(|part: &String| !part.is_empty())
        .collect();
    let number =
        |name| payload.field::<&RawValue>(name).filter(|json| json.get().parse::<f64>().is_ok());
    let round = match (number("rlmRound"), number("rlmMaxRounds")) {
        (Some(round), Some(rounds)) => format!(" (round {round}/{rounds})"),
        (Some(round), None) => format!(" (round {round})"),
        (None, _) => String::new(),
    };
    parts.join(": ") + &round
}
