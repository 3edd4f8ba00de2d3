//! Splits a diff into the patches of its files as it arrives, in bounded memory.

use cli2mcp::process::Wanted;

pub struct Patches<F> {
    max_bytes: usize,
    take: F,
    patch: Vec<u8>,
    line: Vec<u8>,
}

impl<F: FnMut(&str)> Patches<F> {
    /// `take` gets each patch, or the first `max_bytes` of a longer one.
    pub fn new(max_bytes: usize, take: F) -> Self {
        Self { max_bytes, take, patch: Vec::new(), line: Vec::new() }
    }

    pub fn read(&mut self, bytes: &[u8]) -> Wanted {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            self.line.truncate(self.max_bytes);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Wanted::More
    }

    /// Ends one diff, after which another may be read.
    pub fn finish(&mut self) {
        self.end_line();
        self.end_patch();
    }

    fn end_line(&mut self) {
        if self.line.starts_with(b"diff --") {
            self.end_patch();
        }
        self.patch.append(&mut self.line);
        self.patch.truncate(self.max_bytes);
    }

    fn end_patch(&mut self) {
        if !self.patch.is_empty() {
            (self.take)(&String::from_utf8_lossy(&self.patch));
            self.patch.clear();
        }
    }
}
