//! What a request passes before rmcp sees it: the token, the drain and the bounds.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::body::{self, Checked};
use super::connections::Connection;
use super::open_ids::OpenIds;
use super::token::Token;
use crate::server::handler::Handler;

const MAX_SESSIONS: usize = 1024;
const MAX_OPEN_REQUESTS: usize = 2048;
pub(super) const SESSION_HEADER: &str = "mcp-session-id";
/// Only requests of the 2026 era, which opens no session, carry this.
const METHOD_HEADER: &str = "mcp-method";

pub(super) struct Middleware {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    token: Token,
    draining: CancellationToken,
    /// The POST requests whose answers are not yet written.
    open: TaskTracker,
    ids: OpenIds,
}

impl Middleware {
    pub fn new(
        service: StreamableHttpService<Handler, LocalSessionManager>,
        sessions: Arc<LocalSessionManager>,
        token: Token,
        draining: CancellationToken,
    ) -> Self {
        Self {
            service,
            sessions,
            token,
            draining,
            open: TaskTracker::new(),
            ids: OpenIds::default(),
        }
    }

    /// Resolves when every accepted request has its answer.
    pub async fn answered(&self) {
        self.open.close();
        self.open.wait().await;
    }

    pub async fn health(State(middleware): State<Arc<Self>>) -> Response {
        if middleware.draining.is_cancelled() {
            unavailable("draining\n")
        } else {
            "ok\n".into_response()
        }
    }

    pub async fn pass(State(middleware): State<Arc<Self>>, request: Request) -> Response {
        let headers = request.headers();
        let offered = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        if !offered.is_some_and(|offered| middleware.token.is_in(offered)) {
            let advice = "Send the server's token as `Authorization: Bearer TOKEN`.\n";
            return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice)
                .into_response();
        }
        if let Some(connection) = request.extensions().get::<Connection>() {
            connection.exempt();
        }
        if middleware.draining.is_cancelled() {
            return unavailable(
                "The server is shutting down. Nothing ran; send the request again.\n",
            );
        }
        let opens_session =
            !headers.contains_key(SESSION_HEADER) && !headers.contains_key(METHOD_HEADER);
        // Taken before the first await, so that a drain cannot begin unaware of this request.
        let open = (request.method() == Method::POST).then(|| middleware.open.token());
        if middleware.open.len() > MAX_OPEN_REQUESTS
            || (opens_session && middleware.sessions.sessions.read().await.len() >= MAX_SESSIONS)
        {
            return unavailable(
                "The server has too many sessions or open requests. Nothing ran; try again shortly.\n",
            );
        }
        match open {
            Some(open) => middleware.post(request, open).await,
            None => middleware.service.handle(request).await.map(Body::new),
        }
    }

    async fn post(&self, request: Request, open: TaskTrackerToken) -> Response {
        let (mut head, body) = request.into_parts();
        let checked = body::check(body, head.headers.get(SESSION_HEADER), &self.ids).await;
        let Ok(Checked { body, refusal, memory, as_sent, open_id }) = checked else {
            return (StatusCode::BAD_REQUEST, "The request's body broke off.\n").into_response();
        };
        head.extensions.insert(as_sent.unwrap_or_default());
        // The request holds it too, since a call outlives a connection that drops.
        let open_id = Arc::new(open_id);
        head.extensions.insert(Arc::clone(&open_id));
        let response = self.service.handle(Request::from_parts(head, body)).await;
        // rmcp's checks of the headers, such as `Origin`, come before any word about the body.
        if let Some(refusal) = refusal.filter(|_| response.status() == StatusCode::BAD_REQUEST) {
            return refusal;
        }
        response.map(|body| {
            Body::new(body.map_frame(move |frame| {
                let _held_until_the_body_ends = (&open, &memory, &open_id);
                frame
            }))
        })
    }
}

fn unavailable(reason: &'static str) -> Response {
    (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], reason).into_response()
}
