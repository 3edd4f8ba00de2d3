//! Gets the toolset that answers one request: no more than it needs, and true to the program as it is now.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::builtin::{BuiltIn, BuiltInNames};
use super::learning::Learning;
use super::request::{Target, ToolRequest};
use super::toolset::Toolset;
use crate::Error;
use crate::source::{Check, Focus};

/// How long a request that could do without the whole program waits for it. That is well within the
/// patience of clients, some of which give up on a call after a minute.
const MAX_OPTIONAL_WAIT: Duration = Duration::from_secs(8);
/// How long a search has all groups opened, before it picks some.
const BROAD_SEARCH: Duration = Duration::from_secs(2);
/// How many of the best matches a search opens at a time.
const MATCHES_OPENED: usize = 6;
const MAX_ATTEMPTS: usize = 3;
const MAX_PARTS_KEPT: usize = 16;

/// The toolset for `request`, or the whole one.
pub(super) async fn toolset_for(
    learning: &Arc<Learning>,
    request: Option<ToolRequest<'_>>,
) -> Result<Arc<Toolset>, Error> {
    let arrived = Instant::now();
    learning.end_head_start();
    for _ in 0..MAX_ATTEMPTS {
        let generation = learning.now(|state| state.generation);
        let found = match request {
            Some(request) => enough_for(learning, request).await,
            None => learning.whole().await,
        };
        if !learning.serving.may_change() {
            return found;
        }
        let check = match (&found, request) {
            (Ok(toolset), Some(request)) => request.check(toolset, arrived),
            (Ok(_), None) => Check::Again(Focus::default(), learning.started),
            (Err(_), _) => Check::Rules(learning.serving.ruled(), arrived),
        };
        let is_current = if learning.serving.served.source.must_probe_for(&check) {
            let checker = Arc::clone(learning);
            spawn_blocking(move || checker.confirm(generation, &check)).await.unwrap_or(false)
        } else {
            learning.confirm(generation, &check)
        };
        if is_current {
            return found;
        }
    }
    Err(Error::new("the program changed each time that it was learned")
        .hint("try again once it is installed"))
}

async fn enough_for(
    learning: &Arc<Learning>,
    request: ToolRequest<'_>,
) -> Result<Arc<Toolset>, Error> {
    learning.wait_for(|state| state.whole.is_some() || state.is_on_demand).await;
    if let Some(whole) = learning.now(|state| state.whole.clone()) {
        return whole;
    }
    let Some(texts) = request.naming(learning.serving.built_in_prefix()) else {
        return learning.whole().await;
    };
    let focus = learning.serving.ruled().and(texts);
    let is_search = BuiltInNames::guess(learning.serving.built_in_prefix(), request.name)
        == Some(BuiltIn::FindCommand);
    let part = if is_search {
        if let Ok(whole) = timeout(BROAD_SEARCH, learning.whole()).await {
            return whole;
        }
        promising_part(learning, focus, &request.query()).await
    } else {
        part(learning, focus, Purpose::Request).await
    };
    let Some(part) = part else { return learning.whole().await };
    match request.target(&part) {
        // It may be an alias, which often only the command's own help tells.
        Target::UnknownCommand(_) => {
            timeout(MAX_OPTIONAL_WAIT, learning.whole()).await.unwrap_or(Ok(part))
        }
        target if target.may_escape_rules(&part.catalog) => learning.whole().await,
        _ => Ok(part),
    }
}

/// Starts from the summaries that parents list, and opens the best matches until none is left closed.
async fn promising_part(
    learning: &Arc<Learning>,
    mut focus: Focus,
    query: &str,
) -> Option<Arc<Toolset>> {
    let best = |toolset: &Toolset| -> Vec<_> {
        let matches = toolset.catalog.search(query).into_iter().take(MATCHES_OPENED);
        matches.map(|entry| entry.path.clone()).collect()
    };
    let mut closed =
        learning.now(|state| state.draft.clone()).map(|draft| best(&draft)).unwrap_or_default();
    let deadline = Instant::now() + MAX_OPTIONAL_WAIT;
    loop {
        focus = focus.and(closed.iter().map(ToString::to_string));
        let opened = part(learning, focus.clone(), Purpose::Request).await?;
        closed = best(&opened);
        closed.retain(|path| !focus.holds(&opened.catalog.program.root, path));
        if closed.is_empty() || Instant::now() > deadline {
            return Some(opened);
        }
    }
}

/// What a part is learned for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Request,
    Listing,
}

/// `None` if the rules or the spec file do not fit it, which only the whole program can settle.
pub(super) async fn part(
    learning: &Arc<Learning>,
    focus: Focus,
    purpose: Purpose,
) -> Option<Arc<Toolset>> {
    let (generation, kept) = learning.now(|state| {
        let kept =
            state.parts.iter().find(|(its, part)| its.covers(&focus, &part.catalog.program.root));
        (state.generation, kept.map(|(_, part)| Arc::clone(part)))
    });
    if kept.is_some() {
        return kept;
    }
    let (learning, waiting) = (Arc::clone(learning), learning.demand.for_part());
    let learn = move || {
        let _waiting = waiting;
        let source = &learning.serving.served.source;
        let program = match purpose {
            Purpose::Request => source.learn_part(&focus),
            Purpose::Listing => source.learn_outline(&focus),
        }?;
        let part = Arc::new(Toolset::of_part(Arc::clone(&learning.serving), program).ok()?);
        // An outline is too rough to spell a call from.
        if matches!(purpose, Purpose::Request) {
            learning.update(generation, |state| {
                state.parts.insert(0, (focus, Arc::clone(&part)));
                state.parts.truncate(if state.whole.is_some() { 0 } else { MAX_PARTS_KEPT });
            });
        }
        Some(part)
    };
    spawn_blocking(learn).await.ok()?
}
