//! The lines that the client has yet to read.

use std::io;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::streams::Output;
use crate::server::memory::InUse;

/// With this much unread, the outbox is full. It still takes the answers to work already begun.
const MAX_UNREAD_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct Outbox {
    lines: mpsc::UnboundedSender<Box<[u8]>>,
    unread_bytes: watch::Sender<usize>,
    broken: CancellationToken,
}

impl Outbox {
    /// Starts the task that writes to `output`.
    pub fn new(mut output: Output) -> Self {
        let (lines, mut queue) = mpsc::unbounded_channel::<Box<[u8]>>();
        let (unread_bytes, broken) = (watch::Sender::new(0), CancellationToken::new());
        let outbox = Self { lines, unread_bytes: unread_bytes.clone(), broken: broken.clone() };
        tokio::spawn(async move {
            let _break_on_return = broken.drop_guard();
            while let Some(line) = queue.recv().await {
                let _memory = InUse { bytes: line.len() };
                if write(&mut output, &line, &unread_bytes).await.is_err() {
                    return;
                }
            }
        });
        outbox
    }

    pub fn push(&self, json: impl Into<Vec<u8>>) {
        let mut line = json.into();
        line.push(b'\n');
        self.unread_bytes.send_modify(|unread| *unread += line.len());
        // If the writer has gone, `broken` tells.
        let _ = self.lines.send(line.into());
    }

    pub fn is_full(&self) -> bool {
        *self.unread_bytes.borrow() >= MAX_UNREAD_BYTES
    }

    pub async fn has_room(&self) {
        self.falls_below(MAX_UNREAD_BYTES).await;
    }

    pub async fn emptied(&self) {
        self.falls_below(1).await;
    }

    /// Resolves when the client has closed its end.
    pub async fn broken(&self) {
        self.broken.cancelled().await;
    }

    /// Resolves when nothing has been written for `period`.
    pub async fn stalled(&self, period: Duration) {
        let mut unread = self.unread_bytes.subscribe();
        while timeout(period, unread.changed()).await.is_ok() {}
    }

    async fn falls_below(&self, bytes: usize) {
        let mut unread = self.unread_bytes.subscribe();
        self.broken.run_until_cancelled(unread.wait_for(|unread| *unread < bytes)).await;
    }
}

/// Counts each piece, so that a client that reads a long line slowly is seen to be reading.
async fn write(
    output: &mut Output,
    mut line: &[u8],
    unread_bytes: &watch::Sender<usize>,
) -> io::Result<()> {
    while !line.is_empty() {
        let written = output.write_buf(&mut line).await?;
        if written == 0 {
            return Err(io::ErrorKind::WriteZero.into());
        }
        output.flush().await?;
        unread_bytes.send_modify(|unread| *unread -= written);
    }
    Ok(())
}
