//! All that one call printed, and how it ended.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{OnceCell, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::capture::Capture;
use super::filtering::Filtering;
use super::written::WrittenFile;
use crate::Error;
use crate::model::Settings;
use crate::pipe::Pipe;
use crate::process::{Ending, Stream};
use crate::toolbox::{Context, Outcome};

/// How long a pipe has to give what it holds once its call is asked to stop.
const GRACE_AFTER_STOP: Duration = Duration::from_secs(2);

/// A note that a result gets when it may explain what went wrong.
pub(crate) struct Advice {
    pub text: String,
    pub occasion: Occasion,
}

/// When a note is added.
#[derive(Clone, Copy)]
pub(crate) enum Occasion {
    Failure,
    /// One of these is in stderr, or in any output of a call that failed.
    Signs(&'static [&'static str]),
    FailureOrSigns(&'static [&'static str]),
    /// The program seems to have ended at a question.
    Question,
}

impl Advice {
    pub fn on_failure(text: String) -> Self {
        Self { text, occasion: Occasion::Failure }
    }
}

/// The stdout of a call that has a pipe, as the program printed it.
pub(super) struct Unfiltered {
    /// It gets a handle of its own if a result has to point to it.
    pub transcript: Arc<Transcript>,
    line_ends: u64,
    is_line_open: bool,
    /// Until it is started.
    pipe: Option<Pipe>,
    pub failure: Option<Error>,
}

impl Unfiltered {
    pub(super) fn lines(&self) -> u64 {
        self.line_ends + u64::from(self.is_line_open)
    }

    pub(super) fn is_binary(&self) -> bool {
        self.transcript.streams()[Stream::Stdout].copy.is_none()
    }

    /// Hands the text that has been stored since the last time to the pipe.
    fn pass_on(&mut self, filtering: &Filtering) {
        let capture = &mut self.transcript.streams().captures[Stream::Stdout as usize];
        let Some(text) = capture.copy.as_mut().map(std::mem::take) else {
            let kind = capture.binary_type().unwrap_or_default();
            self.failure = Some(Error::new(format!("stdout is binary data ({kind}), not text")));
            return filtering.discard_input();
        };
        self.line_ends += memchr::memchr_iter(b'\n', &text).count() as u64;
        self.is_line_open = text.last().map_or(self.is_line_open, |&last| last != b'\n');
        filtering.push(text);
    }
}

pub(super) struct Streams {
    captures: [Capture; 2],
    /// Dropped once no result can need it.
    pub unfiltered: Option<Unfiltered>,
    last_written: Stream,
    /// How much of each stream earlier results of a running call have shown; `None` if the call
    /// had ended by its first result.
    pub shown: Option<[u64; 2]>,
}

impl Streams {
    pub(super) fn has_pipe_failed(&self) -> bool {
        self.unfiltered.as_ref().is_some_and(|unfiltered| unfiltered.failure.is_some())
    }
}

impl std::ops::Index<Stream> for Streams {
    type Output = Capture;

    fn index(&self, stream: Stream) -> &Capture {
        &self.captures[stream as usize]
    }
}

pub(crate) struct Transcript {
    streams: Mutex<Streams>,
    filtering: Filtering,
    ending: watch::Sender<Option<Ending>>,
    /// Asks whoever runs the call to end it.
    pub(crate) stop: CancellationToken,
    success_codes: Vec<i32>,
    pub(super) advice: Vec<Advice>,
    pub(super) output_schema: Option<Value>,
    pub(super) handle: OnceLock<String>,
    /// The most characters in a result of its program.
    pub(super) max_chars: usize,
    /// Present once it runs on after its first result.
    pub(super) job: OnceLock<JobLabel>,
    /// What its result says of the files that it wrote.
    pub(super) file_notes: OnceLock<Vec<String>>,
    /// Present if it is no call but one of those files, with what came of reading that.
    pub(super) file: OnceLock<(WrittenFile, OnceCell<Result<(), String>>)>,
}

/// What a list of jobs tells of one, and to whom.
pub(super) struct JobLabel {
    pub session: u64,
    pub line: String,
    pub started: Instant,
}

impl Transcript {
    pub(super) fn new(
        captures: [Capture; 2],
        max_chars: usize,
        settings: &Settings,
        advice: Vec<Advice>,
    ) -> Self {
        Self {
            advice,
            streams: Mutex::new(Streams {
                captures,
                unfiltered: None,
                last_written: Stream::Stdout,
                shown: None,
            }),
            filtering: Filtering::default(),
            ending: watch::Sender::new(None),
            stop: CancellationToken::new(),
            success_codes: settings.success_codes.clone(),
            output_schema: settings.output_schema.clone(),
            handle: OnceLock::new(),
            max_chars,
            job: OnceLock::new(),
            file_notes: OnceLock::new(),
            file: OnceLock::new(),
        }
    }

    /// Makes its stdout what `pipe` leaves of the program's, which goes to `unfiltered`.
    pub(super) fn through(self, pipe: Pipe, unfiltered: Self) -> Self {
        unfiltered.streams().captures[Stream::Stdout as usize].copy = Some(Vec::new());
        self.streams().unfiltered = Some(Unfiltered {
            transcript: Arc::new(Self { stop: self.stop.clone(), ..unfiltered }),
            line_ends: 0,
            is_line_open: false,
            pipe: Some(pipe),
            failure: None,
        });
        self
    }

    /// Whether the program should wait for its pipe to catch up.
    pub(crate) fn is_behind(&self) -> watch::Receiver<bool> {
        self.filtering.is_behind()
    }

    /// Runs the pipe, if there is one, beside `program`. Returns when both have ended.
    pub(crate) async fn record(&self, program: impl Future<Output = Ending>, context: &Context) {
        let pipe = self.streams().unfiltered.as_mut().and_then(|it| it.pipe.take());
        let Some(pipe) = pipe else { return self.finish(program.await) };
        let program_ended = CancellationToken::new();
        let program = async {
            let ending = program.await;
            if let Some(unfiltered) = &mut self.streams().unfiltered {
                unfiltered.transcript.streams().captures[Stream::Stdout as usize].finish();
                unfiltered.pass_on(&self.filtering);
            }
            self.filtering.end_input();
            program_ended.cancel();
            ending
        };
        let stopped = async {
            self.stop.cancelled().await;
            program_ended.cancelled().await;
            tokio::time::sleep(GRACE_AFTER_STOP).await;
        };
        let take = |text: &[u8]| self.streams().captures[Stream::Stdout as usize].push(text);
        let filter = async {
            let outcome = tokio::select! {
                outcome = self.filtering.run(pipe, take) => outcome,
                () = context.cancelled() => Err(Error::new("it was cancelled")),
                () = stopped => Err(Error::new("it was stopped")),
            };
            self.filtering.discard_input();
            if let Some(unfiltered) = &mut self.streams().unfiltered {
                unfiltered.failure = unfiltered.failure.take().or(outcome.err());
            }
        };
        self.finish(tokio::join!(program, filter).0);
    }

    pub(crate) fn push(&self, stream: Stream, bytes: &[u8]) {
        if !bytes.is_empty() {
            let mut streams = self.streams();
            streams.last_written = stream;
            match (&mut streams.unfiltered, stream) {
                (Some(unfiltered), Stream::Stdout) => {
                    unfiltered.transcript.push(stream, bytes);
                    unfiltered.pass_on(&self.filtering);
                }
                _ => streams.captures[stream as usize].push(bytes),
            }
        }
    }

    pub(super) fn finish(&self, ending: Ending) {
        let mut streams = self.streams();
        streams.captures.iter_mut().for_each(Capture::finish);
        if let Some(unfiltered) = &streams.unfiltered {
            unfiltered.transcript.finish(ending.clone());
        }
        let has_output = streams[Stream::Stdout].spool.len() > 0;
        streams.unfiltered.take_if(|it| it.failure.is_none() && (has_output || it.lines() == 0));
        self.ending.send_replace(Some(ending));
        drop(streams);
        if self.handle.get().is_some() {
            self.settle();
        }
    }

    /// For a file, whose text is still to be read.
    pub(super) fn mark_ended(&self, ending: Ending) {
        self.ending.send_replace(Some(ending));
    }
    pub(crate) fn latest_line(&self) -> Option<String> {
        let streams = self.streams();
        match (&streams.unfiltered, streams.last_written) {
            // A pipe may let nothing through for long, while progress is to show that the program lives.
            (Some(unfiltered), Stream::Stdout) => unfiltered.transcript.latest_line(),
            (_, stream) => streams[stream].latest_line(),
        }
    }

    /// `None` while the call runs.
    pub(super) fn ending(&self) -> Option<Ending> {
        self.ending.borrow().clone()
    }

    /// `None` while the call runs.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        self.ending().map(|ending| match ending {
            Ending::Cancelled | Ending::Stopped => Outcome::Cancelled,
            _ if self.is_failure(&ending) || self.streams().has_pipe_failed() => Outcome::Failed,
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
