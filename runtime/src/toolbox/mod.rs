//! What the server serves: anything that can list and call tools.

mod aliases;
mod as_sent;
mod call_record;
mod context;
mod key_order;
mod project;
mod reply;
mod tool;

use std::sync::Arc;

use tokio::sync::watch;

use crate::Error;
use crate::refusal::Refusal;
pub use aliases::{Arguments, BoxFuture};
pub(crate) use as_sent::AsSent;
pub(crate) use call_record::{CallRecord, Lease, Outcome};
pub(crate) use context::Caller;
pub use context::{Approval, Context, Level};
pub(crate) use key_order::KeyOrder;
pub use project::Roots;
pub(crate) use project::{Project, anchored, with_home};
pub use reply::{Content, Reply};
pub use tool::Tool;

/// Keys that some clients add to the arguments of every call. Ignore one unless the tool has it.
pub const CLIENT_KEYS: &[&str] = &["wait_for_previous", "toolCallId"];

/// How a server introduces itself.
#[derive(Clone, Debug, Default)]
pub struct About {
    /// The server's name.
    pub name: String,
    /// The server's version.
    pub version: String,
    /// What a model should know before its first call.
    pub instructions: Option<String>,
}

/// A set of tools.
pub trait Toolbox: Send + Sync + 'static {
    /// Introduces the server. It is asked during the handshake, so it must not wait.
    fn about(&self) -> About;

    /// Resolves, and soon, once [`about`](Self::about) has all that it will say.
    #[doc(hidden)]
    fn introduced(&self) -> BoxFuture<'_, ()> {
        Box::pin(std::future::ready(()))
    }

    /// Tells it the folders that the client has open.
    #[doc(hidden)]
    fn set_roots(&self, _roots: &Roots) {}

    /// Whether it has a use for those. If not, the client is not asked.
    #[doc(hidden)]
    fn wants_roots(&self) -> bool {
        false
    }

    /// The tools, in a fixed order, or why they cannot be listed.
    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>>;

    /// Runs one call. `None` means that there is no such tool.
    ///
    /// The future is polled to its end even after [`Context::cancelled`], so that it can clean up.
    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Option<Reply>>;

    /// Like [`call`](Self::call), for a toolbox of ours, which also tells a refusal from a failure.
    #[doc(hidden)]
    fn answer<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Result<Reply, Refusal>> {
        Box::pin(async move {
            self.call(name, arguments, context).await.ok_or_else(Refusal::unknown_tool)
        })
    }

    /// Whether a call of this tool only looks at other calls. It then does not wait its turn, since
    /// they may hold every turn.
    fn skips_queue(&self, _name: &str) -> bool {
        false
    }

    /// Signals each change of the list, for a toolbox whose list can change.
    fn changes(&self) -> Option<watch::Receiver<()>> {
        None
    }

    /// Finishes checking the configuration, while the server already runs.
    ///
    /// # Errors
    /// Why the toolbox must not serve. The server then stops.
    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(std::future::ready(Ok(())))
    }

    /// Work that goes on beside the calls, such as watching for [`changes`](Self::changes). It
    /// starts once a server runs and [`checked`](Self::checked) has passed, and is dropped when
    /// the server stops. It is told the transport: `stdio` or `http`.
    fn background(&self, _transport: &str) -> BoxFuture<'_, ()> {
        Box::pin(std::future::ready(()))
    }

    /// Releases whatever outlives calls. It runs once, before the server exits.
    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(std::future::ready(()))
    }
}
