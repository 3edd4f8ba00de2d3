use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::aliases::BoxFuture;
use super::call_record::CallRecord;
use crate::secrets::Redactor;

/// The severity of a log message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Detail for finding faults.
    Debug,
    /// Ordinary events.
    Info,
    /// Something that may need attention.
    Warning,
    /// A failure.
    Error,
}

/// What came of asking the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    /// They agreed.
    Given,
    /// They declined, or dismissed the question.
    Declined,
    /// The client has no way to ask.
    CannotAsk,
    /// The question goes back as this call's result, and the client calls again with the answer.
    /// Do nothing, and return any reply; it is not sent.
    Deferred,
}

/// Whoever made a call: an MCP client, or a person at a shell.
pub(crate) trait Caller: Send + Sync {
    /// The same for all the calls of one connection or session.
    fn session(&self) -> u64 {
        0
    }
    fn wants_progress(&self) -> bool;
    fn progress(&self, step: Option<u64>, message: String);
    fn log(&self, logger: Option<&str>, level: Level, message: String);
    fn ask<'a>(&'a self, key: &'a str, question: &'a str) -> BoxFuture<'a, Approval>;
}

/// A call's link to its caller: progress, logs, questions and cancellation.
///
/// Clones are cheap and may outlive the call. Progress is then dropped, while logs still go out
/// where the protocol allows.
#[derive(Clone)]
pub struct Context {
    caller: Arc<dyn Caller>,
    cancellation: CancellationToken,
    exiting: CancellationToken,
    record: Arc<Mutex<CallRecord>>,
    redactor: Option<Arc<Redactor>>,
    folder: Option<Arc<Path>>,
}

impl Context {
    pub(crate) fn new(
        caller: Arc<dyn Caller>,
        cancellation: CancellationToken,
        exiting: CancellationToken,
    ) -> Self {
        Self { caller, cancellation, exiting, record: Arc::default(), redactor: None, folder: None }
    }

    /// For a handler, whose messages nothing else masks.
    pub(crate) fn for_handler(self, redactor: Arc<Redactor>, folder: PathBuf) -> Self {
        Self { redactor: Some(redactor), folder: Some(folder.into()), ..self }
    }

    fn masked(&self, text: impl Into<String>) -> String {
        let text = text.into();
        self.redactor.as_ref().map(|redactor| redactor.text(&text)).unwrap_or(text)
    }

    /// The folder from which the caller means a relative path: the client's project, or else the
    /// current one. A handler runs in the server, which stays where it started.
    pub fn folder(&self) -> PathBuf {
        self.folder
            .as_deref()
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned)
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, CallRecord> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn session(&self) -> u64 {
        self.caller.session()
    }

    /// Says that the call has begun, with what its record holds by now.
    pub(crate) fn started(&self) {
        let record = self.record();
        record.lease.iter().for_each(|lease| lease.started(&record));
    }

    /// The context of a call made from a shell: progress and logs go to stderr, and the call is
    /// cancelled through `cancellation`.
    pub fn terminal(cancellation: CancellationToken) -> Self {
        Self::new(Arc::new(Terminal), cancellation.clone(), cancellation)
    }

    /// The call's arguments as the JSON text that was sent, if they hold a number that is not a
    /// 64-bit integer. [`Arguments`](super::Arguments) has such a number as the nearest double.
    pub fn exact_arguments(&self) -> Option<Arc<str>> {
        self.record().as_sent.json.clone()
    }

    /// Whether anyone receives [`progress`](Self::progress).
    pub fn wants_progress(&self) -> bool {
        self.caller.wants_progress()
    }

    /// Says what the call is doing. Messages are numbered, and arrive in order before the result.
    pub fn progress(&self, message: impl Into<String>) {
        self.caller.progress(None, self.masked(message));
    }

    /// Like [`progress`](Self::progress), numbered `step` unless that would not be an increase.
    pub fn progress_at(&self, step: u64, message: impl Into<String>) {
        self.caller.progress(Some(step), self.masked(message));
    }

    /// Sends a log message, if the client asked for those of this level.
    pub fn log(&self, level: Level, message: impl Into<String>) {
        self.caller.log(None, level, self.masked(message));
    }

    /// Like [`log`](Self::log), under the name of a logger.
    pub fn log_as(&self, logger: &str, level: Level, message: impl Into<String>) {
        self.caller.log(Some(logger), level, self.masked(message));
    }

    /// Asks the person a yes-or-no question. An approval holds for this exact question, once.
    ///
    /// Ask one question per call, before doing anything: clients of the 2026 era answer by making
    /// the call again.
    pub async fn ask(&self, question: &str) -> Approval {
        self.ask_as("confirm", question).await
    }

    /// Like [`ask`](Self::ask), under the key by which such a client files its answer.
    pub async fn ask_as(&self, key: &str, question: &str) -> Approval {
        self.caller.ask(key, &self.masked(question)).await
    }

    /// Resolves when the caller gives up or the server begins to exit; never after a normal reply.
    pub async fn cancelled(&self) {
        self.cancellation.cancelled().await;
    }

    /// Whether [`cancelled`](Self::cancelled) has resolved.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// Resolves when the server begins to exit, which leaves about two seconds to clean up.
    pub async fn exiting(&self) {
        self.exiting.cancelled().await;
    }

    /// A context for work that outlives this call. It is cancelled by the returned token or the
    /// server's exit, and no longer by the caller.
    pub fn detach(&self) -> (Self, CancellationToken) {
        let cancellation = self.exiting.child_token();
        (Self { cancellation: cancellation.clone(), ..self.clone() }, cancellation)
    }

    /// Awaits `work`, and reports `describe(elapsed)` as progress after each `period`.
    pub async fn with_heartbeat<T>(
        &self,
        period: Duration,
        describe: impl Fn(Duration) -> String,
        work: impl Future<Output = T>,
    ) -> T {
        let started = Instant::now();
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(period, &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => self.progress(describe(started.elapsed())),
            }
        }
    }
}

struct Terminal;

impl Caller for Terminal {
    fn wants_progress(&self) -> bool {
        std::io::stderr().is_terminal()
    }

    fn progress(&self, _: Option<u64>, message: String) {
        if self.wants_progress() {
            eprintln!("{message}");
        }
    }

    fn log(&self, _: Option<&str>, level: Level, message: String) {
        if level > Level::Debug {
            eprintln!("{message}");
        }
    }

    fn ask<'a>(&'a self, _: &'a str, question: &'a str) -> BoxFuture<'a, Approval> {
        Box::pin(async move {
            if !std::io::stdin().is_terminal() {
                return Approval::CannotAsk;
            }
            eprint!("{question} [y/N] ");
            let read = tokio::task::spawn_blocking(|| std::io::stdin().lines().next());
            match read.await {
                Ok(Some(Ok(line))) if ["y", "yes"].contains(&&*line.trim().to_lowercase()) => {
                    Approval::Given
                }
                _ => Approval::Declined,
            }
        })
    }
}
