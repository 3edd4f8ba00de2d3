//! One stream on its way in: sniffed, cleaned, masked and stored.

use std::sync::Arc;

#[cfg(feature = "wrap")]
use encoding_rs::{Decoder, Encoding};

use super::sniff;
use super::spool::Spool;
use crate::process::Stream;
use crate::secrets::{Masking, Redactor};
use crate::text::Cleaner;

/// The most characters of a line that progress reports.
const MAX_PROGRESS_CHARS: usize = 200;

pub(super) struct Capture {
    pub spool: Spool,
    /// The raw start of the stream, until it is known to be text or not.
    sample: Option<Vec<u8>>,
    binary_type: Option<&'static str>,
    cleaner: Cleaner,
    pub redactor: Arc<Redactor>,
    masking: Masking,
    /// Present if the stream began with a byte order mark.
    #[cfg(feature = "wrap")]
    decoder: Option<Decoder>,
    /// The text that was stored since it was last taken, if a pipe wants it.
    pub copy: Option<Vec<u8>>,
}

impl Capture {
    pub(super) fn new(stream: Stream, redactor: Arc<Redactor>, spool: Spool) -> Self {
        Self {
            spool,
            sample: Some(Vec::new()),
            binary_type: None,
            cleaner: Cleaner::new(stream == Stream::Stderr),
            redactor,
            masking: Masking::default(),
            #[cfg(feature = "wrap")]
            decoder: None,
            copy: None,
        }
    }

    pub(super) fn push(&mut self, mut bytes: &[u8]) {
        #[cfg(feature = "wrap")]
        if self.sample.as_ref().is_some_and(Vec::is_empty)
            && let Some((encoding, _)) = Encoding::for_bom(bytes)
        {
            self.decoder = Some(encoding.new_decoder());
        }
        if let Some(sample) = &mut self.sample {
            // It counts as text meanwhile, so that a slow program's first lines can be shown.
            let (start, rest) = bytes.split_at(bytes.len().min(sniff::SAMPLE - sample.len()));
            sample.extend_from_slice(start);
            self.write(start);
            if rest.is_empty() {
                return;
            }
            self.decide();
            bytes = rest;
        }
        self.write(bytes);
    }

    pub(super) fn finish(&mut self) {
        self.decide();
        let cleaner = std::mem::replace(&mut self.cleaner, Cleaner::new(false));
        self.mask_and_store(cleaner.open_line(), true);
    }

    /// The stream's media type, unless it is text.
    pub(super) fn binary_type(&self) -> Option<&'static str> {
        self.binary_type.or_else(|| self.sniff(self.sample.as_ref()?))
    }

    /// What is safe to show of the line that is still being written.
    pub(super) fn open_line(&self) -> Vec<u8> {
        let mut line = Vec::new();
        self.redactor.push(&mut self.masking.clone(), self.cleaner.open_line(), false, &mut line);
        line
    }

    /// The last line, or frame of a line, that says something.
    pub(super) fn latest_line(&self) -> Option<String> {
        const LOOK_BACK: usize = 2048;
        if self.binary_type().is_some() {
            return None;
        }
        let mut end = self.spool.read(self.spool.len().saturating_sub(LOOK_BACK as u64), LOOK_BACK);
        end.extend(self.open_line());
        let end = String::from_utf8_lossy(&end);
        let line = end.rsplit(['\n', '\r']).map(str::trim).find(|line| !line.is_empty())?;
        Some(line.chars().take(MAX_PROGRESS_CHARS).collect())
    }

    /// Data may start as a byte order mark does, so the mark counts only if text follows it.
    fn sniff(&self, sample: &[u8]) -> Option<&'static str> {
        #[cfg(feature = "wrap")]
        if self.decoder.is_some()
            && let Some((encoding, _)) = Encoding::for_bom(sample)
            && let (text, _) = encoding.decode_with_bom_removal(sample)
            // The sample may end inside a character.
            && !text.trim_end_matches('\u{fffd}').contains('\u{fffd}')
        {
            return sniff::binary_type(text.as_bytes());
        }
        sniff::binary_type(sample)
    }

    fn decide(&mut self) {
        let Some(sample) = self.sample.take() else { return };
        self.binary_type = self.sniff(&sample);
        if self.binary_type.is_some() {
            self.spool.restart();
            self.copy = None;
            (self.cleaner, self.masking) = (Cleaner::new(false), Masking::default());
            self.write(&sample);
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.binary_type.is_some() {
            return self.mask_and_store(bytes, false);
        }
        #[cfg(feature = "wrap")]
        let decoded = self.decoder.as_mut().map(|decoder| {
            let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
            let mut text = String::with_capacity(room);
            let _ = decoder.decode_to_string(bytes, &mut text, false);
            text
        });
        #[cfg(feature = "wrap")]
        let bytes = decoded.as_ref().map_or(bytes, String::as_bytes);
        let mut text = Vec::with_capacity(bytes.len());
        self.cleaner.push(bytes, &mut text);
        self.mask_and_store(&text, false);
    }

    fn mask_and_store(&mut self, bytes: &[u8], last: bool) {
        let mut masked = Vec::with_capacity(bytes.len());
        self.redactor.push(&mut self.masking, bytes, last, &mut masked);
        self.spool.push(&masked);
        if let Some(copy) = &mut self.copy {
            copy.append(&mut masked);
        }
    }
}
