//! Fills in a call's transcript, and reports its progress, while its process runs.

use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::output::Transcript;
use crate::process::{Process, Wanted};
use crate::toolbox::Context;

/// The least time between two reports of progress.
const PROGRESS_PERIOD: Duration = Duration::from_millis(400);
/// The most time between two reports.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// A call that has started.
pub(super) struct Running {
    pub process: Process,
    pub time_limit: Option<Duration>,
    /// Runs between its end and its result.
    pub afterwards: Box<dyn FnOnce(&Transcript) + Send>,
}

impl Running {
    /// Fills in `transcript` until the call ends by itself or is ended.
    pub(super) async fn supervise(self, transcript: &Transcript, context: &Context) {
        let read = |stream, bytes: &[u8]| {
            transcript.push(stream, bytes);
            Wanted::More
        };
        let (stop, is_behind) = (transcript.stop.cancelled(), transcript.is_behind());
        // Pinned here, or each future that it is handed to would hold a copy.
        let program = pin!(async {
            let ending =
                self.process.run_until(stop, is_behind, self.time_limit, context, read).await;
            (self.afterwards)(transcript);
            ending
        });
        tokio::select! {
            () = transcript.record(program, context) => {}
            () = report_progress(transcript, context) => {}
        }
    }
}

/// Never returns.
async fn report_progress(transcript: &Transcript, context: &Context) {
    let started = Instant::now();
    let (mut reported, mut reported_at) = (None, started);
    while context.wants_progress() {
        sleep(PROGRESS_PERIOD).await;
        let line = transcript.latest_line();
        let message = match &line {
            Some(new) if line != reported => new.clone(),
            _ if reported_at.elapsed() < HEARTBEAT => continue,
            _ => format!("still running after {} s", started.elapsed().as_secs()),
        };
        context.progress(message);
        (reported, reported_at) = (line, Instant::now());
    }
    pending().await
}
