//! From what a program printed to what a model reads.
//!
//! Each stream is cleaned, masked and stored as it arrives, so a secret is never stored and no cut
//! can split one. Results and pages are then views of that store.

mod capture;
mod excerpt;
mod json;
mod read_tool;
mod render;
mod search;
mod sniff;
mod spool;
mod store;
mod transcript;
mod typed;
mod validate;

use std::sync::Arc;

use crate::secrets::Redactor;
pub use json::exact_json;
pub(crate) use transcript::{Advice, Ending, Transcript};
pub use typed::{typed_reply, typed_schema};

/// One of a program's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    const BOTH: [Self; 2] = [Self::Stdout, Self::Stderr];

    fn name(self) -> &'static str {
        match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
        }
    }
}

/// The output of all of a server's calls.
pub(crate) struct Outputs {
    /// The most characters in a result.
    max_chars: usize,
    /// Calls may run on after they have returned.
    detaches: bool,
    redactor: Arc<Redactor>,
    store: Arc<store::OutputStore>,
}

impl Outputs {
    pub(crate) fn new(max_chars: usize, detaches: bool, redactor: Redactor) -> Self {
        Self { max_chars, detaches, redactor: Arc::new(redactor), store: Arc::default() }
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// An empty transcript for a new call.
    pub(crate) fn begin(
        &self,
        settings: &crate::model::Settings,
        advice: Vec<Advice>,
    ) -> Arc<Transcript> {
        let capture = |stream| {
            let spool = spool::Spool::new(excerpt::most_bytes(self.max_chars), &self.store);
            capture::Capture::new(stream, Arc::clone(&self.redactor), spool)
        };
        Arc::new(Transcript::new(Stream::BOTH.map(capture), settings, advice))
    }

    /// Forgets all kept output, and with it the files.
    pub(crate) fn clear(&self) {
        self.store.clear();
    }
}

/// Whether `byte` is a later byte of a UTF-8 character.
pub(crate) fn continues_character(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}
