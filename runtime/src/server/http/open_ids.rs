//! The requests of each session that have no answer yet. rmcp would hand one's result to another of the same id.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::HeaderValue;
use rmcp::model::RequestId;

type Key = (HeaderValue, RequestId);

#[derive(Clone, Default)]
pub(super) struct OpenIds(Arc<Mutex<HashSet<Key>>>);

/// Frees the id when it is dropped.
pub(super) struct OpenId(OpenIds, Key);

impl OpenIds {
    /// `None` if `id` is open in this session already.
    pub fn open(&self, session: &HeaderValue, id: RequestId) -> Option<OpenId> {
        let key = (session.clone(), id);
        let is_new = self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone());
        is_new.then(|| OpenId(self.clone(), key))
    }
}

impl Drop for OpenId {
    fn drop(&mut self) {
        let Self(OpenIds(all), key) = self;
        all.lock().unwrap_or_else(PoisonError::into_inner).remove(key);
    }
}
