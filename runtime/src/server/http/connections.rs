//! Serves each connection, and bounds those that have not shown the token in number and in time.
//!
//! When there are too many, the oldest is closed and never the newest, so a client that has the
//! token always gets to show it.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Request, header};
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::listener::ClosingListener;
use crate::server::memory::InUse;

const MAX_ANONYMOUS_CONNECTIONS: usize = 1024;
const MAX_ANONYMOUS_TIME: Duration = Duration::from_secs(10);
/// A request's headers must fit in this.
const MAX_BUFFER_BYTES: usize = 32 << 10;

/// How to close each connection that has not shown the token, by order of arrival.
type Anonymous = Arc<Mutex<BTreeMap<u64, CancellationToken>>>;

/// Tells a request's handler which connection it came on.
#[derive(Clone)]
pub(super) struct Connection {
    serial: u64,
    anonymous: Anonymous,
}

impl Connection {
    /// Lifts the bounds, as when it has shown the token.
    pub fn exempt(&self) {
        self.all_anonymous().remove(&self.serial);
    }

    fn is_anonymous(&self) -> bool {
        self.all_anonymous().contains_key(&self.serial)
    }

    fn all_anonymous(&self) -> MutexGuard<'_, BTreeMap<u64, CancellationToken>> {
        self.anonymous.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts it as anonymous, and returns what fires when it must make room for a newer one.
    fn register(&self, capacity: usize) -> CancellationToken {
        let (mut anonymous, evicted) = (self.all_anonymous(), CancellationToken::new());
        if anonymous.len() >= capacity
            && let Some((_, oldest)) = anonymous.pop_first()
        {
            oldest.cancel();
        }
        anonymous.insert(self.serial, evicted.clone());
        evicted
    }
}

/// Accepts connections until `ending` fires, and then waits for their last answers.
pub(super) async fn serve(
    mut listener: ClosingListener,
    routes: Router,
    ending: CancellationToken,
) {
    let (anonymous, capacity, tasks) = (Anonymous::default(), capacity(), TaskTracker::new());
    for serial in 0.. {
        let Some((stream, _)) = ending.run_until_cancelled(listener.accept()).await else { break };
        let connection = Connection { serial, anonymous: anonymous.clone() };
        let evicted = connection.register(capacity);
        let served = converse(stream, connection.clone(), routes.clone(), ending.clone());
        tasks.spawn(async move {
            let _memory = InUse { bytes: MAX_BUFFER_BYTES };
            let overdue = async {
                tokio::time::sleep(MAX_ANONYMOUS_TIME).await;
                if !connection.is_anonymous() {
                    std::future::pending().await
                }
            };
            tokio::select! {
                biased;
                () = evicted.cancelled() => {}
                () = served => {}
                () = overdue => {}
            }
            connection.exempt();
        });
        // Lets the newcomer be read, and the evicted close, before a flood brings the next.
        tokio::task::yield_now().await;
    }
    tasks.close();
    tasks.wait().await;
}

async fn converse(
    stream: TcpStream,
    connection: Connection,
    routes: Router,
    ending: CancellationToken,
) {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(connection.clone());
        let (connection, response) = (connection.clone(), routes.call(request));
        async move {
            let mut response = response.await?;
            // A proxy must not send a call on a connection that we may close at any moment.
            if connection.is_anonymous() {
                response
                    .headers_mut()
                    .insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = http1::Builder::new();
    builder.max_buf_size(MAX_BUFFER_BYTES);
    let mut exchange = pin!(builder.serve_connection(TokioIo::new(stream), service));
    if ending.run_until_cancelled(exchange.as_mut()).await.is_none() {
        exchange.as_mut().graceful_shutdown();
        // A connection that fails concerns only its client.
        let _ = exchange.await;
    }
}

/// Leaves three quarters of our descriptors to calls, and to clients that have the token.
fn capacity() -> usize {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to our own struct.
        if unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) } == 0 {
            return (limit.rlim_cur / 4).min(MAX_ANONYMOUS_CONNECTIONS as _) as usize;
        }
    }
    MAX_ANONYMOUS_CONNECTIONS
}
