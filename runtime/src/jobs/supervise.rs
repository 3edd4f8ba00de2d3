//! Seeing one call through to its end.

use std::future::pending;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use crate::output::{Ending, Transcript};
use crate::process::{Child, Pump};
use crate::toolbox::Context;

/// The least time between two reports of progress.
const PROGRESS_PERIOD: Duration = Duration::from_millis(400);
/// The most time between two reports.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long a remote launcher has to tell the far side that the call is over.
const HANG_UP: Duration = Duration::from_millis(700);

/// A call that has started.
pub(super) struct Running {
    pub child: Child,
    pub pump: Pump,
    pub time_limit: Option<Duration>,
    pub is_remote: bool,
}

impl Running {
    /// Fills in `transcript` until the call ends by itself or is ended.
    pub(super) async fn supervise(self, transcript: &Transcript, context: &Context) {
        let Self { mut child, mut pump, time_limit, is_remote } = self;
        let mut sink = |stream, bytes: &[u8]| transcript.push(stream, bytes);
        let out_of_time = async {
            let Some(limit) = time_limit else { return pending().await };
            sleep(limit).await;
            Ending::TimedOut(limit)
        };
        let outcome = async {
            tokio::select! {
                biased;
                status = child.wait() => Ok(status),
                () = transcript.stop.cancelled() => Err(Ending::Stopped),
                () = context.cancelled() => Err(Ending::Cancelled),
                ending = out_of_time => Err(ending),
                ending = report_progress(transcript, context) => Err(ending),
            }
        };
        let ending = match pump.run(&mut sink, outcome).await {
            Ok(Ok(status)) => {
                status.code().map_or_else(|| Ending::Died(status.to_string()), Ending::Exited)
            }
            Ok(Err(error)) => Ending::Died(format!("an unknown cause ({error})")),
            Err(ending) => {
                // A local program's input stays open: its end would pass for the end of the data.
                if is_remote {
                    pump.close_input();
                    pump.run(&mut sink, timeout(HANG_UP, child.wait())).await.ok();
                }
                pump.run(&mut sink, child.end(context)).await;
                ending
            }
        };
        child.release();
        pump.finish(&mut sink).await;
        transcript.finish(ending);
    }
}

/// Never returns.
async fn report_progress<T>(transcript: &Transcript, context: &Context) -> T {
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
