//! Tells a person at a terminal how far learning has come.

use std::io::{IsTerminal, Write, stderr};

use crate::tools::Progress;

/// One line of standard error, which is cleared when this is dropped. indicatif would have every
/// start of a server load the C maths library.
#[derive(Default)]
pub(super) struct ProgressLine {
    width: usize,
}

impl ProgressLine {
    pub fn show(&mut self, Progress { learned, named }: Progress) {
        if named > 0 && stderr().is_terminal() {
            self.replace(&format!("learning {learned}/{named} commands"));
        }
    }

    fn replace(&mut self, text: &str) {
        self.width = self.width.max(text.len());
        // A terminal that has gone is no reason to stop.
        let _ = stderr().write_all(format!("{text:0$}\r", self.width).as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.width > 0 {
            self.replace("");
        }
    }
}
