//! A program's commands as a toolbox, from before they are learned until the server exits.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::builtin::{BuiltIn, BuiltInNames, read_output};
use super::kept_listing::KeptListing;
use super::learning::{Learning, LearningState, Progress};
use super::request::ToolRequest;
use super::served_program::ServedProgram;
use super::serving::Serving;
use super::toolset::Toolset;
use super::{first_listing, lookup};
use crate::Error;
use crate::config::{CommandSettings, OwnerRules};
use crate::refusal::Refusal;
use crate::toolbox::{About, Arguments, BoxFuture, Context, Reply, Roots, Tool, Toolbox};

const HEARTBEAT: Duration = Duration::from_secs(5);
/// For the program's first page, which the listing that follows would wait for anyway.
const MAX_HANDSHAKE_WAIT: Duration = Duration::from_millis(500);
const MAX_NOTES_LOGGED: usize = 20;

/// A program's commands, as a [`Toolbox`].
pub(crate) struct Commands {
    pub(super) serving: Arc<Serving>,
    learning: Arc<Learning>,
}

impl Commands {
    /// Begins to learn `served`, and returns without waiting for that. Without `works_ahead`, it
    /// learns only what is asked for, and no call is detached.
    ///
    /// # Errors
    /// If a setting cannot be enforced. A rule that turns out to match nothing is
    /// reported later, through [`Toolbox::checked`].
    pub fn start(
        served: ServedProgram,
        mut settings: CommandSettings,
        works_ahead: bool,
    ) -> Result<Arc<Self>, Error> {
        settings.jobs.outlives_calls = works_ahead;
        let serving = Arc::new(Serving::new(served, settings)?);
        Ok(Arc::new(Self { learning: Learning::start(serving.clone(), works_ahead), serving }))
    }

    /// Waits for the commands that `request` needs, or for all.
    pub(crate) async fn toolset_for(
        &self,
        request: Option<ToolRequest<'_>>,
    ) -> Result<Arc<Toolset>, Error> {
        lookup::toolset_for(&self.learning, request).await
    }

    /// Waits for the commands that a listing shows.
    pub(super) async fn listed(&self) -> Result<Arc<Toolset>, Error> {
        first_listing::listing(&self.learning).await
    }

    /// The same, if they are at hand.
    pub(super) fn listed_now(&self) -> Option<Arc<Toolset>> {
        self.learning.now(|state| state.listing.clone())
    }

    /// What an earlier start listed, if that was kept.
    pub(super) async fn kept(&self) -> Option<Arc<[Tool]>> {
        self.learning.wait_for(|state| !state.is_kept_due).await;
        self.learning.now(|state| state.kept.clone())
    }

    /// Keeps the listing of the set that this belongs to.
    pub(super) fn keep(&self, tools: &Arc<[Tool]>) {
        let summary = self.learning.now(|state| state.summary.clone());
        KeptListing { summary, tools: Arc::clone(tools) }.store(&self.serving);
    }

    /// For when what was kept will not do.
    pub(super) fn hurry(&self) {
        self.learning.end_head_start();
    }

    fn reads_output(&self, name: &str) -> bool {
        let of_set =
            self.serving.served.set.as_ref().and_then(|set| BuiltInNames::guess(&set.name, name));
        of_set == Some(BuiltIn::ReadOutput)
            || self.serving.read_output_tool.get().is_some_and(|it| it == name)
    }

    /// Tells `progress` how many of the known commands are learned, until this is dropped.
    pub(crate) async fn report_progress(&self, mut progress: impl FnMut(Progress)) -> Infallible {
        let report = |state: &LearningState| {
            progress(state.progress);
            false
        };
        self.learning.wait_for(report).await;
        pending().await
    }
}

impl Toolbox for Commands {
    fn about(&self) -> About {
        let summary = self.learning.now(|state| state.summary.clone()).unwrap_or_default();
        About {
            name: self.serving.app.clone(),
            version: self.serving.served.version.clone(),
            instructions: Some(self.serving.runner.redact(&self.serving.instructions(&summary))),
        }
    }

    fn introduced(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            if self.serving.served.instructions.is_none() {
                let is_known =
                    |state: &LearningState| state.summary.is_some() || state.whole.is_some();
                tokio::time::timeout(MAX_HANDSHAKE_WAIT, self.learning.wait_for(is_known))
                    .await
                    .ok();
            }
        })
    }

    fn set_roots(&self, roots: &Roots) {
        self.serving.served.project.set_roots(roots.clone());
    }

    fn wants_roots(&self) -> bool {
        self.serving.served.project.wants_roots() && !self.serving.served.launcher.is_remote()
    }

    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>> {
        Box::pin(async {
            tokio::select! {
                biased;
                listed = self.listed() => listed.map(|it| it.listing().tools.clone()).map_err(|error| error.to_string()),
                kept = self.learning.find(|state| state.kept.clone()) => Ok(kept),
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
            if self.reads_output(name) {
                return read_output::answer(&self.serving, name, &arguments, &context).await;
            }
            let recorded = context.record().withhold_arguments();
            context.started();
            let lookup = self.toolset_for(Some(ToolRequest { name, arguments: &arguments }));
            let toolset = tokio::select! {
                biased;
                () = context.cancelled() => return Err(Refusal::unavailable("The call was cancelled.")),
                toolset = context.with_heartbeat(HEARTBEAT, waiting, lookup) => toolset,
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
        self.reads_output(name)
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        self.serving.may_change().then(|| self.learning.changes.subscribe())
    }

    fn checked(&self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            // A mistaken rule should end the server soon, and no listing is made until all match.
            if self.serving.settings.rules != OwnerRules::default() {
                drop(self.listed().await);
            }
            let whole = tokio::select! {
                whole = self.learning.find(|state| state.whole.clone()) => whole?,
                never = first_listing::keep_current(&self.learning) => match never {},
            };
            let catalog = &whole.catalog;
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

    fn background(&self, _transport: &str) -> BoxFuture<'_, ()> {
        Box::pin(async { match first_listing::keep_current(&self.learning).await {} })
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
