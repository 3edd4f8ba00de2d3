//! Reads a POST's body before rmcp does, so that a refusal carries the request's id.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use rmcp::model::JsonRpcMessage;

use super::open_ids::{OpenId, OpenIds};
use crate::server::incoming::{Collector, Decoded, Rejection};
use crate::server::memory::InUse;
use crate::toolbox::AsSent;

const MAX_BODY_BYTES: usize = 4 << 20;
/// How far a body that is too large is read for its id, which some clients write last.
const MAX_SCANNED_BYTES: usize = 64 << 20;

pub(super) struct Checked {
    /// What rmcp is given. It is empty if there is a refusal.
    pub body: Body,
    pub refusal: Option<Response>,
    pub memory: InUse,
    pub as_sent: Option<AsSent>,
    pub open_id: Option<OpenId>,
}

pub(super) async fn check(
    mut body: Body,
    session: Option<&HeaderValue>,
    ids: &OpenIds,
) -> Result<Checked, axum::Error> {
    let mut collector = Collector::new(MAX_BODY_BYTES);
    while collector.seen_bytes() < MAX_SCANNED_BYTES
        && let Some(frame) = body.frame().await
    {
        collector.push(&frame?.into_data().unwrap_or_default());
    }
    let incoming = collector.finish();
    let memory = InUse { bytes: incoming.size_bytes() };
    let (mut decoded, mut open_id) = (incoming.decode(), None);
    if let Decoded::Message(message) | Decoded::Substitute(message) = &decoded
        && let (JsonRpcMessage::Request(request), Some(session)) = (message, session)
    {
        open_id = ids.open(session, request.id.clone());
        if open_id.is_none() {
            decoded = Decoded::Refused(incoming.refuse_open_id());
        }
    }
    let as_sent =
        if let Decoded::Message(message) = &decoded { incoming.as_sent(message) } else { None };
    let (bytes, refusal) = match decoded {
        Decoded::Message(_) => (incoming.bytes, None),
        Decoded::Substitute(message) => {
            (serde_json::to_vec(&message).map_err(axum::Error::new)?, None)
        }
        Decoded::Refused(refusal) => {
            let status = match incoming.exceeded_bytes {
                Some(_) => StatusCode::PAYLOAD_TOO_LARGE,
                None => StatusCode::BAD_REQUEST,
            };
            (Vec::new(), Some(response(status, &refusal)))
        }
    };
    Ok(Checked { body: bytes.into(), refusal, memory, as_sent, open_id })
}

fn response(status: StatusCode, refusal: &Rejection) -> Response {
    let json = match &refusal.answers()[..] {
        [] => refusal.answer_without_id(),
        [only] => only.clone(),
        several => format!("[{}]", several.join(",")),
    };
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}
