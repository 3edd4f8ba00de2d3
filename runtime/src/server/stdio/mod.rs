//! Serves one client on standard input and output.

mod lines;
mod outbox;
mod streams;
mod transport;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use tokio::time::timeout;

use super::dispatcher::Dispatcher;
use super::handler::Handler;
use super::runtime::Signals;
use crate::Error;
use crate::toolbox::Roots;
use lines::Lines;
use outbox::Outbox;
use transport::StdioTransport;

/// How long calls may go on after the end of input. A script that pipes in a quick call gets its answer.
const LAST_CALLS: Duration = Duration::from_millis(500);
/// How long the last answers get to be written.
const FLUSH_TIME: Duration = Duration::from_millis(200);
/// How long a server that nobody spoke to goes on checking its configuration.
const LAST_CHECK: Duration = Duration::from_secs(5);
/// After the end of input, a client that reads nothing for this long is taken to have left.
const MAX_STALL: Duration = Duration::from_secs(5);

pub(super) async fn serve(dispatcher: &Arc<Dispatcher>) -> Result<(), Error> {
    let mut signals = Signals::listen();
    let (input, output) = streams::take()
        .map_err(|error| Error::new(format!("cannot use standard input and output: {error}")))?;
    let outbox = Outbox::new(output);
    let transport = StdioTransport::new(Lines::new(input), outbox.clone());
    let (input_closed, requests_ended) =
        (transport.input_closed.clone(), transport.requests_ended.clone());
    let handler = Handler::new(dispatcher.clone(), dispatcher.toolbox.changes(), &requests_ended)
        .following_roots();
    let mut session = pin!(async {
        let outcome = match handler.serve(transport).await {
            Ok(service) => {
                drop(service.waiting().await);
                Ok(())
            }
            // `wrap ... </dev/null` is how people try a configuration, so find its mistakes.
            Err(_) => {
                dispatcher.toolbox.set_roots(&Roots::Known(Vec::new()));
                timeout(LAST_CHECK, dispatcher.checked()).await.unwrap_or(Ok(()))
            }
        };
        tokio::select! {
            () = outbox.emptied() => {}
            () = outbox.stalled(MAX_STALL) => {}
        }
        outcome
    });
    // rmcp notices the end of input too, but gives calls five seconds and no time to clean up.
    let end_calls_with_input = async {
        requests_ended.cancelled().await;
        tokio::time::sleep(LAST_CALLS).await;
        dispatcher.exiting.cancel();
        std::future::pending().await
    };
    let abandoned = async {
        input_closed.cancelled().await;
        outbox.stalled(MAX_STALL).await;
    };
    let failure = tokio::select! {
        biased;
        failure = dispatcher.attend("stdio") => failure,
        () = signals.next() => return Ok(()),
        outcome = &mut session => return outcome,
        () = abandoned => return Ok(()),
        never = end_calls_with_input => never,
    };
    let _ = timeout(FLUSH_TIME, session).await;
    Err(failure)
}
