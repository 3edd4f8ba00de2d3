//! Serves a [`Toolbox`] over stdio or HTTP, in both eras of the protocol.

mod approvals;
mod audit;
mod caller;
mod dispatcher;
mod handler;
#[cfg(feature = "http")]
mod http;
mod incoming;
mod lease;
mod memory;
#[cfg(target_os = "linux")]
mod orphans;
mod roots;
mod runtime;
mod stdio;

use std::sync::Arc;

use crate::Error;
use crate::config::ServerSettings;
use crate::toolbox::Toolbox;
pub(crate) use dispatcher::Dispatcher;
#[cfg(feature = "wrap")]
pub(crate) use memory::share_one_heap;
pub(crate) use runtime::{STACK_BYTES, block_on};

/// Serves `toolbox` until the client leaves or a signal arrives, on a runtime of its own.
///
/// On stdio, the process's own standard output is pointed at standard error from here on, so that
/// a stray `println!` cannot corrupt the protocol.
///
/// # Errors
/// If an option is invalid, or [`Toolbox::checked`] fails.
pub(crate) fn serve(toolbox: Arc<dyn Toolbox>, settings: &ServerSettings) -> Result<(), Error> {
    let dispatcher = Dispatcher::new(toolbox, settings)?;
    runtime::on_own_thread(move || async move {
        tokio::spawn(memory::trim_after_bursts());
        let outcome = match &settings.http {
            None => stdio::serve(&dispatcher).await,
            #[cfg(feature = "http")]
            Some(http) => http::serve(&dispatcher, http).await,
            #[cfg(not(feature = "http"))]
            Some(_) => Err(Error::new("this program was built without --http")
                .hint("its author can turn on the `http` feature of cli2mcp")),
        };
        dispatcher.close().await;
        outcome
    })
}
