//! Which hosts a request may name, and which pages may send one.

use std::net::{Ipv6Addr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, header};
use rmcp::transport::StreamableHttpServerConfig;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::middleware::SESSION_HEADER;
use crate::Error;
use crate::config::HttpSettings;

/// Refuses what would match no request, or more than it says.
pub(super) fn check(settings: &HttpSettings) -> Result<(), Error> {
    let is_host = |text: &str| text.parse::<Authority>().is_ok() && !text.contains(['*', ',', '@']);
    if let Some(host) =
        settings.hosts.iter().find(|it| !is_host(it) && it.parse::<Ipv6Addr>().is_err())
    {
        return Err(Error::new(format!("--allow-host `{host}` is not the name of one host")).hint(
            "write it as `mcp.example` or `mcp.example:8443`, and repeat the option for another",
        ));
    }
    let is_origin = |text: &str| {
        text == "null"
            || text.trim_end_matches('/').split_once("://").is_some_and(|(_, host)| is_host(host))
    };
    match settings.origins.iter().find(|it| !is_origin(it)) {
        Some(origin) => Err(Error::new(format!("--allow-origin `{origin}` is not one origin"))
            .hint("write it as `https://app.example` or `http://localhost:5173`, with no path")),
        None => Ok(()),
    }
}

pub(super) fn transport_config(
    address: SocketAddr,
    settings: &HttpSettings,
) -> StreamableHttpServerConfig {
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
pub(super) fn cors(settings: &HttpSettings) -> CorsLayer {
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
