//! Learns the program beside the server, so that the handshake never waits for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::listing::outgrows_listing;
use super::serving::Serving;
use super::toolset::Toolset;
use crate::Error;
use crate::config::{ListingMode, OwnerRules};
use crate::model::Program;
use crate::source::Learned;
use crate::toolbox::Tool;

/// A draft costs a copy of the model, so it is renewed no more often than this.
const DRAFT_PERIOD: Duration = Duration::from_millis(500);

/// What is known so far.
#[derive(Clone, Default)]
pub(super) struct LearningState {
    /// The listing, which may be settled long before the commands are.
    pub listing: Option<Arc<[Tool]>>,
    /// The commands so far, to search until all are learned. No call is planned from it.
    pub draft: Option<Arc<Toolset>>,
    pub toolset: Option<Result<Arc<Toolset>, Error>>,
    pub progress: Progress,
}

/// How many commands are learned, and how many are known by name, while that goes on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub learned: usize,
    pub named: usize,
}

/// Starts the thread that learns. It is never joined: it may go on checking a cached model.
pub(super) fn start(
    serving: Arc<Serving>,
) -> (watch::Receiver<LearningState>, watch::Receiver<()>) {
    let (state, known) = watch::channel(LearningState::default());
    let (changes, changed) = watch::channel(());
    std::thread::spawn(move || {
        let source = serving.served.source.clone();
        let mut publisher = Publisher { serving, state, changes, drafted: None };
        let outcome = source.learn(&mut |learned| match learned {
            Learned::Partial(program) => publisher.take_partial(program),
            Learned::Complete(program) => publisher.take_complete(program),
        });
        if let Err(error) = outcome {
            publisher.state.send_modify(|state| state.toolset = Some(Err(error)));
        }
    });
    (known, changed)
}

struct Publisher {
    serving: Arc<Serving>,
    state: watch::Sender<LearningState>,
    changes: watch::Sender<()>,
    drafted: Option<Instant>,
}

impl Publisher {
    fn take_partial(&mut self, program: &Program) {
        let will_search = match self.serving.settings.tools.listing {
            ListingMode::All => false,
            ListingMode::Auto => outgrows_listing(&program.root),
            ListingMode::Search => true,
        };
        let is_due = self.drafted.is_none_or(|at| at.elapsed() >= DRAFT_PERIOD);
        let mut draft = None;
        if will_search && is_due && self.serving.settings.rules == OwnerRules::default() {
            draft = Toolset::new(self.serving.clone(), Arc::new(program.clone())).ok();
            self.drafted = Some(Instant::now());
        }
        self.state.send_modify(|state| {
            let offered = || program.root.offered();
            state.progress = Progress {
                learned: offered().filter(|it| !it.unexplored).count(),
                named: offered().count(),
            };
            if let Some(draft) = draft {
                state.listing.get_or_insert_with(|| draft.listing.tools.clone());
                state.draft = Some(Arc::new(draft));
            }
        });
    }

    fn take_complete(&self, program: Arc<Program>) {
        let toolset =
            Toolset::new(self.serving.clone(), program).and_then(Self::enforceable).map(Arc::new);
        let listing = toolset.as_ref().ok().map(|toolset| toolset.listing.tools.clone());
        let before = self.state.send_replace(LearningState {
            listing: listing.clone(),
            draft: None,
            toolset: Some(toolset),
            progress: Progress::default(),
        });
        if before.listing.is_some() && before.listing != listing {
            self.changes.send_replace(());
        }
    }

    fn enforceable(toolset: Toolset) -> Result<Toolset, Error> {
        let catalog = &toolset.catalog;
        let handled = catalog.entries.iter().find(|entry| catalog.serving.handles(&entry.path));
        match (catalog.serving.settings.process_limit(), handled) {
            (Some(flag), Some(entry)) => Err(Error::new(format!(
                "{flag} cannot be enforced: `{}` runs inside the server's own process",
                catalog.spelling(&entry.path)
            ))
            .hint(format!("leave {flag} out, or --exclude the commands that have handlers"))),
            _ => Ok(toolset),
        }
    }
}
