//! What every call passes on its way to the toolbox: the queue and the audit log.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::approvals::Approvals;
use super::audit::Audit;
use super::lease::CallLease;
use crate::Error;
use crate::config::ServerSettings;
use crate::jobs::{NoTurn, Queue, Turn};
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Context, Reply, Toolbox};

/// How long cancelled calls, and then the toolbox, each get to clean up.
const CLEAN_UP: Duration = Duration::from_secs(3);
/// How long a call waits while jobs hold every turn. A job may never end.
const PATIENCE_WITH_JOBS: Duration = Duration::from_secs(5);

pub(crate) struct Dispatcher {
    pub(crate) toolbox: Arc<dyn Toolbox>,
    pub(super) approvals: Approvals,
    pub(super) exiting: CancellationToken,
    /// The calls that have not ended.
    pub(super) calls: TaskTracker,
    queue: Queue,
    max_calls: usize,
    /// How many turns are held by calls that have been answered, and run on.
    jobs: watch::Sender<usize>,
    audit: Option<Arc<Audit>>,
    checked: OnceCell<Result<(), Error>>,
    closed: OnceCell<()>,
}

impl Dispatcher {
    pub(crate) fn new(
        toolbox: Arc<dyn Toolbox>,
        settings: &ServerSettings,
    ) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            toolbox,
            approvals: Approvals::default(),
            exiting: CancellationToken::new(),
            calls: TaskTracker::new(),
            queue: Queue::new(settings.max_calls, Some(settings.max_waiting)),
            max_calls: settings.max_calls,
            jobs: watch::Sender::new(0),
            audit: Audit::open(settings)?.map(Arc::new),
            checked: OnceCell::new(),
            closed: OnceCell::new(),
        }))
    }

    pub(crate) async fn call(
        &self,
        name: &str,
        arguments: Arguments,
        context: Context,
    ) -> Result<Reply, Refusal> {
        let lease = CallLease::begin(self.audit.clone(), name, &arguments, &context);
        let sent = self.audit.is_some().then(|| arguments.clone());
        let answer = async {
            if !self.toolbox.skips_queue(name) {
                lease.hold(self.turn(&context).await?);
            }
            context.started();
            self.toolbox.answer(name, arguments, context.clone()).await
        };
        let answer = answer.await;
        lease.replied(&answer, sent.as_ref(), &context);
        lease.count_as_job(&self.jobs);
        answer
    }

    async fn turn(&self, context: &Context) -> Result<Turn, Refusal> {
        let turn = tokio::select! {
            biased;
            turn = self.queue.turn(context) => turn.map_err(|why| self.explain(why)),
            () = self.held_by_jobs() => Err(Refusal::unavailable(format!(
                "Jobs hold all {} of this server's turns, so nothing ran.", self.max_calls
            ))
            .hint("Wait for one, or stop it; the tool that reads output lists them.")),
        };
        turn.inspect_err(|_| drop(context.record().withhold_arguments()))
    }

    async fn held_by_jobs(&self) {
        let mut jobs = self.jobs.subscribe();
        loop {
            jobs.wait_for(|count| *count >= self.max_calls).await.ok();
            let freed = jobs.wait_for(|count| *count < self.max_calls);
            if tokio::time::timeout(PATIENCE_WITH_JOBS, freed).await.is_err() {
                return;
            }
        }
    }

    fn explain(&self, why: NoTurn) -> Refusal {
        let (calls, waiting) = (self.queue.running(), self.queue.waiting());
        match why {
            NoTurn::Full => Refusal::unavailable(format!(
                "The server is busy: {calls} calls are running and {waiting} are waiting."
            ))
            .hint("Nothing ran; try again shortly."),
            NoTurn::Cancelled => Refusal::unavailable("The call was cancelled before it ran."),
        }
    }

    pub(super) async fn checked(&self) -> Result<(), Error> {
        self.checked.get_or_init(|| self.toolbox.checked()).await.clone()
    }

    /// Runs the toolbox's own work. Resolves only if it finds that it must not serve.
    pub(super) async fn attend(&self, transport: &str) -> Error {
        if let Err(error) = self.checked().await {
            return error;
        }
        self.toolbox.background(transport).await;
        std::future::pending().await
    }

    /// Cancels every call, waits for their processes to end, and closes the toolbox, once.
    pub(crate) async fn close(&self) {
        let close = async {
            self.exiting.cancel();
            self.calls.close();
            let _ = tokio::time::timeout(CLEAN_UP, self.calls.wait()).await;
            let _ = tokio::time::timeout(CLEAN_UP, self.toolbox.close()).await;
        };
        self.closed.get_or_init(|| close).await;
    }
}
