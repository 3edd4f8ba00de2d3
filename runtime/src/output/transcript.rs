//! All that one call printed, and how it ended.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::capture::Capture;
use crate::model::Settings;
use crate::process::{Ending, Stream};
use crate::toolbox::Outcome;

/// A note that a result gets when it may explain what went wrong.
pub(crate) struct Advice {
    pub text: String,
    /// It is added if one of these is in stderr, or in any output of a call that failed.
    pub signs: &'static [&'static str],
    pub on_any_failure: bool,
}

impl Advice {
    pub fn on_failure(text: String) -> Self {
        Self { text, signs: &[], on_any_failure: true }
    }
}

pub(super) struct Streams {
    captures: [Capture; 2],
    last_written: Stream,
    /// How much of each stream earlier results of a running call have shown; `None` if the call
    /// had ended by its first result.
    pub shown: Option<[u64; 2]>,
}

impl std::ops::Index<Stream> for Streams {
    type Output = Capture;

    fn index(&self, stream: Stream) -> &Capture {
        &self.captures[stream as usize]
    }
}

pub(crate) struct Transcript {
    streams: Mutex<Streams>,
    ending: watch::Sender<Option<Ending>>,
    /// Asks whoever runs the call to end it.
    pub(crate) stop: CancellationToken,
    success_codes: Vec<i32>,
    pub(super) advice: Vec<Advice>,
    pub(super) output_schema: Option<Value>,
    pub(super) handle: OnceLock<String>,
}

impl Transcript {
    pub(super) fn new(captures: [Capture; 2], settings: &Settings, advice: Vec<Advice>) -> Self {
        Self {
            advice,
            streams: Mutex::new(Streams { captures, last_written: Stream::Stdout, shown: None }),
            ending: watch::Sender::new(None),
            stop: CancellationToken::new(),
            success_codes: settings.success_codes.clone(),
            output_schema: settings.output_schema.clone(),
            handle: OnceLock::new(),
        }
    }

    pub(crate) fn push(&self, stream: Stream, bytes: &[u8]) {
        if !bytes.is_empty() {
            let mut streams = self.streams();
            streams.last_written = stream;
            streams.captures[stream as usize].push(bytes);
        }
    }

    pub(crate) fn finish(&self, ending: Ending) {
        let mut streams = self.streams();
        streams.captures.iter_mut().for_each(Capture::finish);
        self.ending.send_replace(Some(ending));
        drop(streams);
        if self.handle.get().is_some() {
            self.settle();
        }
    }

    pub(crate) fn latest_line(&self) -> Option<String> {
        let streams = self.streams();
        streams[streams.last_written].latest_line()
    }

    /// `None` while the call runs.
    pub(super) fn ending(&self) -> Option<Ending> {
        self.ending.borrow().clone()
    }

    /// `None` while the call runs.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        self.ending().map(|ending| match ending {
            Ending::Cancelled | Ending::Stopped => Outcome::Cancelled,
            _ if self.is_failure(&ending) => Outcome::Failed,
            _ => Outcome::Succeeded,
        })
    }

    pub(super) async fn ended(&self) {
        self.ending.subscribe().wait_for(Option::is_some).await.ok();
    }

    pub(super) fn was_detached(&self) -> bool {
        self.streams().shown.is_some()
    }

    pub(super) fn is_failure(&self, ending: &Ending) -> bool {
        match ending {
            Ending::Exited(code) if self.success_codes.is_empty() => *code != 0,
            Ending::Exited(code) => !self.success_codes.contains(code),
            Ending::Stopped => false,
            _ => true,
        }
    }

    /// Moves the output of an ended call out of memory.
    pub(super) fn settle(&self) {
        self.streams().captures.iter_mut().for_each(|capture| capture.spool.settle());
    }

    pub(super) fn streams(&self) -> MutexGuard<'_, Streams> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
