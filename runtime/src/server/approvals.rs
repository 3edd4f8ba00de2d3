//! Questions that are out with clients of the 2026 era, which answer by calling again.
//!
//! What such a client sends back is untrusted, so it gets only a random ticket, good for one use
//! with the very call and question that it was issued for.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::secrets::random_word;

const LIFETIME: Duration = Duration::from_secs(15 * 60);
const MAX_TICKETS: usize = 1024;

#[derive(Default)]
pub(super) struct Approvals {
    /// Its key is secret, so no client can find two calls that hash alike.
    hasher: RandomState,
    tickets: Mutex<VecDeque<Ticket>>,
}

struct Ticket {
    word: String,
    subject: u64,
    issued: Instant,
}

impl Approvals {
    pub fn fingerprint(&self, subject: impl Hash) -> u64 {
        self.hasher.hash_one(subject)
    }

    pub fn issue(&self, subject: u64) -> String {
        let word = random_word::<24>();
        let mut tickets = self.tickets();
        if tickets.len() == MAX_TICKETS {
            tickets.pop_front();
        }
        tickets.push_back(Ticket { word: word.clone(), subject, issued: Instant::now() });
        word
    }

    /// Uses the ticket up, and says whether it was good for `subject`.
    pub fn redeem(&self, word: &str, subject: u64) -> bool {
        let mut tickets = self.tickets();
        let ticket = tickets
            .iter()
            .position(|ticket| ticket.word == word)
            .and_then(|index| tickets.remove(index));
        ticket.is_some_and(|ticket| ticket.subject == subject && ticket.issued.elapsed() < LIFETIME)
    }

    fn tickets(&self) -> MutexGuard<'_, VecDeque<Ticket>> {
        self.tickets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
