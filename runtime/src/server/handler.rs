//! Where rmcp's types meet ours. There is one handler for each connection or session.
#![expect(
    deprecated,
    reason = "log messages are deprecated in the 2026 era, and still part of the older one"
)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
    Extensions, Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    LoggingLevel, MetaObject, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    SetLevelRequestParams, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, Peer, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::caller::{Client, Message};
use super::dispatcher::Dispatcher;
use super::roots::RootsAsker;
use crate::refusal::Refusal;
use crate::text::did_you_mean;
use crate::toolbox::{AsSent, Content, Context, Reply, Tool};

pub(super) struct Handler {
    dispatcher: Arc<Dispatcher>,
    session: u64,
    changes: Option<watch::Receiver<()>>,
    log_level: watch::Sender<Option<LoggingLevel>>,
    /// Present where the client shares our files.
    roots: Option<RootsAsker>,
    /// Fires when the session ends, or the server stops taking requests.
    ended: CancellationToken,
    _end_on_drop: DropGuard,
}

impl Handler {
    pub fn new(
        dispatcher: Arc<Dispatcher>,
        changes: Option<watch::Receiver<()>>,
        closing: &CancellationToken,
    ) -> Self {
        static SESSIONS: AtomicU64 = AtomicU64::new(1);
        let ended = closing.child_token();
        Self {
            dispatcher,
            session: SESSIONS.fetch_add(1, Ordering::Relaxed),
            changes,
            log_level: watch::Sender::new(None),
            roots: None,
            _end_on_drop: ended.clone().drop_guard(),
            ended,
        }
    }

    /// For the one client on this machine, in whose project calls are to run.
    pub fn following_roots(self) -> Self {
        Self { roots: Some(RootsAsker::default()), ..self }
    }

    async fn update_roots(&self, peer: &Peer<RoleServer>) {
        if let Some(roots) = &self.roots {
            roots.update(peer, &*self.dispatcher.toolbox).await;
        }
    }

    /// Changes from now on: a client that has only just come has seen no older list.
    fn fresh_changes(&self) -> Option<watch::Receiver<()>> {
        let mut changes = self.changes.clone()?;
        changes.mark_unchanged();
        Some(changes)
    }

    async fn unknown_tool(&self, name: &str) -> ErrorData {
        let tools = self.dispatcher.toolbox.list().await.unwrap_or_default();
        let advice = did_you_mean(name, tools.iter().map(|tool| tool.name.as_str()));
        ErrorData::invalid_params(format!("There is no tool {name:?}.{advice}"), None)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let about = self.dispatcher.toolbox.about();
        let mut capabilities = ServerCapabilities::default();
        capabilities.logging = Some(Default::default());
        capabilities.tools.get_or_insert_default().list_changed =
            self.changes.is_some().then_some(true);
        let mut info = ServerConfig::new(capabilities);
        info.server_info = Implementation::new(about.name, about.version);
        info.instructions = about.instructions;
        info
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        if let Some(roots) = &self.roots {
            roots.greet(&request.capabilities, &*self.dispatcher.toolbox).await;
        }
        self.dispatcher.toolbox.introduced().await;
        self.negotiate_initialize(&request)
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        self.update_roots(&context.peer).await;
        self.dispatcher.toolbox.introduced().await;
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        ))
    }
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.update_roots(&context.peer).await;
        let tools = self
            .dispatcher
            .toolbox
            .list()
            .await
            .map_err(|reason| ErrorData::internal_error(reason, None))?;
        Ok(ListToolsResult::with_all_items(tools.iter().map(wire_tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.update_roots(&context.peer).await;
        let dispatcher = self.dispatcher.clone();
        // rmcp's own token also fires after a normal reply, which would cancel detached work.
        let cancellation = dispatcher.exiting.child_token();
        let cancel_if_dropped = cancellation.clone().drop_guard();
        let level = self.log_level.subscribe();
        let (client, mut messages) = Client::new(
            dispatcher.clone(),
            self.session,
            &request,
            &context,
            level,
            cancellation.clone(),
        );
        let call_context =
            Context::new(client.clone(), cancellation.clone(), dispatcher.exiting.clone());

        call_context.record().as_sent = as_sent(&context.extensions).cloned().unwrap_or_default();
        // A task of its own is polled to its end whatever becomes of this one, and contains a panic.
        let (name, arguments) = (request.name.clone(), request.arguments.unwrap_or_default());
        let mut call = self.dispatcher.calls.spawn(async move {
            dispatcher
                .call(&name, arguments, call_context)
                .await
                .map_or_else(Refusal::into_reply, Some)
        });
        let outcome = loop {
            tokio::select! {
                biased;
                () = context.ct.cancelled(), if !cancellation.is_cancelled() => cancellation.cancel(),
                Some(message) = messages.recv() => {
                    // Boxed, since it is large and most calls send nothing.
                    Box::pin(context.ct.run_until_cancelled(message.send(&context.peer))).await;
                }
                outcome = &mut call => break outcome,
            }
        };
        cancel_if_dropped.disarm();

        let (logs_go_on, deferred) = (client.finish(), client.deferred.get().cloned());
        drop(client);
        if logs_go_on && !(messages.is_closed() && messages.is_empty()) {
            tokio::spawn(async move {
                while let Some(message) = messages.recv().await {
                    if matches!(message, Message::Log(_)) {
                        message.send(&context.peer).await;
                    }
                }
            });
        }
        match (deferred, outcome) {
            (Some(instead), _) => instead.map(Into::into),
            (None, Ok(Some(reply))) => Ok(wire_reply(reply).into()),
            (None, Ok(None)) => Err(self.unknown_tool(&request.name).await),
            (None, Err(error)) => {
                Ok(wire_reply(Reply::error(format!("The call failed unexpectedly: {error}")))
                    .into())
            }
        }
    }

    async fn set_level(
        &self,
        request: SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.log_level.send_replace(Some(request.level));
        Ok(())
    }

    async fn on_roots_list_changed(&self, context: NotificationContext<RoleServer>) {
        if let Some(roots) = &self.roots {
            roots.changed().await;
        }
        self.update_roots(&context.peer).await;
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let peer = context.peer.clone();
        if let Some(mut changes) = self.fresh_changes() {
            tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
                while changes.changed().await.is_ok()
                    && context.peer.notify_tool_list_changed().await.is_ok()
                {}
            }));
        }
        self.update_roots(&peer).await;
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // rmcp narrows this to what our capabilities declare.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let announce = async {
            // The client may have listed before an earlier change, and no session tells.
            if let Some(mut changes) = self.changes.clone() {
                while changes.changed().await.is_ok()
                    && context.sink().notify_tool_list_changed().await.is_ok()
                {}
            }
            std::future::pending::<()>().await;
        };
        tokio::select! {
            () = announce => {}
            () = context.cancelled() => {}
            () = self.ended.cancelled() => {}
        }
        Ok(())
    }
}

/// What the transport noted of a call's arguments.
fn as_sent(extensions: &Extensions) -> Option<&AsSent> {
    #[cfg(feature = "http")]
    if let Some(head) = extensions.get::<axum::http::request::Parts>() {
        return head.extensions.get();
    }
    extensions.get()
}

fn wire_tool(tool: &Tool) -> rmcp::model::Tool {
    fn decoded<T: serde::de::DeserializeOwned>(value: Option<Value>) -> Option<T> {
        serde_json::from_value(value?).ok()
    }
    let mut wire = rmcp::model::Tool::default();
    wire.name = tool.name.clone().into();
    wire.title = tool.title.clone();
    wire.description = tool.description.clone().map(Into::into);
    wire.input_schema = Arc::new(tool.input_schema.clone());
    wire.output_schema = tool.output_schema.clone().map(Arc::new);
    wire.annotations = decoded(tool.annotations.clone().map(Value::Object));
    wire.icons = decoded(tool.other.get("icons").cloned());
    wire.meta = decoded(tool.other.get("_meta").cloned());
    wire
}

fn wire_reply(reply: Reply) -> CallToolResult {
    let block = |content| match content {
        Content::Text(text) => ContentBlock::text(text),
        Content::Image { bytes, mime_type } => {
            ContentBlock::image(BASE64_STANDARD.encode(bytes), mime_type)
        }
    };
    let mut result = CallToolResult::success(reply.content.into_iter().map(block).collect());
    result.is_error = Some(reply.is_error);
    result.structured_content = reply.structured.map(Value::Object);
    result.meta = (!reply.meta.is_empty()).then_some(MetaObject(reply.meta));
    result
}
