//! What one learning of a program rests on, until the program changes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use super::cache::{Cache, Stamp, StoredModel};
use super::learner::{HelpSource, Learner};
use super::observations::Observations;
use super::parts::PartSource;
use crate::log::log;
use crate::source::Check;
use crate::spec::Profile;

/// Where a part of the model comes from, until the whole is at hand.
#[derive(Clone)]
pub(super) enum PartsFrom {
    Help(Arc<HelpSource>),
    Parser(Arc<PartSource>),
    Cache(Arc<StoredModel>),
}

#[derive(Default)]
pub(super) struct Knowledge {
    pub observations: Observations,
    /// The name of the profile that applies, once one does.
    pub profile: OnceLock<String>,
    /// Where what is learned is kept, and the files that it rests on. `None` if it is not fit to keep.
    stored: Mutex<Option<(Cache, Stamp)>>,
    stamps: Mutex<Vec<Stamp>>,
    parts_from: Mutex<Option<PartsFrom>>,
    /// The program answers otherwise now, though its files are the same.
    is_refuted: AtomicBool,
}

impl Knowledge {
    pub fn profile(&self) -> Option<Profile> {
        Profile::for_name(self.profile.get()?)
    }

    pub fn watch(&self, stamp: Stamp) {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).push(stamp);
    }

    /// Watches those of `files` that are not watched yet. They were read after `since`.
    pub fn watch_more(&self, files: &[PathBuf], since: SystemTime) {
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        let watched: HashSet<_> = stamps.iter().flat_map(Stamp::files).collect();
        let new: Vec<_> = files.iter().filter(|file| !watched.contains(file)).cloned().collect();
        stamps.extend((!new.is_empty()).then(|| Stamp::as_read(new, since)));
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        stamps.iter().flat_map(Stamp::files).cloned().collect()
    }

    pub fn stored(&self) -> Option<(Cache, Stamp)> {
        self.stored.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_stored(&self, place: Option<(Cache, Stamp)>) {
        *self.stored.lock().unwrap_or_else(PoisonError::into_inner) = place;
    }

    pub fn parts_from(&self) -> Option<PartsFrom> {
        self.parts_from.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_parts_from(&self, source: Option<PartsFrom>) {
        *self.parts_from.lock().unwrap_or_else(PoisonError::into_inner) = source;
    }

    /// Makes the work that is still under way run out.
    pub fn abandon(&self) {
        match self.parts_from() {
            Some(PartsFrom::Help(source)) => source.answers.abandon(),
            Some(PartsFrom::Parser(source)) => source.answers.abandon(),
            Some(PartsFrom::Cache(_)) | None => {}
        }
    }

    pub fn is_refuted(&self) -> bool {
        self.is_refuted.load(Ordering::Relaxed)
    }

    pub fn holds(&self, learner: &Learner, check: &Check) -> bool {
        if !self.stamps.lock().unwrap_or_else(PoisonError::into_inner).iter().all(Stamp::holds) {
            log(|| "check: one of the program's files has changed".into());
            return false;
        }
        let observe = |before: &_| learner.observe(self.profile().as_ref(), before);
        if !self.is_refuted() && !self.observations.hold(check, observe) {
            log(|| "check: the program no longer answers as it did".into());
            self.is_refuted.store(true, Ordering::Relaxed);
        }
        !self.is_refuted()
    }
}
