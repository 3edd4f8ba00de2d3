//! Serves Streamable HTTP at `/mcp`, and health at `/health`.

mod body;
mod connections;
mod listener;
mod middleware;
mod token;

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::routing::{any, get};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::dispatcher::Dispatcher;
use super::handler::Handler;
use super::runtime::Signals;
use crate::Error;
use crate::config::HttpSettings;
use listener::ClosingListener;
use middleware::{Middleware, SESSION_HEADER};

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
    let config = transport_config(address, settings).with_cancellation_token(streams_end.clone());
    let service = StreamableHttpService::new(handlers, sessions.clone(), config);
    let middleware = Arc::new(Middleware::new(service, sessions, token, draining.clone()));
    let routes = Router::new()
        .route("/mcp", any(Middleware::pass).layer(cors(settings)))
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

fn transport_config(address: SocketAddr, settings: &HttpSettings) -> StreamableHttpServerConfig {
    let config = StreamableHttpServerConfig::default();
    let own = (!address.ip().is_unspecified()).then(|| address.ip().to_string());
    let hosts: Vec<_> =
        config.allowed_hosts.iter().chain(&own).chain(&settings.hosts).cloned().collect();

    let local =
        ["localhost", "127.0.0.1", "[::1]"].map(|host| format!("http://{host}:{}", address.port()));
    let origins = settings.origins.iter().map(|origin| with_port(origin)).chain(local);
    config.with_allowed_hosts(hosts).with_allowed_origins(origins).enforce_origin_validation()
}

/// rmcp lets an origin without a port match every port.
fn with_port(origin: &str) -> String {
    match origin.trim_end_matches('/').rsplit_once(':') {
        Some(("https", host)) => format!("https:{host}:443"),
        Some(("http", host)) => format!("http:{host}:80"),
        _ => origin.trim_end_matches('/').to_owned(),
    }
}

/// Lets a page from an allowed origin send its token and read the answer. A preflight has no token.
fn cors(settings: &HttpSettings) -> CorsLayer {
    let allowed: Vec<_> = settings.origins.iter().map(|origin| with_port(origin)).collect();
    let is_allowed = move |origin: &HeaderValue| {
        let origin = with_port(origin.to_str().unwrap_or_default());
        allowed.iter().any(|it| it.eq_ignore_ascii_case(&origin))
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| is_allowed(origin)))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers([
            HeaderName::from_static(SESSION_HEADER),
            header::RETRY_AFTER,
            header::WWW_AUTHENTICATE,
        ])
}
