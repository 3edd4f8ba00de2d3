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
    if let Some(host) =
        settings.hosts.iter().find(|it| authority(it).is_none() && it.parse::<Ipv6Addr>().is_err())
    {
        return Err(Error::new(format!("--allow-host `{host}` is not the name of one host")).hint(
            "write it as `mcp.example` or `mcp.example:8443`, and repeat the option for another",
        ));
    }
    match settings.origins.iter().find(|it| with_port(it).is_none()) {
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
    let origins = settings.origins.iter().filter_map(|origin| with_port(origin)).chain(local);
    config.with_allowed_hosts(hosts).with_allowed_origins(origins).enforce_origin_validation()
}

fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|_| !text.contains(['*', ',', '@']))
}

/// rmcp lets an origin without a port match every port. `None` if `origin` is not one.
fn with_port(origin: &str) -> Option<String> {
    if origin == "null" {
        return Some(origin.to_owned());
    }
    let origin = origin.trim_end_matches('/').to_ascii_lowercase();
    let (scheme, place) = origin.split_once("://").filter(|(scheme, _)| !scheme.is_empty())?;
    let authority = authority(place)?;
    match scheme {
        _ if authority.host() != place => authority.port_u16().map(|_| origin),
        "https" => Some(origin + ":443"),
        "http" => Some(origin + ":80"),
        _ => Some(origin),
    }
}

/// Lets a page from an allowed origin send its token and read the answer. A preflight has no token.
pub(super) fn cors(settings: &HttpSettings) -> CorsLayer {
    let allowed: Vec<_> = settings.origins.iter().filter_map(|origin| with_port(origin)).collect();
    let is_allowed = move |origin: &HeaderValue| {
        origin.to_str().ok().and_then(with_port).is_some_and(|it| allowed.contains(&it))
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
