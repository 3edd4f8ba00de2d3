//! Learns the program beside the server, so that the handshake never waits for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::catalog::{Catalog, MAX_TOOLS};
use super::serving::Serving;
use crate::Error;
use crate::config::Listing;
use crate::model::{Command, Program};
use crate::source::Learned;
use crate::toolbox::Tool;

/// A draft costs a copy of the model, so it is renewed no more often than this.
const DRAFT_PERIOD: Duration = Duration::from_millis(500);

/// What is known so far.
#[derive(Clone, Default)]
pub(super) struct LearningState {
    /// The listing, which may be settled long before the catalog is.
    pub listing: Option<Arc<[Tool]>>,
    /// The commands so far, to search until there is a catalog. No call is planned from it.
    pub draft: Option<Arc<Catalog>>,
    pub catalog: Option<Result<Arc<Catalog>, Error>>,
    /// How many commands are learned, and how many are known by name, while that goes on.
    pub progress: (usize, usize),
}

/// Starts the thread that learns. It is never joined: it may go on checking a cached model.
pub(super) fn start(
    serving: Arc<Serving>,
) -> (watch::Receiver<LearningState>, watch::Receiver<()>) {
    let (state, known) = watch::channel(LearningState::default());
    let (changes, changed) = watch::channel(());
    std::thread::spawn(move || {
        let source = serving.served.source.clone();
        let mut learner = Learner { serving, state, changes, drafted: None };
        let outcome = source.learn(&mut |learned| match learned {
            Learned::Partial(program) => learner.take_partial(program),
            Learned::Complete(program) => learner.take_complete(program),
        });
        if let Err(error) = outcome {
            learner.state.send_modify(|state| state.catalog = Some(Err(error)));
        }
    });
    (known, changed)
}

struct Learner {
    serving: Arc<Serving>,
    state: watch::Sender<LearningState>,
    changes: watch::Sender<()>,
    drafted: Option<Instant>,
}

impl Learner {
    fn take_partial(&mut self, program: &Program) {
        let tally = Tally::of(&program.root);
        let will_search = match self.serving.options.tools.unwrap_or_default() {
            Listing::All => false,
            Listing::Auto => outgrows_listing(&program.root),
            Listing::Search => true,
        };
        let is_due = self.drafted.is_none_or(|at| at.elapsed() >= DRAFT_PERIOD);
        let mut draft = None;
        if will_search && is_due && !self.serving.has_rules() {
            draft = Catalog::new(self.serving.clone(), Arc::new(program.clone())).ok();
            self.drafted = Some(Instant::now());
        }
        self.state.send_modify(|state| {
            state.progress = (tally.learned, tally.named);
            if let Some(draft) = draft {
                state.listing.get_or_insert_with(|| draft.listing.clone());
                state.draft = Some(Arc::new(draft));
            }
        });
    }

    fn take_complete(&self, program: Arc<Program>) {
        let catalog =
            Catalog::new(self.serving.clone(), program).and_then(Self::enforceable).map(Arc::new);
        let listing = catalog.as_ref().ok().map(|catalog| catalog.listing.clone());
        let before = self.state.send_replace(LearningState {
            listing: listing.clone(),
            draft: None,
            catalog: Some(catalog),
            progress: (0, 0),
        });
        if before.listing.is_some() && before.listing != listing {
            self.changes.send_replace(());
        }
    }

    fn enforceable(catalog: Catalog) -> Result<Catalog, Error> {
        let handled = catalog.entries.iter().find(|entry| catalog.serving.handles(&entry.path));
        match (catalog.serving.process_limit(), handled) {
            (Some(flag), Some(entry)) => Err(Error::new(format!(
                "{flag} cannot be enforced: `{}` runs inside the server's own process",
                catalog.spelling(&entry.path)
            ))
            .hint(format!("leave {flag} out, or --exclude the commands that have handlers"))),
            _ => Ok(catalog),
        }
    }
}

/// Whether there are already too many commands to list, however many more are still to be learned.
pub(crate) fn outgrows_listing(root: &Command) -> bool {
    Tally::of(root).leaves > MAX_TOOLS
}

#[derive(Default)]
struct Tally {
    named: usize,
    learned: usize,
    leaves: usize,
}

impl Tally {
    fn of(root: &Command) -> Self {
        let mut tally = Self::default();
        let mut pending = vec![root];
        while let Some(command) = pending.pop() {
            tally.named += 1;
            tally.learned += usize::from(!command.unexplored);
            tally.leaves += usize::from(command.is_callable());
            pending
                .extend(command.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip));
        }
        tally
    }
}
