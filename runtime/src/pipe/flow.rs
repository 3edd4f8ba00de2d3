//! How text moves from stage to stage, and what bounds it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::Error;

/// The most text that the stages of one pipe hold between them.
const MAX_HELD_BYTES: usize = 128 << 20;
pub(super) const PIECE_BYTES: usize = 64 << 10;

/// Some text, or why there is no more. A failure travels behind the text, so whether a `head`
/// sees one does not depend on timing.
pub(super) type Piece = Result<Vec<u8>, Error>;

pub(super) trait Stage: Send + Sync {
    fn run(&self, input: Input, output: &mut Output) -> Result<(), Halt>;
}

/// Why a stage ends before its input does.
#[derive(Debug)]
pub(super) enum Halt {
    /// Nobody reads on.
    Unwanted,
    Failed(String),
    /// An earlier stage failed.
    Upstream(Error),
}

pub(super) fn link() -> (Sender<Piece>, Receiver<Piece>) {
    mpsc::channel(4)
}

/// What the stages of one pipe share.
#[derive(Default)]
pub(super) struct Limits {
    held: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Limits {
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Long work asks this now and then.
    pub fn go_on(&self) -> Result<(), Halt> {
        if self.is_stopped.load(Ordering::Relaxed) { Err(Halt::Unwanted) } else { Ok(()) }
    }
}

/// A share of the memory that a pipe may hold.
pub(super) struct Claim {
    limits: Arc<Limits>,
    bytes: usize,
}

impl Claim {
    pub fn resize(&mut self, bytes: usize) -> Result<(), Halt> {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        if self.limits.held.fetch_add(change, Ordering::Relaxed).wrapping_add(change)
            > MAX_HELD_BYTES
        {
            return Err(Halt::Failed(format!(
                "it would have to hold over {} MiB; put grep or head -c before it",
                MAX_HELD_BYTES >> 20
            )));
        }
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.limits.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

pub(super) struct Input {
    pieces: Receiver<Piece>,
    pub limits: Arc<Limits>,
    /// The start of a line whose end has not come.
    open_line: Vec<u8>,
    claim: Claim,
}

impl Input {
    pub fn new(pieces: Receiver<Piece>, limits: &Arc<Limits>) -> Self {
        let claim = Claim { limits: Arc::clone(limits), bytes: 0 };
        Self { pieces, limits: Arc::clone(limits), open_line: Vec::new(), claim }
    }

    pub fn claim(&self) -> Claim {
        Claim { limits: Arc::clone(&self.limits), bytes: 0 }
    }

    /// The next bytes, cut anywhere.
    pub fn piece(&mut self) -> Result<Option<Vec<u8>>, Halt> {
        let piece = self.pieces.blocking_recv();
        self.limits.go_on()?;
        piece.transpose().map_err(Halt::Upstream)
    }

    /// The next whole lines. A last line gets the line end that it lacks.
    pub fn block(&mut self) -> Result<Option<Vec<u8>>, Halt> {
        while let Some(mut piece) = self.piece()? {
            self.claim.resize(self.open_line.len() + piece.len())?;
            let Some(last) = memchr::memrchr(b'\n', &piece) else {
                self.open_line.append(&mut piece);
                continue;
            };
            let mut block = std::mem::replace(&mut self.open_line, piece.split_off(last + 1));
            block.append(&mut piece);
            return Ok(Some(block));
        }
        if self.open_line.is_empty() {
            return Ok(None);
        }
        self.open_line.push(b'\n');
        Ok(Some(std::mem::take(&mut self.open_line)))
    }
}

/// The lines of a block, without their ends.
pub(super) fn lines(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', block)
        .map(move |end| &block[std::mem::replace(&mut start, end + 1)..end])
}

pub(super) struct Output {
    pieces: Sender<Piece>,
    buffer: Vec<u8>,
}

impl Output {
    pub fn new(pieces: Sender<Piece>) -> Self {
        Self { pieces, buffer: Vec::new() }
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<(), Halt> {
        while let Some((fits, rest)) = bytes.split_at_checked(PIECE_BYTES - self.buffer.len()) {
            self.buffer.extend_from_slice(fits);
            self.flush()?;
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    pub fn line(&mut self, line: &[u8]) -> Result<(), Halt> {
        self.write(line)?;
        self.write(b"\n")
    }

    /// A stage does this before it waits for input, so that a running call shows what it has.
    pub fn flush(&mut self) -> Result<(), Halt> {
        if self.buffer.is_empty() {
            return if self.pieces.is_closed() { Err(Halt::Unwanted) } else { Ok(()) };
        }
        self.pieces.blocking_send(Ok(std::mem::take(&mut self.buffer))).or(Err(Halt::Unwanted))
    }

    pub fn close(mut self, stage: &str, outcome: Result<(), Halt>) {
        self.flush().ok();
        let failure = match outcome {
            Ok(()) | Err(Halt::Unwanted) => return,
            Err(Halt::Failed(why)) => Error::new(format!("{stage}: {why}")),
            Err(Halt::Upstream(failure)) => failure,
        };
        self.pieces.blocking_send(Err(failure)).ok();
    }
}
