//! The backend's tools: fetched, remembered, and watched for changes.

use std::sync::Arc;
use std::time::Duration;

use cli2mcp::toolbox::Tool;
use tokio::sync::{Notify, watch};

use crate::backend::Backend;
use crate::listing::Listing;

/// How soon to ask again while the backend has never answered.
const EARLY_RETRY: Duration = Duration::from_secs(5);
/// How long a call waits for a list that it can do without.
const MAX_CALL_WAIT: Duration = Duration::from_secs(1);

pub struct Catalogue {
    backend: Arc<Backend>,
    /// The last good list, else the last failure. `None` until the first attempt ends.
    known: std::sync::Mutex<Option<Result<Arc<[Tool]>, String>>>,
    /// The warnings of the last list, which are not repeated at each refresh.
    warned: std::sync::Mutex<Vec<String>>,
    changed: watch::Sender<()>,
    doubted: Notify,
}

impl Catalogue {
    pub fn new(backend: Arc<Backend>) -> Self {
        let (known, warned, changed, doubted) = Default::default();
        Self { backend, known, warned, changed, doubted }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Asks the backend for its tools. If that fails, the last good list stands.
    pub async fn refresh(&self) -> Result<Arc<[Tool]>, String> {
        let fetched = Listing::fetch(&self.backend).await.map(|listing| {
            self.warn(listing.warnings);
            Arc::<[_]>::from(listing.ready)
        });
        let mut known = self.known.lock().expect("no holder panics");
        match (&*known, &fetched) {
            (Some(Ok(old)), Err(problem)) => {
                eprintln!("warning: keeping the last list of tools. {problem}");
                return Ok(Arc::clone(old));
            }
            (None, Err(problem)) => eprintln!("warning: {problem}"),
            (Some(Ok(old)), Ok(new)) if same_tools(old, new) => {}
            (Some(_), Ok(_)) => self.changed.send_replace(()),
            (None, Ok(_)) | (Some(Err(_)), Err(_)) => {}
        }
        known.insert(fetched).clone()
    }

    /// A tool of the last good list. The backend is asked only if that list lacks it.
    pub async fn find(&self, name: &str) -> Option<Tool> {
        let named = |tools: Arc<[Tool]>| tools.iter().find(|tool| tool.name == name).cloned();
        let known = self.known.lock().expect("no holder panics").clone();
        match known.and_then(Result::ok).and_then(named) {
            Some(tool) => Some(tool),
            None => named(tokio::time::timeout(MAX_CALL_WAIT, self.refresh()).await.ok()?.ok()?),
        }
    }

    fn warn(&self, warnings: Vec<String>) {
        let mut warned = self.warned.lock().expect("no holder panics");
        for warning in warnings.iter().filter(|warning| !warned.contains(warning)) {
            eprintln!("warning: {warning}");
        }
        *warned = warnings;
    }

    /// Makes [`watch`](Self::watch) look now, since a call showed that the list may be old.
    pub fn doubt(&self) {
        self.doubted.notify_one();
    }

    /// Refreshes now, and after each `period`, for ever.
    pub async fn watch(&self, period: Duration) {
        loop {
            let pause = if self.refresh().await.is_ok() { period } else { period.min(EARLY_RETRY) };
            let _ = tokio::time::timeout(pause, self.doubted.notified()).await;
        }
    }
}

fn same_tools(old: &[Tool], new: &[Tool]) -> bool {
    old.len() == new.len() && old.iter().all(|tool| new.contains(tool))
}
