//! Gets a client the listing of a set: that of an earlier start, or one of the programs that answer in time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::timeout;

use super::listing;
use crate::config::ListingMode;
use crate::toolbox::Tool;
use crate::tools::commands::Commands;

/// One slow program must not cost the others their listing: some clients give a server ten seconds.
const MAX_WAIT: Duration = Duration::from_secs(8);

pub(super) struct Lister {
    members: Vec<Arc<Commands>>,
    /// Until a listing has been made from the models.
    may_offer_kept: AtomicBool,
    /// What the programs are known to keep.
    stored: Mutex<Option<Arc<[Tool]>>>,
    /// Tells of a better listing.
    pub changes: watch::Sender<()>,
}

impl Lister {
    /// With `has_absent`, an earlier start may have listed a program that is gone.
    pub fn new(members: Vec<Arc<Commands>>, has_absent: bool) -> Arc<Self> {
        let (may_offer_kept, changes) = ((!has_absent).into(), watch::Sender::default());
        Arc::new(Self { members, may_offer_kept, stored: Mutex::default(), changes })
    }

    /// `None` if no program can be served.
    pub async fn list(self: &Arc<Self>) -> Option<Arc<[Tool]>> {
        let Some(kept) = self.kept().await else {
            self.members.iter().for_each(|member| member.hurry());
            let wants_all =
                |it: &Arc<Commands>| it.serving.settings.tools.listing == ListingMode::All;
            let patience =
                if self.members.iter().all(wants_all) { Duration::MAX } else { MAX_WAIT };
            return self.list_models(patience).await;
        };
        self.note_stored(&kept);
        let (lister, offered) = (Arc::clone(self), Some(kept.clone()));
        tokio::spawn(async move {
            if lister.list_models(Duration::MAX).await != offered {
                lister.changes.send_replace(());
            }
        });
        Some(kept)
    }

    /// Each program keeps the whole listing under its own options and files, so it holds only if all agree.
    async fn kept(&self) -> Option<Arc<[Tool]>> {
        let is_of_use = self.may_offer_kept.load(Ordering::Relaxed)
            && self.members.iter().any(|member| member.listed_now().is_none());
        let first = self.members.first().filter(|_| is_of_use)?.kept().await?;
        for member in &self.members[1..] {
            member.kept().await.filter(|kept| *kept == first)?;
        }
        Some(first)
    }

    async fn list_models(&self, patience: Duration) -> Option<Arc<[Tool]>> {
        let members = || self.members.iter();
        let mut waiting = JoinSet::new();
        for member in members() {
            let member = Arc::clone(member);
            waiting.spawn(async move { drop(member.listed().await) });
        }
        let all = async { while waiting.join_next().await.is_some() {} };

        let is_complete = timeout(patience, all).await.is_ok();
        let mut toolsets = Vec::new();
        loop {
            toolsets.extend(members().filter_map(|it| it.listed_now()));
            if !toolsets.is_empty() || waiting.join_next().await.is_none() {
                break;
            }
        }
        self.may_offer_kept.store(false, Ordering::Relaxed);
        let changes = self.changes.clone();
        tokio::spawn(async move {
            while waiting.join_next().await.is_some() {
                changes.send_replace(());
            }
        });
        let has_all = toolsets.len() == self.members.len();
        // It takes long enough to hold up a call.
        let make = move || (!toolsets.is_empty()).then(|| listing::tools(&toolsets, is_complete));
        let tools = spawn_blocking(make).await.ok()??.into();
        let can_keep = members().all(|it| it.serving.served.source.can_keep_listing());
        if can_keep && has_all && self.note_stored(&tools) {
            members().for_each(|member| member.keep(&tools));
        }
        Some(tools)
    }

    /// Returns whether `tools` differ from what was stored before.
    fn note_stored(&self, tools: &Arc<[Tool]>) -> bool {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        stored.replace(Arc::clone(tools)).as_ref() != Some(tools)
    }
}
