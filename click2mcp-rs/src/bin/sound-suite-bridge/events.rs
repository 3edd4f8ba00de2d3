//! Splits a job's stream of events into lines, in bounded memory.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::backend::MAX_ANSWER_BYTES;

pub const MAX_LINE_BYTES: usize = 16 << 20;

pub enum Line {
    Whole(Vec<u8>),
    /// It was read to its end, and dropped.
    TooLong,
    /// It is longer than any answer may be, and its end was not waited for.
    Endless,
    EndOfStream,
}

/// tokio-util's codecs bound a line too, but their reader then holds back the lines that it has
/// already buffered until more arrive, and the last of them may be the result.
pub async fn next_line(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Line> {
    let (mut piece, mut dropped) = (Vec::new(), 0);
    loop {
        let count = stream.take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut piece).await?;
        if count < MAX_LINE_BYTES || piece.ends_with(b"\n") {
            return Ok(match (dropped, count) {
                (0, 0) => Line::EndOfStream,
                (0, _) => Line::Whole(piece),
                _ => Line::TooLong,
            });
        }
        dropped += count;
        if dropped > MAX_ANSWER_BYTES {
            return Ok(Line::Endless);
        }
        piece.clear();
    }
}
