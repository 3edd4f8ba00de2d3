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
mod setup;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use crate::Error;
use crate::config::Options;
use crate::toolbox::{About, Arguments, BoxFuture, Context, Reply, Tool, Toolbox};
pub(crate) use builtin::OwnTool;
pub(crate) use catalog::{Catalog, Entry, json_size, path_prefix, tool_name};
use learning::Knowledge;
pub(crate) use learning::outgrows_listing;
pub(crate) use names::is_short;
pub use served_program::{Host, Invocation, Learned, Sent, Source, Style, Subject};
use setup::Setup;

const HEARTBEAT: Duration = Duration::from_secs(5);
/// Well within the patience of clients, some of which give up on a call after a minute.
const SEARCH_PATIENCE: Duration = Duration::from_secs(8);
const MOST_NOTES_LOGGED: usize = 20;

/// A program's commands, as a [`Toolbox`].
pub struct Commands {
    setup: Arc<Setup>,
    knowledge: watch::Receiver<Knowledge>,
    changes: watch::Receiver<()>,
}

impl Commands {
    /// Begins to learn `subject`, and returns without waiting for that.
    ///
    /// # Errors
    /// If an option is invalid or cannot be enforced. A rule that turns out to match nothing is
    /// reported later, through [`Toolbox::checked`].
    pub fn start(subject: Subject, options: &Options) -> Result<Arc<Self>, Error> {
        let setup = Arc::new(Setup::new(subject, options)?);
        let (knowledge, changes) = learning::start(setup.clone());
        Ok(Arc::new(Self { setup, knowledge, changes }))
    }

    /// Waits for the whole model, telling `progress` how many of the known commands are learned.
    pub(crate) async fn catalog_with(
        &self,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Arc<Catalog>, Error> {
        let mut knowledge = self.knowledge.clone();
        let is_done = |knowledge: &Knowledge| {
            progress(knowledge.progress.0, knowledge.progress.1);
            knowledge.catalog.is_some()
        };
        let catalog =
            knowledge.wait_for(is_done).await.ok().and_then(|knowledge| knowledge.catalog.clone());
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
                OwnTool::ReadOutput => {
                    return Some(self.setup.runner.read_output(arguments, &context).await);
                }
                OwnTool::FindCommand => catalog.find(&arguments),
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
        tokio::time::sleep(SEARCH_PATIENCE).await;
        let draft = self.knowledge.borrow().draft.clone()?;
        let caveat = "\nThe program is still being learned, so commands or details may be missing.";
        let is_search = draft.own_name(OwnTool::FindCommand) == Some(name);
        is_search.then(|| draft.find(arguments).map(|found| found + caveat))
    }

    fn told(&self, told: Result<String, String>, context: &Context) -> Reply {
        let reply = told.map_or_else(|refusal| context.refuse(refusal), Reply::text);
        self.setup.runner.redact_reply(reply)
    }
}

impl Toolbox for Commands {
    fn about(&self) -> About {
        About {
            name: self.setup.app.clone(),
            version: self.setup.subject.version.clone(),
            instructions: Some(self.setup.instructions()),
        }
    }

    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>> {
        Box::pin(async move {
            let mut knowledge = self.knowledge.clone();
            let is_listed =
                |knowledge: &Knowledge| knowledge.listing.is_some() || knowledge.catalog.is_some();
            let early = knowledge
                .wait_for(is_listed)
                .await
                .ok()
                .and_then(|knowledge| knowledge.listing.clone());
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
            let recorded = context.trace().withhold_arguments();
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
                    context.trace().arguments = recorded;
                    self.answer(catalog, name, arguments, context).await
                }
                Err(error) => Some(context.refuse(error.to_string())),
            }
        })
    }

    fn skips_queue(&self, name: &str) -> bool {
        let knowledge = self.knowledge.borrow();
        matches!(&knowledge.catalog, Some(Ok(catalog)) if catalog.own.of(OwnTool::ReadOutput) == name)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        // An app's own commands cannot change while it runs.
        self.setup.subject.host.is_none().then(|| self.changes.clone())
    }

    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let catalog = self.catalog().await?;
            let notes = &catalog.program.notes;
            for note in notes.iter().take(MOST_NOTES_LOGGED) {
                eprintln!("note: {}: {}", catalog.spelling(&note.path), note.message);
            }
            if notes.len() > MOST_NOTES_LOGGED {
                eprintln!("note: `inspect` shows {} more", notes.len() - MOST_NOTES_LOGGED);
            }
            Ok(())
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            #[cfg(feature = "wrap")]
            crate::process::stop_probes();
            self.setup.runner.close().await;
            if let Some(host) = &self.setup.subject.host {
                host.close().await;
            }
        })
    }
}
