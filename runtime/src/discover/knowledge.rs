//! What one learning of a program rests on, until the program changes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::cache::Stamp;
use super::learner::{HelpSource, Learner};
use super::observations::Observations;
use crate::log::log;
use crate::source::Check;
use crate::spec::Profile;

#[derive(Default)]
pub(super) struct Knowledge {
    pub observations: Observations,
    /// The name of the profile that applies, once one does.
    pub profile: OnceLock<String>,
    stamps: Mutex<Vec<Stamp>>,
    /// While the program is being learned from its help.
    help: Mutex<Option<Arc<HelpSource>>>,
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

    pub fn help(&self) -> Option<Arc<HelpSource>> {
        self.help.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_help(&self, source: Option<Arc<HelpSource>>) {
        *self.help.lock().unwrap_or_else(PoisonError::into_inner) = source;
    }

    pub fn is_refuted(&self) -> bool {
        self.is_refuted.load(Ordering::Relaxed)
    }

    pub fn holds(&self, learner: &Learner, check: &Check) -> bool {
        if !self.stamps.lock().unwrap_or_else(PoisonError::into_inner).iter().all(Stamp::holds) {
            log(|| "check: one of the program's files has changed".into());
            return false;
        }
        let observe =
            |subject: &_, timeout| learner.observe(self.profile().as_ref(), subject, timeout);
        if !self.is_refuted() && !self.observations.hold(check, observe) {
            log(|| "check: the program no longer answers as it did".into());
            self.is_refuted.store(true, Ordering::Relaxed);
        }
        !self.is_refuted()
    }
}
