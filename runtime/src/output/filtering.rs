//! Passes a call's stdout through its pipe while the program runs.

use std::future::pending;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::Error;
use crate::pipe::{Flowing, Pipe};

/// With this much waiting for the pipe, the program is made to wait too.
const MAX_BACKLOG_BYTES: usize = 256 << 10;
/// How long a pipe may keep the program, and then the result, waiting in all.
const PATIENCE: Duration = Duration::from_secs(30);

/// What the program has printed and the pipe has not yet taken.
#[derive(Default)]
struct Backlog {
    bytes: Vec<u8>,
    /// No more is added: the program has ended, or the pipe has all that it wants.
    is_closed: bool,
    has_program_ended: bool,
}

impl Backlog {
    fn is_full(&self) -> bool {
        self.bytes.len() >= MAX_BACKLOG_BYTES
    }

    fn keeps_waiting(&self) -> bool {
        self.is_full() || self.has_program_ended
    }
}

#[derive(Default)]
pub(super) struct Filtering {
    backlog: watch::Sender<Backlog>,
    is_behind: watch::Sender<bool>,
}

impl Filtering {
    pub(super) fn push(&self, mut bytes: Vec<u8>) {
        if !bytes.is_empty() && !self.backlog.borrow().is_closed {
            self.change(|backlog| backlog.bytes.append(&mut bytes));
        }
    }

    pub(super) fn end_input(&self) {
        self.change(|backlog| (backlog.is_closed, backlog.has_program_ended) = (true, true));
    }

    /// Drops what waits and all that follows, so that the program runs on to its end.
    pub(super) fn discard_input(&self) {
        self.change(|backlog| (backlog.is_closed, backlog.bytes) = (true, Vec::new()));
    }

    pub(super) fn is_behind(&self) -> watch::Receiver<bool> {
        self.is_behind.subscribe()
    }

    /// Hands what `pipe` lets through to `take`. Dropping this future stops the pipe.
    pub(super) async fn run(&self, pipe: Pipe, mut take: impl FnMut(&[u8])) -> Result<(), Error> {
        let Flowing { input, mut output, stopper: _stopper } = pipe.start()?;
        let feed = async {
            let mut backlog = self.backlog.subscribe();
            loop {
                backlog.wait_for(|it| it.is_closed || !it.bytes.is_empty()).await.ok();
                let Ok(room) = input.reserve().await else { break };
                let mut bytes = Vec::new();
                self.change(|backlog| std::mem::swap(&mut bytes, &mut backlog.bytes));
                if bytes.is_empty() {
                    break;
                }
                room.send(Ok(bytes));
            }
            drop(input);
            self.discard_input();
            pending().await
        };
        let drain = async {
            while let Some(piece) = output.recv().await {
                take(&piece?);
            }
            Ok(())
        };
        tokio::select! {
            outcome = drain => outcome,
            never = feed => never,
            () = self.until_out_of_patience() => {
                Err(Error::new(format!("it took over {} s", PATIENCE.as_secs())))
            }
        }
    }

    /// The time that the pipe spends waiting for the program is not held against it.
    async fn until_out_of_patience(&self) {
        let (mut backlog, mut left) = (self.backlog.subscribe(), PATIENCE);
        while !left.is_zero() {
            backlog.wait_for(Backlog::keeps_waiting).await.ok();
            let since = Instant::now();
            timeout(left, backlog.wait_for(|it| !it.keeps_waiting())).await.ok();
            left = left.saturating_sub(since.elapsed());
        }
    }

    fn change(&self, change: impl FnOnce(&mut Backlog)) {
        self.backlog.send_modify(change);
        let is_full = self.backlog.borrow().is_full();
        self.is_behind.send_if_modified(|was| std::mem::replace(was, is_full) != is_full);
    }
}
