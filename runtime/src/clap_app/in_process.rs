//! The app as the server sees it: a model, help, a check on each line, and handlers.

use std::ffi::OsString;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::definition::Definition;
use super::dry_parser::{concealed, explain, without_environment};
use super::handler::{Line, State, supervise};
use super::handler_threads::HandlerThreads;
use super::metadata::Metadata;
use super::verify::Verifier;
use crate::Error;
use crate::model::Program;
use crate::policy::HelpPath;
use crate::refusal::Refusal;
use crate::source::{Demand, Learned, Source};
use crate::toolbox::{BoxFuture, Context, Reply};
use crate::tools::{InProcess, Invocation};

pub(super) type Close = Box<dyn FnOnce(&State) -> BoxFuture<'static, ()> + Send>;

pub(super) struct InProcessApp {
    pub definition: Arc<Definition>,
    pub fixed_args: Vec<String>,
    pub program: Arc<Program>,
    pub metadata: Arc<Metadata>,
    /// The app's command, built and concealed, from which help is rendered.
    pub helper: clap::Command,
    pub verifier: Verifier,
    pub state: State,
    pub threads: HandlerThreads,

    pub close: Mutex<Option<Close>>,
}

impl InProcessApp {
    fn whole_line(&self, invocation: &Invocation) -> Vec<OsString> {
        self.fixed_args.iter().chain(&invocation.args).map(OsString::from).collect()
    }

    async fn parse_and_handle(&self, words: Vec<OsString>, context: Context) -> Reply {
        let (definition, metadata, state) =
            (self.definition.clone(), self.metadata.clone(), self.state.clone());
        // The app's own value parsers run now, and they may block or panic too.
        supervise(&self.threads, context, move |context, dropping| {
            let line = match definition.parse(words) {
                Ok(matches) => Arc::new(Line { matches, is_from_shell: false }),
                Err(error) if error.use_stderr() => {
                    return Reply::error(explain(without_environment(error, &definition.command)));
                }
                Err(version) => return Reply::text(version.to_string()),
            };
            match metadata.handler_of(definition.own_part(&line.matches)) {
                Some((handler, own)) => handler.run(own, line.clone(), &state, context, dropping),
                None => Reply::error("The command has no handler."),
            }
        })
        .await
    }
}

impl Source for InProcessApp {
    fn learn(&self, _: &Arc<Demand>, publish: &mut dyn FnMut(Learned<'_>)) -> Result<(), Error> {
        publish(Learned::Complete(self.program.clone()));
        Ok(())
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        // `program` also carries the owner's exclusions.
        let mut root = concealed(self.helper.clone(), &program.root);
        let command = path.iter().try_fold(&mut root, |command, name| {
            let found = command.find_subcommand_mut(name).filter(|sub| !sub.is_hide_set());
            found.ok_or_else(|| {
                Error::new(format!("The command `{name}` is not available through this server."))
            })
        })?;
        Ok(command.render_long_help().to_string())
    }
}

impl InProcess for InProcessApp {
    fn verify(&self, invocation: &Invocation) -> Result<(), Refusal> {
        if self.definition.request(&self.whole_line(invocation)).is_some() {
            return Err(Refusal::forbidden(
                "These arguments would start or manage this server, which no call may do.",
            ));
        }
        self.verifier.verify(invocation)
    }

    fn handles(&self, path: &[String]) -> bool {
        self.metadata.along(path).any(|metadata| metadata.handler.is_some())
    }

    fn run(
        &self,
        invocation: Invocation,
        limit: Option<Duration>,
        context: Context,
    ) -> BoxFuture<'_, Reply> {
        let words = self.whole_line(&invocation);
        let Some(limit) = limit else { return Box::pin(self.parse_and_handle(words, context)) };
        Box::pin(async move {
            let (limited, stop) = context.detach();
            let mut work = std::pin::pin!(self.parse_and_handle(words, limited));
            let is_late = tokio::select! {
                reply = &mut work => return reply,
                () = context.cancelled() => false,
                () = tokio::time::sleep(limit) => true,
            };
            stop.cancel();
            let reply = work.await;
            if !is_late {
                return reply;
            }
            let notice = format!("The call timed out after {} s.", limit.as_secs_f64());
            Reply { is_error: true, structured: None, ..reply.with_text(notice) }
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        let close = self.close.lock().unwrap_or_else(PoisonError::into_inner).take();
        Box::pin(async move {
            if let Some(close) = close {
                close(&self.state).await;
            }
            self.threads.close().await;
        })
    }
}
