//! Serves a command model as tools.

mod builtin;
mod catalog;
mod learning;
mod lookup;
pub(crate) mod names;
mod plan;
mod schema;
mod search;
mod served_program;
mod serving;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use crate::Error;
use crate::config::Options;

use crate::toolbox::{About, Arguments, BoxFuture, Context, Reply, Tool, Toolbox};
pub(crate) use builtin::BuiltIn;
pub(crate) use catalog::{Catalog, CommandTool, json_size, tool_name};
use learning::LearningState;
pub(crate) use learning::outgrows_listing;
pub(crate) use names::is_short;
pub(crate) use served_program::{InProcess, Invocation, Sent, ServedProgram, Style};
use serving::Serving;

const HEARTBEAT: Duration = Duration::from_secs(5);
/// Well within the patience of clients, some of which give up on a call after a minute.
const MAX_SEARCH_WAIT: Duration = Duration::from_secs(8);
const MAX_NOTES_LOGGED: usize = 20;

/// A program's commands, as a [`Toolbox`].
pub struct Commands {
    serving: Arc<Serving>,
    state: watch::Receiver<LearningState>,
    changes: watch::Receiver<()>,
}

impl Commands {
    /// Begins to learn `served`, and returns without waiting for that.
    ///
    /// # Errors
    /// If an option is invalid or cannot be enforced. A rule that turns out to match nothing is
    /// reported later, through [`Toolbox::checked`].
    pub fn start(served: ServedProgram, options: &Options) -> Result<Arc<Self>, Error> {
        let serving = Arc::new(Serving::new(served, options)?);
        let (state, changes) = learning::start(serving.clone());
        Ok(Arc::new(Self { serving, state, changes }))
    }

    /// Waits for the whole model, telling `progress` how many of the known commands are learned.
    pub(crate) async fn catalog_with(
        &self,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Arc<Catalog>, Error> {
        let mut state = self.state.clone();
        let is_done = |state: &LearningState| {
            progress(state.progress.0, state.progress.1);
            state.catalog.is_some()
        };
        let catalog = state.wait_for(is_done).await.ok().and_then(|state| state.catalog.clone());
        catalog.unwrap_or_else(|| Err(Error::new("learning the program failed unexpectedly")))
    }

    pub(crate) async fn catalog(&self) -> Result<Arc<Catalog>, Error> {
        self.catalog_with(|_, _| {}).await
    }

    async fn answer(
        &self,
        catalog: Arc<Catalog>,
        name: &str,
        arguments: Arguments,
        context: Context,
    ) -> Option<Reply> {
        let told = match catalog.plan(name, &arguments, &context) {
            Some(Ok(plan)) => return Some(catalog.execute(plan, context).await),
            Some(Err(refusal)) => Err(refusal),
            None => match catalog.own.find(name).filter(|tool| catalog.offers(*tool))? {
                BuiltIn::ReadOutput => {
                    return Some(self.serving.runner.read_output(arguments, &context).await);
                }
                BuiltIn::FindCommand => catalog.find(&arguments),
                _ => {
                    let catalog = catalog.clone();
                    let asked = tokio::task::spawn_blocking(move || catalog.help(&arguments)).await;
                    asked.unwrap_or_else(|error| Err(error.to_string()))
                }
            },
        };
        Some(self.told(told, &context))
    }

    /// Answers a search from the commands learned so far, once it has waited long enough for all.
    async fn search_draft(
        &self,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Result<String, String>> {
        tokio::time::sleep(MAX_SEARCH_WAIT).await;
        let draft = self.state.borrow().draft.clone()?;
        let caveat = "\nThe program is still being learned, so commands or details may be missing.";
        let is_search = draft.own_name(BuiltIn::FindCommand) == Some(name);
        is_search.then(|| draft.find(arguments).map(|found| found + caveat))
    }

    fn told(&self, told: Result<String, String>, context: &Context) -> Reply {
        let reply = told.map_or_else(|refusal| context.refuse(refusal), Reply::text);
        self.serving.runner.redact_reply(reply)
    }
}

impl Toolbox for Commands {
    fn about(&self) -> About {
        About {
            name: self.serving.app.clone(),
            version: self.serving.served.version.clone(),
            instructions: Some(self.serving.instructions()),
        }
    }

    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>> {
        Box::pin(async move {
            let mut state = self.state.clone();
            let is_listed =
                |state: &LearningState| state.listing.is_some() || state.catalog.is_some();
            let early =
                state.wait_for(is_listed).await.ok().and_then(|state| state.listing.clone());
            match early {
                Some(listing) => Ok(listing),
                None => self
                    .catalog()
                    .await
                    .map(|catalog| catalog.listing.clone())
                    .map_err(|e| e.to_string()),
            }
        })
    }

    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Option<Reply>> {
        Box::pin(async move {
            let waiting = |waited: Duration| {
                format!("Still learning the program, after {} s", waited.as_secs())
            };
            let recorded = context.record().withhold_arguments();
            context.started();
            let catalog = tokio::select! {
                biased;
                () = context.cancelled() => return Some(context.refuse("The call was cancelled.")),
                catalog = context.with_heartbeat(HEARTBEAT, waiting, self.catalog()) => catalog,
                Some(found) = self.search_draft(name, &arguments) => {
                    return Some(self.told(found, &context));
                }
            };
            match catalog {
                Ok(catalog) => {
                    context.record().arguments = recorded;
                    self.answer(catalog, name, arguments, context).await
                }
                Err(error) => Some(context.refuse(error.to_string())),
            }
        })
    }

    fn skips_queue(&self, name: &str) -> bool {
        let state = self.state.borrow();
        matches!(&state.catalog, Some(Ok(catalog)) if catalog.own.of(BuiltIn::ReadOutput) == name)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        // An app's own commands cannot change while it runs.
        self.serving.served.in_process.is_none().then(|| self.changes.clone())
    }

    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let catalog = self.catalog().await?;
            let notes = &catalog.program.notes;
            for note in notes.iter().take(MAX_NOTES_LOGGED) {
                eprintln!("note: {}: {}", catalog.spelling(&note.path), note.message);
            }
            if notes.len() > MAX_NOTES_LOGGED {
                eprintln!("note: `inspect` shows {} more", notes.len() - MAX_NOTES_LOGGED);
            }
            Ok(())
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            #[cfg(feature = "wrap")]
            crate::process::stop_probes();
            self.serving.runner.close().await;
            if let Some(in_process) = &self.serving.served.in_process {
                in_process.close().await;
            }
        })
    }
}
