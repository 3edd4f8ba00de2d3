//! An MCP client as one call sees it. rmcp sends whatever it is given, so this gates each message
//! by what the client asked for and by its era.
#![expect(
    deprecated,
    reason = "log messages are deprecated in the 2026 era, and still part of the older one"
)]

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rmcp::model::{
    BooleanSchema, CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult,
    InputResponses, LoggingLevel, LoggingMessageNotificationParam, PrimitiveSchemaDefinition,
    ProgressNotificationParam, ProgressToken, ProtocolVersion, ServerRequest,
};
use rmcp::service::{Peer, PeerRequestOptions, RequestContext, RequestHandle};
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::dispatcher::Dispatcher;
use crate::toolbox::{Approval, BoxFuture, Caller, Level};

/// Messages past this many, unread by the client, are dropped.
const BACKLOG: usize = 4096;
/// The one field of a question.
const APPROVE: &str = "approve";

pub(super) enum Message {
    Progress(ProgressNotificationParam),
    Log(LoggingMessageNotificationParam),
}

impl Message {
    pub async fn send(self, peer: &Peer<RoleServer>) {
        // A client that has left is noticed by the transport.
        let _ = match self {
            Self::Progress(progress) => peer.notify_progress(progress).await,
            Self::Log(log) => peer.notify_logging_message(log).await,
        };
    }
}

pub(super) struct Client {
    dispatcher: Arc<Dispatcher>,
    session: u64,
    peer: Peer<RoleServer>,
    cancellation: CancellationToken,
    outbox: mpsc::Sender<Message>,
    is_open: AtomicBool,
    progress_token: Option<ProgressToken>,
    next_step: AtomicU64,
    can_ask: bool,
    mode: ProtocolMode,
    /// What goes back in place of the result: a question, or that its answer was no good.
    pub deferred: OnceLock<Result<InputRequiredResult, ErrorData>>,
}

enum ProtocolMode {
    /// The log level belongs to the session, and we ask with a request of our own.
    Sessions { level: watch::Receiver<Option<LoggingLevel>> },
    /// Each request carries its level, and the answer to an earlier question.
    Requests {
        level: Option<LoggingLevel>,
        call: u64,
        ticket: Option<String>,
        answers: InputResponses,
    },
}

impl Client {
    pub fn new(
        dispatcher: Arc<Dispatcher>,
        session: u64,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
        session_level: watch::Receiver<Option<LoggingLevel>>,
        cancellation: CancellationToken,
    ) -> (Arc<Self>, mpsc::Receiver<Message>) {
        let mode = if context
            .protocol_version()
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
        {
            ProtocolMode::Requests {
                level: context.meta.log_level(),
                call: dispatcher.approvals.fingerprint((&request.name, &request.arguments)),
                ticket: request.request_state.clone(),
                answers: request.input_responses.clone().unwrap_or_default(),
            }
        } else {
            ProtocolMode::Sessions { level: session_level }
        };
        let elicitation =
            context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        let (outbox, messages) = mpsc::channel(BACKLOG);
        let client = Self {
            dispatcher,
            session,
            peer: context.peer.clone(),
            cancellation,
            outbox,
            is_open: AtomicBool::new(true),
            progress_token: context.meta.get_progress_token(),
            next_step: AtomicU64::new(0),
            // A capability that names no mode means forms.
            can_ask: elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()),
            mode,
            deferred: OnceLock::new(),
        };
        (Arc::new(client), messages)
    }

    /// Marks the call as answered. Returns whether log messages may still follow.
    pub fn finish(&self) -> bool {
        self.is_open.store(false, Ordering::Relaxed);
        matches!(self.mode, ProtocolMode::Sessions { .. })
    }
}

impl Caller for Client {
    fn session(&self) -> u64 {
        self.session
    }
    fn wants_progress(&self) -> bool {
        self.progress_token.is_some() && self.is_open.load(Ordering::Relaxed)
    }

    fn progress(&self, step: Option<u64>, message: String) {
        if let Some(token) = self.progress_token.clone().filter(|_| self.wants_progress()) {
            let step = step.unwrap_or(1).max(self.next_step.load(Ordering::Relaxed));
            self.next_step.store(step.saturating_add(1), Ordering::Relaxed);
            let progress = ProgressNotificationParam::new(token, step as f64).with_message(message);
            let _ = self.outbox.try_send(Message::Progress(progress));
        }
    }

    fn log(&self, logger: Option<&str>, level: Level, message: String) {
        let least = match &self.mode {
            ProtocolMode::Sessions { level } => *level.borrow(),
            ProtocolMode::Requests { level, .. } => *level,
        };
        let level = match level {
            Level::Debug => LoggingLevel::Debug,
            Level::Info => LoggingLevel::Info,
            Level::Warning => LoggingLevel::Warning,
            Level::Error => LoggingLevel::Error,
        };
        if least.is_some_and(|least| level as u8 >= least as u8) {
            let mut log = LoggingMessageNotificationParam::new(level, message.into());
            log.logger = logger.map(str::to_owned);
            let _ = self.outbox.try_send(Message::Log(log));
        }
    }

    fn ask<'a>(&'a self, key: &'a str, question: &'a str) -> BoxFuture<'a, Approval> {
        let form = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: question.to_owned(),
            requested_schema: approval_form(),
        };
        let verdict = |result: &ElicitResult| {
            let answer = result.content.as_ref().and_then(|content| content.get(APPROVE));
            match (&result.action, answer) {
                (ElicitationAction::Accept, Some(Value::Bool(true))) => Approval::Given,
                // The client answered by itself.
                (ElicitationAction::Accept, None) => Approval::CannotAsk,
                _ => Approval::Declined,
            }
        };
        Box::pin(async move {
            match &self.mode {
                _ if !self.can_ask => Approval::CannotAsk,
                ProtocolMode::Sessions { .. } => {
                    match self.cancellation.run_until_cancelled(elicit(&self.peer, form)).await {
                        Some(Some(result)) => verdict(&result),
                        Some(None) => Approval::CannotAsk,
                        None => Approval::Declined,
                    }
                }
                ProtocolMode::Requests { call, ticket, answers, .. } => {
                    let approvals = &self.dispatcher.approvals;
                    let subject = approvals.fingerprint((call, question));
                    let answer = answers
                        .get(key)
                        .and_then(|answer| serde_json::from_value(answer.clone()).ok());
                    let instead = match (
                        ticket.as_ref().map(|ticket| approvals.redeem(ticket, subject)),
                        answer,
                    ) {
                        (Some(true), Some(result)) => return verdict(&result),
                        (Some(false), _) => Err(ErrorData::invalid_params(
                            "requestState is used up, expired or for another call. Nothing ran; call again without it.",
                            None,
                        )),
                        _ => {
                            let requests = [(
                                key.to_owned(),
                                InputRequest::Elicitation(ElicitRequest::new(form)),
                            )];
                            Ok(InputRequiredResult::new(
                                Some(requests.into()),
                                Some(approvals.issue(subject)),
                            ))
                        }
                    };
                    let _ = self.deferred.set(instead);
                    Approval::Deferred
                }
            }
        })
    }
}

/// The client's answer. A question that nobody waits for any more is withdrawn.
async fn elicit(peer: &Peer<RoleServer>, form: ElicitRequestParams) -> Option<ElicitResult> {
    let request = ServerRequest::ElicitRequest(ElicitRequest::new(form));
    let sent =
        peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.ok()?;
    let mut question = OpenQuestion(Some(sent));
    let answer = (&mut question.0.as_mut()?.rx).await;
    question.0 = None;
    match answer {
        Ok(Ok(ClientResult::ElicitResult(result))) => Some(result),
        _ => None,
    }
}

struct OpenQuestion(Option<RequestHandle<RoleServer>>);

impl Drop for OpenQuestion {
    fn drop(&mut self) {
        if let Some((request, runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            runtime.spawn(request.cancel(Some("its call has ended".into())));
        }
    }
}
/// Some clients accept a form that has no fields without showing it to anyone.
fn approval_form() -> ElicitationSchema {
    let field = BooleanSchema::new().title("Yes, go ahead");
    let mut form = ElicitationSchema::new(
        [(APPROVE.to_owned(), PrimitiveSchemaDefinition::Boolean(field))].into(),
    );
    form.required = Some(vec![APPROVE.to_owned()]);
    form
}
