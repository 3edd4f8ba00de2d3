//! The listing of an earlier start, which is offered while the model is still being read.
//! The listing that is made from the model replaces it, so a stale one does not last.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::listing::MAX_TOOLS;
use super::serving::Serving;
use crate::toolbox::Tool;

#[derive(Serialize, Deserialize)]
pub(super) struct KeptListing {
    pub summary: Option<String>,
    pub tools: Arc<[Tool]>,
}

impl KeptListing {
    pub fn load(serving: &Serving) -> Option<Self> {
        serde_json::from_str(&serving.served.source.kept_listing(&key(serving)?)?).ok()
    }

    pub fn store(&self, serving: &Serving) {
        // One of every command would cost more to write than it saves.
        let key = key(serving).filter(|_| self.tools.len() <= MAX_TOOLS);
        if let Some((key, Ok(text))) = key.map(|key| (key, serde_json::to_string(self))) {
            serving.served.source.keep_listing(&key, &text);
        }
    }
}

/// All that shapes a listing, apart from the model. A verb lists nothing.
fn key(serving: &Serving) -> Option<String> {
    let Serving { served, settings, confines_reads, .. } = serving;
    let set = served.set.as_ref().map(|set| (&set.name, &set.programs));
    let shape = (&settings.tools, &settings.rules, serving.limits(), confines_reads, set);
    (settings.jobs.outlives_calls && served.source.can_keep_listing()).then(|| format!("{shape:?}"))
}
