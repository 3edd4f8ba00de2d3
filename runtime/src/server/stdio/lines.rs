//! Splits input into lines, in bounded memory.

use tokio::io::{AsyncBufReadExt, BufReader};

use super::streams::Input;
use crate::server::incoming::{Collector, Incoming};

const MAX_LINE_BYTES: usize = 16 << 20;

pub(super) struct Lines {
    input: BufReader<Input>,
    line: Collector,
}

impl Lines {
    pub fn new(input: Input) -> Self {
        Self { input: BufReader::new(input), line: Collector::new(MAX_LINE_BYTES) }
    }

    /// `None` at the end of input. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Incoming> {
        loop {
            let available = self.input.fill_buf().await.ok()?;
            if available.is_empty() {
                return (self.line.seen_bytes() > 0).then(|| self.take_line());
            }
            let end = available.iter().position(|&byte| byte == b'\n');
            let used_bytes = end.map_or(available.len(), |end| end + 1);
            self.line.push(&available[..end.unwrap_or(used_bytes)]);
            self.input.consume(used_bytes);
            if end.is_some() {
                return Some(self.take_line());
            }
        }
    }

    fn take_line(&mut self) -> Incoming {
        std::mem::replace(&mut self.line, Collector::new(MAX_LINE_BYTES)).finish()
    }
}
