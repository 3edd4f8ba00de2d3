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
mod runtime;
mod stdio;

use std::sync::Arc;

use crate::Error;
use crate::config::Options;
use crate::toolbox::Toolbox;
pub(crate) use dispatcher::Dispatcher;
pub use runtime::block_on;

/// Serves `toolbox` until the client leaves or a signal arrives, on a runtime of its own.
///
/// On stdio, the process's own standard output is pointed at standard error from here on, so that
/// a stray `println!` cannot corrupt the protocol.
///
/// # Errors
/// If an option is invalid, or [`Toolbox::checked`] fails.
pub fn serve(toolbox: Arc<dyn Toolbox>, options: &Options) -> Result<(), Error> {
    let dispatcher = Dispatcher::new(toolbox, options)?;
    runtime::on_own_thread(move || async move {
        tokio::spawn(memory::trim_after_bursts());
        let outcome = match &options.http {
            None => stdio::serve(&dispatcher).await,
            #[cfg(feature = "http")]
            Some(address) => http::serve(&dispatcher, address, options).await,
            #[cfg(not(feature = "http"))]
            Some(_) => Err(Error::new("this program was built without --http")
                .hint("its author can turn on the `http` feature of cli2mcp")),
        };
        dispatcher.close().await;
        outcome
    })
}

/// An unguessable word.
fn random_word() -> String {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).expect("the system has no source of randomness");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
