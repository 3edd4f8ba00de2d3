//! Serves Streamable HTTP at `/mcp`, and health at `/health`.

mod access;
mod body;
mod connections;
mod listener;
mod middleware;
mod open_ids;
mod token;

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::{any, get};
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::dispatcher::Dispatcher;
use super::handler::Handler;
use super::runtime::Signals;
use crate::Error;
use crate::config::HttpSettings;
use listener::ClosingListener;
use middleware::Middleware;

/// How long accepted calls get to finish after a signal. Kubernetes waits 30 seconds in all.
const DRAIN: Duration = Duration::from_secs(25);
/// How long open connections may still send requests once the port has closed.
const LAST_REQUESTS: Duration = Duration::from_millis(500);
/// How long the last answers get to be written.
const FLUSH_TIME: Duration = Duration::from_secs(1);

pub(super) async fn serve(
    dispatcher: &Arc<Dispatcher>,
    settings: &HttpSettings,
) -> Result<(), Error> {
    let mut signals = Signals::listen();
    let address = socket_address(&settings.address)?;
    access::check(settings)?;
    let token = token::choose(settings.token_file.as_deref())?;
    let cannot_listen = |error| {
        Error::new(format!("cannot listen on {address}: {error}")).hint("choose another port")
    };
    let [closing, draining, streams_end] = std::array::from_fn(|_| CancellationToken::new());
    let listener = ClosingListener::open(address, closing.clone()).await.map_err(cannot_listen)?;
    let address = listener.address();
    eprintln!("serving http://{address}/mcp");

    let sessions = Arc::new(LocalSessionManager::default());
    let handlers = {
        let (dispatcher, changes, draining) =
            (dispatcher.clone(), dispatcher.toolbox.changes(), draining.clone());
        move || Ok(Handler::new(dispatcher.clone(), changes.clone(), &draining))
    };
    let config =
        access::transport_config(address, settings).with_cancellation_token(streams_end.clone());
    let service = StreamableHttpService::new(handlers, sessions.clone(), config);
    let middleware = Arc::new(Middleware::new(service, sessions, token, draining.clone()));
    let routes = Router::new()
        .route("/mcp", any(Middleware::pass).layer(access::cors(settings)))
        .route("/health", get(Middleware::health))
        .with_state(middleware.clone());
    let server = tokio::spawn(connections::serve(listener, routes, streams_end.clone()));

    let outcome = tokio::select! {
        failure = dispatcher.attend("http") => Err(failure),
        () = signals.next() => Ok(()),
    };
    closing.cancel();
    if outcome.is_ok() {
        let drained = async {
            tokio::time::sleep(LAST_REQUESTS).await;
            draining.cancel();
            dispatcher.calls.close();
            middleware.answered().await;
            dispatcher.calls.wait().await;
        };
        tokio::select! {
            _ = timeout(DRAIN, drained) => {}
            () = signals.next() => {}
        }
    }
    draining.cancel();
    dispatcher.close().await;
    let _ = timeout(FLUSH_TIME, middleware.answered()).await;
    streams_end.cancel();
    let _ = timeout(FLUSH_TIME, server).await;
    outcome
}

/// A port alone, or after a colon, means loopback.
fn socket_address(written: &str) -> Result<SocketAddr, Error> {
    if let Ok(port) = written.strip_prefix(':').unwrap_or(written).parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    written.to_socket_addrs().ok().and_then(|mut addresses| addresses.next()).ok_or_else(|| {
        Error::new(format!("--http `{written}` is not an address"))
            .hint("write a port, as `8080`, or an address and a port, as `0.0.0.0:8080`")
    })
}
