//! From what a program printed to what a model reads.
//!
//! Each stream is cleaned, masked and stored as it arrives, so a secret is never stored and no cut
//! can split one. Results and pages are then views of that store. A pipe gets stdout as it was
//! stored, and what it lets through is cleaned and masked again, since jq can decode a secret.

mod capture;
mod excerpt;
mod filtering;
mod handles;
mod json;
mod paging;
#[cfg(feature = "pictures")]
mod picture;
mod question;
mod quota;
mod render;
mod search;
mod sniff;
mod spool;
mod store;
mod transcript;
mod typed;
mod validate;
mod written;

use std::sync::Arc;

use crate::pipe::Pipe;
use crate::process::Stream;
use crate::secrets::Redactor;
pub use json::exact_json;
pub(crate) use paging::ReadRequest;
pub(crate) use store::OutputStore;
pub(crate) use transcript::{Advice, Occasion, Transcript};
pub(crate) use typed::{typed_reply, typed_schema};
pub(crate) use written::NamedFiles;

/// The output of one program's calls.
#[derive(Clone)]
pub(crate) struct Outputs {
    /// The most characters in a result.
    max_chars: usize,
    redactor: Arc<Redactor>,
    /// The programs of a set share it.
    store: Arc<OutputStore>,
}

impl Outputs {
    pub(crate) fn new(max_chars: usize, redactor: Arc<Redactor>, store: Arc<OutputStore>) -> Self {
        Self { max_chars, redactor, store }
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// An empty transcript for a new call.
    pub(crate) fn begin(
        &self,
        settings: &crate::model::Settings,
        advice: Vec<Advice>,
        pipe: Option<Pipe>,
    ) -> Arc<Transcript> {
        let capture = |stream| {
            let spool = spool::Spool::new(excerpt::most_bytes(self.max_chars), &self.store);
            capture::Capture::new(stream, Arc::clone(&self.redactor), spool)
        };
        let transcript =
            |advice| Transcript::new(Stream::BOTH.map(capture), self.max_chars, settings, advice);
        Arc::new(match pipe.filter(|pipe| !pipe.is_empty()) {
            Some(pipe) => transcript(advice).through(pipe, transcript(Vec::new())),
            None => transcript(advice),
        })
    }

    /// Forgets all kept output, and with it the files.
    pub(crate) fn clear(&self) {
        self.store.clear();
    }
}
