//! The HTTP API. Every request is made here, once, and only to the configured host.

use std::time::Duration;

use cli2mcp::{Error, Redactor};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use url::Url;

use crate::body::Body;
use crate::config::Config;
use crate::headers::Headers;

/// The limit for requests that do no real work.
const QUICK: Duration = Duration::from_secs(10);
/// The most that is read of one answer, so that an endless one cannot fill the memory.
pub const MAX_ANSWER_BYTES: usize = 256 << 20;

/// Why a request brought no usable answer.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The request was never sent.
    Unreachable,
    /// It may have arrived, and no answer came in time.
    Stalled,
    /// It may have arrived, and the connection broke or a page came in the answer's place.
    Cut,
    /// It arrived, and the answer is more than the bridge reads.
    TooLarge,
    /// It arrived, and the answer is not UTF-8.
    NotText,
    /// A page that turns it away, or a redirect: whatever answered is not the API.
    NotTheApi,
    /// The API's own refusal.
    Refused(StatusCode),
}

/// A refusal or a catalogue is still worth reading with a few characters replaced. A result is not.
#[derive(Clone, Copy, PartialEq)]
enum Decoding {
    Exact,
    Lossy,
}

pub struct Backend {
    client: Client,
    headers: HeaderMap,
    base: Url,
    redactor: Redactor,
    pub profile: String,
    quick: Duration,
}

impl Backend {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let (profile, base) = (config.profile()?.to_owned(), config.url()?);
        let Headers { map: headers, secrets } = Headers::new(config)?;

        // This fails only if a provider is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .connect_timeout(QUICK)
            // A redirect or a proxy would take the key elsewhere, and a retry would run a tool twice.
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .retry(reqwest::retry::never())
            // A kept connection may belong to a backend that has since restarted.
            .pool_max_idle_per_host(0);
        if base.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            Error::new(format!("cannot set up HTTPS: {}", root_cause(error)))
                .hint("install the system's CA certificates, or set SSL_CERT_FILE")
        })?;
        let quick = config.timeout.map_or(QUICK, |timeout| timeout.min(QUICK));
        Ok(Self { client, headers, base, redactor: Redactor::new(secrets), profile, quick })
    }

    pub fn address(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// Masks the key and header values for a log or an error, in case the backend echoed them.
    pub fn redact(&self, text: &str) -> String {
        self.redactor.text(text)
    }

    /// One page of the catalogue.
    pub async fn tools(&self, cursor: Option<&str>) -> Result<Body, Failure> {
        let query = [("profile", Some(self.profile.as_str())), ("cursor", cursor)];
        let request = self.request(Method::GET, &["tools"]).query(&query);
        self.fetch(request, self.quick, Decoding::Lossy).await
    }

    pub async fn execute(
        &self,
        tool: &str,
        params: &(impl Serialize + Sync),
        limit: Duration,
    ) -> Result<Body, Failure> {
        #[derive(Serialize)]
        struct Execute<'a, P> {
            tool: &'a str,
            params: &'a P,
            profile: &'a str,
        }
        let json = serde_json::to_vec(&Execute { tool, params, profile: &self.profile })
            .expect("parameters are JSON");
        let request = self.request(Method::POST, &["execute"]);
        self.fetch(
            request.header(CONTENT_TYPE, "application/json").body(json),
            limit,
            Decoding::Exact,
        )
        .await
    }

    /// Opens a job's stream of events, from number `from`. The caller limits the wait.
    pub async fn events(&self, kind: &str, id: &str, from: u64) -> Result<Response, Failure> {
        let request = self.request(Method::GET, &[kind, id, "events"]).query(&[("from", from)]);
        self.send(request).await
    }

    pub async fn result(&self, kind: &str, id: &str) -> Result<Body, Failure> {
        self.fetch(self.request(Method::GET, &[kind, id, "result"]), self.quick, Decoding::Exact)
            .await
    }

    pub async fn cancel(&self, kind: &str, id: &str) -> Result<Body, Failure> {
        self.fetch(self.request(Method::DELETE, &[kind, id]), self.quick, Decoding::Lossy).await
    }

    fn request(&self, method: Method, route: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an http address has a path")
            .pop_if_empty()
            .extend(["api", "mcp"].iter().chain(route));
        self.client.request(method, url).headers(self.headers.clone())
    }

    /// Sends a request, and reads its whole answer.
    async fn fetch(
        &self,
        request: RequestBuilder,
        limit: Duration,
        decoding: Decoding,
    ) -> Result<Body, Failure> {
        let exchange = async { self.read(self.send(request).await?, decoding).await };
        tokio::time::timeout(limit, exchange).await.unwrap_or_else(|_| {
            let seconds = limit.as_secs_f64();
            Err(self
                .failure(Kind::Stalled, &format!("timed out: it gave no answer in {seconds} s")))
        })
    }

    /// Sends a request, and returns the response if its status is a success.
    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.send().await.map_err(|error| self.broken(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status.is_redirection() {
            let problem = format!(
                "answered HTTP {status}, and redirects are not followed. \
                 Set SOUND_SUITE_URL to the final address"
            );
            return Err(self.failure(Kind::NotTheApi, &problem));
        }
        let body = self.read(response, Decoding::Lossy).await?;
        let mut message =
            body.coded_error().unwrap_or_else(|| format!("HTTP {}: {}", status.as_u16(), body.0));
        if status == StatusCode::UNAUTHORIZED {
            message +=
                "\nHTTP 401: set MCP_API_KEY, or --header, to a key that the backend accepts.";
        }
        Err(Failure { kind: Kind::Refused(status), message: self.redact(&message) })
    }

    async fn read(&self, mut response: Response, decoding: Decoding) -> Result<Body, Failure> {
        let status = response.status();
        let labelled_html = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            if bytes.len() + chunk.len() > MAX_ANSWER_BYTES {
                let problem =
                    format!("answered with more than {} MiB. Ask for less", MAX_ANSWER_BYTES >> 20);
                return Err(self.failure(Kind::TooLarge, &problem));
            }
            bytes.extend_from_slice(&chunk);
        }
        let body = Body::new(&bytes);
        if body.starts_as_html() || (labelled_html && !body.is_json()) {
            return Err(self.page(status));
        }
        if decoding == Decoding::Exact
            && let Err(error) = str::from_utf8(&bytes)
        {
            let problem = format!(
                "answered with data that is not UTF-8 text, from byte {}. \
                 The backend must send UTF-8, and encode a file, for example as base64",
                error.valid_up_to()
            );
            return Err(self.failure(Kind::NotText, &problem));
        }
        Ok(body)
    }

    /// Why an HTML page came instead of an answer.
    fn page(&self, status: StatusCode) -> Failure {
        let advice = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                "Set MCP_API_KEY, or --header, to a key that the backend and any proxy accept"
            }
            _ if is_from_gateway(status) => {
                "A proxy got no answer from the backend. Check that it runs, and the proxy's time limit"
            }
            _ => "It may be starting up, or SOUND_SUITE_URL may name another server",
        };
        let is_turned_away = status.is_client_error() || status == StatusCode::SERVICE_UNAVAILABLE;
        let problem = format!(
            "answered HTTP {} with an HTML page instead of JSON. {advice}",
            status.as_u16()
        );
        self.failure(if is_turned_away { Kind::NotTheApi } else { Kind::Cut }, &problem)
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        let never_sent = error.is_connect();
        let cause = root_cause(error);
        if never_sent {
            let problem = format!("is not reachable: {cause}. Start it, or check SOUND_SUITE_URL");
            return self.failure(Kind::Unreachable, &problem);
        }
        self.failure(Kind::Cut, &format!("closed the connection before it had answered: {cause}"))
    }

    fn failure(&self, kind: Kind, problem: &str) -> Failure {
        Failure { kind, message: format!("Sound Suite at {} {problem}.", self.address()) }
    }
}

/// Whether a proxy says that the backend's answer never reached it. Cloudflare has its own numbers.
pub fn is_from_gateway(status: StatusCode) -> bool {
    matches!(status.as_u16(), 502 | 504 | 520 | 524)
}

fn root_cause(error: reqwest::Error) -> String {
    let error = anyhow::Error::new(error);
    match error.root_cause().downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
        Some(std::io::ErrorKind::ConnectionRefused) => "connection refused (ECONNREFUSED)".into(),
        _ => error.root_cause().to_string(),
    }
}
