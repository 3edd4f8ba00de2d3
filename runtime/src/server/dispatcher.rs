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
use crate::config::Options;
use crate::jobs::Queue;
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
    pub(crate) fn new(toolbox: Arc<dyn Toolbox>, options: &Options) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            toolbox,
            approvals: Approvals::default(),
            exiting: CancellationToken::new(),
            calls: TaskTracker::new(),
            queue: Queue::new(options)?,
            audit: Audit::open(options)?.map(Arc::new),
            checked: OnceCell::new(),
            closed: OnceCell::new(),
        }))
    }

    /// `None` means that there is no such tool.
    pub(crate) async fn call(
        &self,
        name: &str,
        arguments: Arguments,
        context: Context,
    ) -> Option<Reply> {
        let lease = CallLease::begin(self.audit.clone(), name, &arguments, &context);
        let sent = self.audit.is_some().then(|| arguments.clone());
        let admission = async {
            if !self.toolbox.skips_queue(name) {
                lease.hold(self.queue.turn(&context).await?);
            }
            Ok::<(), String>(())
        };
        let reply = match admission.await {
            Ok(()) => {
                context.started();
                self.toolbox.call(name, arguments, context.clone()).await
            }
            Err(reason) => {
                context.record().withhold_arguments();
                Some(context.refuse(reason))
            }
        };
        lease.replied(reply.as_ref(), sent.as_ref(), &context);
        reply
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
