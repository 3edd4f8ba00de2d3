//! Where handlers run: each on a thread of its own, beside a runtime that is not the server's.
//! So nothing that a handler or its tasks do can hold up the protocol.

use std::sync::OnceLock;
use std::time::Duration;

use tokio::runtime::{Builder, Handle};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::server::STACK_BYTES;

/// How long the tasks that handlers left behind have to be dropped.
const CLOSING_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct HandlerThreads {
    runtime: OnceLock<Handle>,
    closing: CancellationToken,
    closed: CancellationToken,
}

impl HandlerThreads {
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        self.runtime.get_or_init(|| self.start()).spawn_blocking(work)
    }

    /// One more thread drives the timers, the sockets and the tasks that handlers spawn.
    fn start(&self) -> Handle {
        let runtime =
            Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build();
        let runtime = runtime.expect("the system refused to start an async runtime");
        let handle = runtime.handle().clone();
        let (closing, closed) = (self.closing.clone(), self.closed.clone());
        let drive = move || {
            runtime.block_on(closing.cancelled());
            runtime.shutdown_background();
            closed.cancel();
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(drive);
        thread.expect("the system refused to start a thread");
        handle
    }

    pub async fn close(&self) {
        self.closing.cancel();
        if self.runtime.get().is_some() {
            tokio::time::timeout(CLOSING_TIME, self.closed.cancelled()).await.ok();
        }
    }
}
