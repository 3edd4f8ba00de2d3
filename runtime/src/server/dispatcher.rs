//! What every call passes on its way to the toolbox: the queue and the audit log.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OnceCell;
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

pub(crate) struct Dispatcher {
    pub(crate) toolbox: Arc<dyn Toolbox>,
    pub(super) approvals: Approvals,
    pub(super) exiting: CancellationToken,
    /// The calls that have not ended.
    pub(super) calls: TaskTracker,
    queue: Queue,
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
        answer
    }

    async fn turn(&self, context: &Context) -> Result<Turn, Refusal> {
        self.queue.turn(context).await.map_err(|why| {
            context.record().withhold_arguments();
            let (calls, waiting) = (self.queue.running(), self.queue.waiting());
            match why {
                NoTurn::Full => Refusal::unavailable(format!(
                    "The server is busy: {calls} calls are running and {waiting} are waiting."
                ))
                .hint("Nothing ran; try again shortly."),
                NoTurn::Cancelled => Refusal::unavailable("The call was cancelled before it ran."),
            }
        })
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
