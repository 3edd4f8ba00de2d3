//! Gets a client its listing, having learned no more than that shows.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::learning::{Learning, LearningState};
use super::listing::is_curated;
use super::lookup::{Purpose, part};
use super::toolset::Toolset;
use crate::Error;
use crate::config::ListingMode;
use crate::source::{Check, Focus};

/// How often [`check_files`] runs unasked.
const CHECK_PERIOD: Duration = Duration::from_secs(2);

/// A toolset that has all that its listing shows.
pub(super) async fn listing(learning: &Arc<Learning>) -> Result<Arc<Toolset>, Error> {
    let listed = |state: &LearningState| match &state.whole {
        Some(Err(error)) => Some(Err(error.clone())),
        _ => state.listing.clone().map(Ok),
    };
    check_files(learning);
    let settle = async {
        loop {
            let generation = learning.now(|state| state.generation);
            if let Some(part) = from_part(learning).await {
                learning.update(generation, |state| {
                    state.listing = state.listing.take().or(Some(part))
                });
            } else {
                learning.whole().await.ok();
            }
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        biased;
        listed = learning.find(listed) => listed,
        never = settle => never,
    }
}

/// A part whose listing is that of the whole program; `None` if only the whole can tell.
async fn from_part(learning: &Arc<Learning>) -> Option<Arc<Toolset>> {
    let (mode, ruled) = (learning.serving.settings.tools.listing, learning.serving.ruled());
    if mode == ListingMode::All {
        return None;
    }
    learning.wait_for(|state| state.is_on_demand).await;
    if let Some(declared) = learning.now(|state| state.everyday.clone()) {
        let focus =
            if mode == ListingMode::Auto { ruled.clone().with(declared) } else { ruled.clone() };
        let part = part(learning, focus, Purpose::Listing).await?;
        if is_curated(&part.catalog) {
            return Some(part);
        }
    }
    learning.hurry_for_listing();
    let draft = learning.find(|state| state.draft.clone()).await;
    with_everyday(learning, ruled, draft).await
}

/// Opens the everyday commands of `known`, and then those of any that turn out to be groups.
async fn with_everyday(
    learning: &Arc<Learning>,
    mut focus: Focus,
    mut known: Arc<Toolset>,
) -> Option<Arc<Toolset>> {
    loop {
        if learning.serving.settings.tools.listing == ListingMode::Auto {
            focus = focus
                .and(known.catalog.program.everyday_commands().iter().map(ToString::to_string));
        }
        known = part(learning, focus.clone(), Purpose::Listing).await?;
        if known.closed_everyday().iter().all(|path| focus.holds(&known.catalog.program.root, path))
        {
            return Some(known);
        }
    }
}

/// Settles a new listing whenever the program or its project changes, since a client that holds one does not ask.
pub(super) async fn keep_current(learning: &Arc<Learning>) -> Infallible {
    loop {
        let is_due = |state: &LearningState| {
            state.offered.is_some() && state.listing.is_none() && state.whole.is_none()
        };
        match timeout(CHECK_PERIOD, learning.wait_for(is_due)).await {
            Ok(()) => drop(listing(learning).await),
            Err(_) => check_files(learning),
        }
    }
}

/// Looks for a change that no call may come to find: in the project, or in a program that has no typed tools.
fn check_files(learning: &Arc<Learning>) {
    let has_failed = learning.now(|state| match &state.whole {
        Some(Ok(whole)) => whole.catalog.program.root.unexplored,
        other => other.is_some(),
    });
    if has_failed || learning.serving.served.source.follows_project() {
        learning.confirm(learning.now(|state| state.generation), &Check::Files);
    }
}
