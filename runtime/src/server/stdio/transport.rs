//! Passes messages between the client and rmcp, no faster than the client reads.
//!
//! While the outbox is full, requests wait in a backlog, unparsed. Reading goes on, so that
//! cancellations and answers get past them, and a client can write much before it reads. Only when
//! the backlog is full too does the client have to wait.

use std::collections::{HashMap, VecDeque};
use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, GetExtensions,
    JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio_util::sync::CancellationToken;

use super::lines::Lines;
use super::outbox::Outbox;
use crate::server::incoming::{Decoded, Incoming, Rejection};
use crate::server::memory::InUse;

const MAX_BACKLOG_BYTES: usize = 16 << 20;
/// Listings are large, and may all come due at once when a program has been learned. Calls are
/// bounded by their queue.
const MAX_OPEN_LISTINGS: usize = 8;

pub(super) struct StdioTransport {
    lines: Lines,
    outbox: Outbox,
    backlog: VecDeque<Incoming>,
    backlog_bytes: usize,
    /// The requests that rmcp has and has not answered.
    open: HashMap<RequestId, OpenRequest>,
    open_listings: usize,
    /// rmcp quits on a response that comes before the handshake.
    has_asked: bool,
    /// Fires at the end of input.
    pub input_closed: CancellationToken,
    /// Fires when no further request will start.
    pub requests_ended: CancellationToken,
}

struct OpenRequest {
    is_listing: bool,
    _memory: InUse,
}

impl StdioTransport {
    pub fn new(lines: Lines, outbox: Outbox) -> Self {
        Self {
            lines,
            outbox,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            open: HashMap::new(),
            open_listings: 0,
            has_asked: false,
            input_closed: CancellationToken::new(),
            requests_ended: CancellationToken::new(),
        }
    }

    /// The next line to act on. It is safe to cancel.
    async fn next_line(&mut self) -> Option<Incoming> {
        loop {
            let is_held = self.outbox.is_full() || self.open_listings >= MAX_OPEN_LISTINGS;
            if !is_held && let Some(request) = self.take_from_backlog(0) {
                return Some(request);
            }
            let is_closed = self.input_closed.is_cancelled();
            if is_closed && self.backlog.is_empty() {
                return None;
            }
            // rmcp cancels this to send an answer, so the end of a listing needs no branch.
            tokio::select! {
                biased;
                () = self.outbox.broken() => return None,
                () = self.outbox.has_room(), if self.outbox.is_full() => {}
                line = self.lines.next(), if !is_closed && self.backlog_bytes < MAX_BACKLOG_BYTES => {
                    match line {
                        Some(line) if !line.may_hold_a_request() => return Some(line),
                        Some(line) => {
                            self.backlog_bytes += line.size_bytes();
                            self.backlog.push_back(line);
                        }
                        None => self.input_closed.cancel(),
                    }
                }
            }
        }
    }

    fn take_from_backlog(&mut self, index: usize) -> Option<Incoming> {
        let request = self.backlog.remove(index)?;
        self.backlog_bytes -= request.size_bytes();
        if self.backlog.is_empty() {
            self.backlog.shrink_to_fit();
        }
        Some(request)
    }

    /// The line's message, if it is one for rmcp.
    fn admit(&mut self, line: &Incoming) -> Option<ClientJsonRpcMessage> {
        let memory = InUse { bytes: line.size_bytes() };
        let mut message = match line.decode() {
            Decoded::Message(message) | Decoded::Substitute(message) => message,
            Decoded::Refused(refusal) => {
                self.answer(line, &refusal);
                return None;
            }
        };
        if let (Some(as_sent), JsonRpcMessage::Request(call)) =
            (line.as_sent(&message), &mut message)
        {
            call.request.extensions_mut().insert(as_sent);
        }
        match &message {
            // rmcp would run both, and answer one.
            JsonRpcMessage::Request(request) if self.open.contains_key(&request.id) => {
                self.answer(line, &line.refuse_open_id());
                return None;
            }
            JsonRpcMessage::Request(request) => {
                let is_listing = matches!(request.request, ClientRequest::ListToolsRequest(_));
                if is_listing {
                    self.open_listings += 1;
                }
                self.open.insert(request.id.clone(), OpenRequest { is_listing, _memory: memory });
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.cancel(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) if !self.has_asked => {
                return None;
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Some(message)
    }

    fn answer(&self, line: &Incoming, refusal: &Rejection) {
        let mut answers = refusal.answers();
        // Stray text gets no answer, or a peer that complains of each line would never stop.
        let is_stray = refusal.error.code == ErrorCode::PARSE_ERROR;
        if answers.is_empty() && line.may_hold_a_request() && !is_stray {
            answers.push(refusal.answer_without_id());
        }
        answers.into_iter().for_each(|answer| self.outbox.push(answer));
    }

    fn cancel(&mut self, id: &RequestId) {
        if self.open.contains_key(id) {
            self.forget(id);
        } else if let Some(index) = self.backlog.iter().position(|it| it.id().as_ref() == Some(id))
        {
            self.take_from_backlog(index);
        }
    }

    fn forget(&mut self, id: &RequestId) {
        if self.open.remove(id).is_some_and(|request| request.is_listing) {
            self.open_listings -= 1;
        }
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(_) => self.has_asked = true,
            JsonRpcMessage::Response(response) => self.forget(&response.id),
            JsonRpcMessage::Error(error) => error.id.iter().for_each(|id| self.forget(id)),
            JsonRpcMessage::Notification(_) => {}
        }
        // A call can report without end, so it waits. All else is bounded by what we let start.
        let waits = matches!(message, JsonRpcMessage::Notification(_));
        let (outbox, json) = (self.outbox.clone(), serde_json::to_vec(&message));
        async move {
            if waits {
                outbox.has_room().await;
            }
            outbox.push(json?);
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            // Lets the requests so far fill the outbox, before a long backlog starts as a whole.
            tokio::task::coop::consume_budget().await;
            let Some(line) = self.next_line().await else {
                self.requests_ended.cancel();
                return None;
            };
            if let Some(message) = self.admit(&line) {
                return Some(message);
            }
        }
    }

    /// The caller waits for the outbox, for as long as the client reads.
    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
