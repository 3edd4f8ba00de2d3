//! A program's commands as a toolbox, from before they are learned until the server exits.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::builtin::{BuiltIn, find_command};
use super::learning::{self, LearningState, Progress};
use super::served_program::ServedProgram;
use super::serving::Serving;
use super::toolset::Toolset;
use crate::Error;
use crate::config::CommandSettings;
use crate::refusal::Refusal;
use crate::toolbox::{About, Arguments, BoxFuture, Context, Reply, Tool, Toolbox};

const HEARTBEAT: Duration = Duration::from_secs(5);
/// Well within the patience of clients, some of which give up on a call after a minute.
const MAX_SEARCH_WAIT: Duration = Duration::from_secs(8);
const MAX_NOTES_LOGGED: usize = 20;

/// A program's commands, as a [`Toolbox`].
pub(crate) struct Commands {
    serving: Arc<Serving>,
    state: watch::Receiver<LearningState>,
    changes: watch::Receiver<()>,
}

impl Commands {
    /// Begins to learn `served`, and returns without waiting for that.
    ///
    /// # Errors
    /// If a setting cannot be enforced. A rule that turns out to match nothing is
    /// reported later, through [`Toolbox::checked`].
    pub fn start(served: ServedProgram, settings: CommandSettings) -> Result<Arc<Self>, Error> {
        let serving = Arc::new(Serving::new(served, settings)?);
        let (state, changes) = learning::start(serving.clone());
        Ok(Arc::new(Self { serving, state, changes }))
    }

    /// Waits for the whole model, telling `progress` how many of the known commands are learned.
    pub(crate) async fn toolset_with(
        &self,
        mut progress: impl FnMut(Progress),
    ) -> Result<Arc<Toolset>, Error> {
        let mut state = self.state.clone();
        let is_done = |state: &LearningState| {
            progress(state.progress);
            state.toolset.is_some()
        };
        let toolset = state.wait_for(is_done).await.ok().and_then(|state| state.toolset.clone());
        toolset.unwrap_or_else(|| Err(Error::new("learning the program failed unexpectedly")))
    }

    pub(crate) async fn toolset(&self) -> Result<Arc<Toolset>, Error> {
        self.toolset_with(|_| {}).await
    }

    /// Answers a search from the commands learned so far, once it has waited long enough for all.
    async fn search_draft(
        &self,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Result<Reply, Refusal>> {
        tokio::time::sleep(MAX_SEARCH_WAIT).await;
        let draft = self.state.borrow().draft.clone()?;
        let caveat = "\nThe program is still being learned, so commands or details may be missing.";
        let is_search = draft.built_in(name) == Some(BuiltIn::FindCommand);
        let found = is_search.then(|| find_command::answer(&draft.catalog, arguments))?;
        Some(found.map(|found| Reply::text(self.serving.runner.redact(&found) + caveat)))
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
                |state: &LearningState| state.listing.is_some() || state.toolset.is_some();
            let early =
                state.wait_for(is_listed).await.ok().and_then(|state| state.listing.clone());
            match early {
                Some(listing) => Ok(listing),
                None => self
                    .toolset()
                    .await
                    .map(|toolset| toolset.listing.tools.clone())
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
            self.answer(name, arguments, context).await.map_or_else(Refusal::into_reply, Some)
        })
    }

    fn answer<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Result<Reply, Refusal>> {
        let answer = async move {
            let waiting = |waited: Duration| {
                format!("Still learning the program, after {} s", waited.as_secs())
            };
            let recorded = context.record().withhold_arguments();
            context.started();
            let toolset = tokio::select! {
                biased;
                () = context.cancelled() => return Err(Refusal::unavailable("The call was cancelled.")),
                toolset = context.with_heartbeat(HEARTBEAT, waiting, self.toolset()) => toolset,
                Some(found) = self.search_draft(name, &arguments) => return found,
            };
            let toolset = toolset.map_err(|error| Refusal::unavailable(error.to_string()))?;
            context.record().arguments = recorded;
            toolset.answer(name, arguments, context).await
        };
        Box::pin(async {
            answer
                .await
                .map_err(|refusal| refusal.map_text(|text| self.serving.runner.redact(text)))
        })
    }

    fn skips_queue(&self, name: &str) -> bool {
        let state = self.state.borrow();
        matches!(&state.toolset, Some(Ok(toolset)) if toolset.catalog.built_in.of(BuiltIn::ReadOutput) == name)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        // An app's own commands cannot change while it runs.
        self.serving.served.in_process.is_none().then(|| self.changes.clone())
    }

    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let catalog = &self.toolset().await?.catalog;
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
