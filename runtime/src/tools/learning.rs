//! Learns the program beside the server, so that the handshake never waits for it, and again when it changes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::kept_listing::KeptListing;
use super::listing::outgrows_listing;
use super::serving::Serving;
use super::toolset::Toolset;
use crate::Error;
use crate::config::ListingMode;
use crate::model::Program;
use crate::source::{Check, Demand, Focus, Foreknown, Hold, Learned};
use crate::toolbox::Tool;

/// A draft costs a copy of the model, so it is renewed no more often than this.
const DRAFT_PERIOD: Duration = Duration::from_millis(500);
/// How long a kept listing has the machine to itself, unless a request needs the model.
const KEPT_HEAD_START: Duration = Duration::from_millis(20);
/// How long the first listing and calls have the machine to themselves.
const CHECK_DELAY: Duration = Duration::from_secs(1);

/// What is known so far.
#[derive(Default)]
pub(super) struct LearningState {
    /// How often the program has changed. What was learned before that is dropped.
    pub generation: u64,
    /// What the listing is made from, which may be settled long before the commands are.
    pub listing: Option<Arc<Toolset>>,
    /// While a client waits to hear whether all commands fit. It ends with that, before another probe can start.
    listing_wait: Option<Hold>,
    /// The listing of an earlier start, which stands in for that.
    pub kept: Option<Arc<[Tool]>>,
    /// Until it is known whether there is one.
    pub is_kept_due: bool,
    /// What a client may hold: the latest listing of any generation, or an error in place of one.
    pub offered: Option<Result<Arc<[Tool]>, Error>>,
    /// The commands so far, once they outgrow a listing. No call is planned from it.
    pub draft: Option<Arc<Toolset>>,
    /// Until the whole is learned, a call can have a part learned for it.
    pub is_on_demand: bool,
    /// The commands that must be learned for a declared listing.
    pub everyday: Option<Focus>,
    /// What the program says that it is.
    pub summary: Option<String>,
    pub parts: Vec<(Focus, Arc<Toolset>)>,
    pub whole: Option<Result<Arc<Toolset>, Error>>,
    pub progress: Progress,
}

/// How many commands are learned, and how many are known by name, while that goes on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub learned: usize,
    pub named: usize,
}

pub(super) struct Learning {
    pub serving: Arc<Serving>,
    pub demand: Arc<Demand>,
    pub started: Instant,
    /// Tells of each new listing but the first.
    pub changes: watch::Sender<()>,
    state: watch::Sender<LearningState>,
    /// The thread that learns first.
    thread: OnceLock<Thread>,
}

impl Learning {
    /// Starts a thread that learns. With `works_ahead`, it learns what nobody waits for too.
    pub fn start(serving: Arc<Serving>, works_ahead: bool) -> Arc<Self> {
        let learning = Arc::new(Self {
            serving,
            demand: Demand::new(works_ahead),
            started: Instant::now(),
            changes: watch::Sender::default(),
            state: watch::Sender::new(LearningState { is_kept_due: true, ..Default::default() }),
            thread: OnceLock::new(),
        });
        let first = Arc::clone(&learning);
        // No thread is joined, since a server may exit long before a large program is learned.
        let spawned = thread::spawn(move || {
            first.offer_kept_listing();
            first.check_soon();
            first.learn(0);
        });
        learning.thread.get_or_init(|| spawned.thread().clone());
        learning
    }

    /// Has the model read at once, though a kept listing may not have gone out yet.
    pub fn end_head_start(&self) {
        self.thread.get().into_iter().for_each(Thread::unpark);
    }

    pub fn now<T>(&self, read: impl FnOnce(&LearningState) -> T) -> T {
        read(&self.state.borrow())
    }

    pub async fn wait_for(&self, holds: impl FnMut(&LearningState) -> bool) {
        drop(self.state.subscribe().wait_for(holds).await);
    }

    /// Waits until `read` finds something.
    pub async fn find<T>(&self, read: impl Fn(&LearningState) -> Option<T>) -> T {
        loop {
            self.wait_for(|state| read(state).is_some()).await;
            if let Some(found) = self.now(&read) {
                return found;
            }
        }
    }

    /// Has the program learned at full speed until it is whole, or known to outgrow a listing.
    pub fn hurry_for_listing(&self) {
        self.state.send_if_modified(|state| {
            let is_settled =
                state.listing.is_some() || state.whole.is_some() || state.draft.is_some();
            state.listing_wait = (!is_settled).then(|| self.demand.for_whole());
            false
        });
    }

    /// Has the whole program learned at full speed, for as long as this is awaited.
    pub async fn whole(&self) -> Result<Arc<Toolset>, Error> {
        let _waiting = self.demand.for_whole();
        self.find(|state| state.whole.clone()).await
    }

    /// Whether what was learned in `generation` passes `check`. If not, learning starts again. It blocks.
    pub fn confirm(self: &Arc<Self>, generation: u64, check: &Check) -> bool {
        if self.serving.served.source.is_current(check) {
            return self.now(|state| state.generation == generation);
        }
        let next = generation + 1;
        let restart = |state: &mut LearningState| {
            *state = LearningState {
                generation: next,
                listing_wait: state.listing_wait.take(),
                offered: state.offered.take(),
                ..LearningState::default()
            };
        };
        if self.update(generation, restart) {
            let learning = Arc::clone(self);
            thread::spawn(move || learning.learn(next));
            // The cache may have a model for the new files or folder. One such check never leads to the next.
            if !matches!(check, Check::Start) {
                self.check_soon();
            }
        }
        false
    }

    /// Changes the state, unless `generation` is over. Returns whether it did.
    pub fn update(&self, generation: u64, change: impl FnOnce(&mut LearningState)) -> bool {
        let mut new = None;
        let is_changed = self.state.send_if_modified(|state| {
            if state.generation != generation {
                return false;
            }
            change(state);
            if state.draft.is_some() || state.listing.is_some() || state.whole.is_some() {
                state.listing_wait = None;
            }
            let latest = match &state.whole {
                // A verb has no client to tell.
                _ if !self.demand.works_ahead => None,
                Some(Err(error)) => Some(Err(error.clone())),
                _ => state.listing.as_ref().map(|it| Ok(it.listing().tools.clone())),
            };

            if latest.is_some() && latest != state.offered {
                if std::mem::replace(&mut state.offered, latest.clone()).is_some() {
                    self.changes.send_replace(());
                }
                let tools = latest.and_then(Result::ok);
                new = tools.map(|tools| KeptListing { summary: state.summary.clone(), tools });
            }
            true
        });
        if let Some(listing) = new.filter(|_| self.is_alone()) {
            listing.store(&self.serving);
        }
        is_changed
    }

    /// In a set, what is kept is the listing of the whole set.
    fn is_alone(&self) -> bool {
        self.serving.served.set.is_none()
    }

    fn offer_kept_listing(&self) {
        let kept = KeptListing::load(&self.serving);
        let is_kept = kept.is_some();
        self.update(0, |state| {
            state.is_kept_due = false;
            if let Some(KeptListing { summary, tools }) = kept {
                state.offered = self.is_alone().then(|| Ok(Arc::clone(&tools)));
                (state.kept, state.summary) = (Some(tools), summary);
            }
        });
        if is_kept {
            thread::park_timeout(KEPT_HEAD_START);
        }
    }

    /// Compares what came from the cache with the program, once the first requests are answered.
    fn check_soon(self: &Arc<Self>) {
        if self.demand.works_ahead && self.serving.may_change() {
            let learning = Arc::clone(self);
            thread::spawn(move || {
                thread::sleep(CHECK_DELAY);
                learning.confirm(learning.now(|state| state.generation), &Check::Start);
            });
        }
    }

    fn learn(self: &Arc<Self>, generation: u64) {
        // A source abandons the earlier of two calls, so one that is out of date must not begin.
        if self.now(|state| state.generation != generation) {
            return;
        }
        let started = Instant::now();
        let whole = catch_unwind(AssertUnwindSafe(|| self.learn_whole(generation)));
        let whole = whole.unwrap_or_else(|_| Err(unexpected_failure())).map(Arc::new);
        // A cached model may only lack what the owner has named.
        let is_final =
            whole.is_ok() || self.confirm(generation, &Check::Rules(self.serving.ruled(), started));
        if is_final {
            self.update(generation, |state| {
                state.listing = whole.clone().ok();
                state.summary =
                    whole.as_ref().ok().map(|it| it.catalog.program.root.summary.clone());
                (state.whole, state.draft, state.parts) = (Some(whole), None, Vec::new());
            });
        }
    }

    fn learn_whole(&self, generation: u64) -> Result<Toolset, Error> {
        let (mut whole, mut drafted) = (None, None);
        self.demand.set_first(self.serving.ruled());
        self.serving.served.source.learn(&self.demand, &mut |learned| match learned {
            Learned::OnDemand(Foreknown { everyday, summary }) => {
                self.update(generation, |state| {
                    (state.is_on_demand, state.everyday) = (true, everyday);
                    state.summary = summary.or(state.summary.take());
                });
            }
            Learned::Summary(summary) => {
                self.update(generation, |state| state.summary = Some(summary.to_owned()));
            }
            Learned::Partial(program) => self.take_partial(generation, program, &mut drafted),
            Learned::Outline(program, is_enough) => {
                *is_enough = self.take_outline(generation, program)
            }
            Learned::Complete(program) => whole = Some(program),
        })?;
        let toolset = Toolset::new(self.serving.clone(), whole.ok_or_else(unexpected_failure)?)?;
        // Here it holds up no request.
        if self.demand.works_ahead {
            toolset.listing();
        }
        enforceable(toolset)
    }

    fn take_partial(&self, generation: u64, program: &Program, drafted: &mut Option<Instant>) {
        let offered = || program.root.offered();
        let progress = Progress {
            learned: offered().filter(|it| !it.unexplored).count(),
            named: offered().count(),
        };
        let may_search = match self.serving.settings.tools.listing {
            ListingMode::All => false,
            // Weighing the tools takes long, so that waits until only their types are missing.
            ListingMode::Auto => {
                outgrows_listing(&program.root) || progress.learned == progress.named
            }
            ListingMode::Search => true,
        };
        let draft = (may_search && drafted.is_none_or(|at| at.elapsed() >= DRAFT_PERIOD))
            .then(|| Toolset::new(self.serving.clone(), Arc::new(program.clone())).ok())
            .flatten()
            // What does not fit a listing now will not fit once there is more.
            .filter(|draft| draft.listing().searches);
        if draft.is_some() {
            *drafted = Some(Instant::now());
        }
        self.update(generation, |state| {
            state.progress = progress;
            state.summary.get_or_insert_with(|| program.root.summary.clone());
            if let Some(draft) = draft {
                state.draft = Some(Arc::new(draft));
            }
        });
    }

    /// Returns whether it settles the listing.
    fn take_outline(&self, generation: u64, program: &Program) -> bool {
        let outline = Toolset::new(self.serving.clone(), Arc::new(program.clone())).ok();
        let Some(outline) =
            outline.filter(|it| it.listing().searches && it.closed_everyday().is_empty())
        else {
            return false;
        };
        self.update(generation, |state| {
            state.summary = Some(program.root.summary.clone());
            state.draft = Some(Arc::new(outline));
            state.listing.clone_from(&state.draft);
        })
    }
}

fn unexpected_failure() -> Error {
    Error::new("learning the program failed unexpectedly")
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
