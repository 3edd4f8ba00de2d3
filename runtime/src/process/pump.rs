//! Moving a child's input and output while something else decides when it ends.

use std::future::pending;
use std::io;
use std::pin::{Pin, pin};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdout};
use tokio::task::JoinHandle;

use super::child::Child;
use super::launcher::Input;
use super::stream::Stream;

/// How long to wait for the pipes to close after the child has exited. Its own output is in them
/// already; only a background process can hold them open.
const LINGER: Duration = Duration::from_millis(100);
/// More than two pipes can hold, so that a noisy background process cannot prolong the wait.
const MAX_BYTES_AFTER_EXIT: usize = 2 << 20;

/// The streams of a running child.
pub(super) struct Pump {
    stdout: Pipe<ChildStdout>,
    stderr: Pipe<ChildStderr>,
    feeder: Option<JoinHandle<()>>,
}

impl Pump {
    pub(super) fn start(
        command: Command,
        input: Input,
        is_sealed: bool,
    ) -> io::Result<(Child, Self)> {
        let stdin = match &input {
            Input::Nothing => Stdio::null(),
            Input::File(file) => file.try_clone()?.into(),
            Input::Text(_) | Input::Lifeline(_) => Stdio::piped(),
        };
        let mut child = Child::start(command, stdin, is_sealed)?;
        let feeder = child.stdin.take().map(|mut stdin| {
            tokio::spawn(async move {
                if let Input::Text(text) | Input::Lifeline(text) = &input {
                    // A program is free to exit without reading its input.
                    stdin.write_all(text.as_bytes()).await.ok();
                }
                if matches!(input, Input::Lifeline(_)) {
                    pending::<()>().await;
                }
            })
        });
        let (stdout, stderr) = (Pipe::new(child.stdout.take()), Pipe::new(child.stderr.take()));
        Ok((child, Self { stdout, stderr, feeder }))
    }

    /// Hands output to `sink` until `until` resolves.
    pub(super) async fn run<T>(
        &mut self,
        sink: &mut impl FnMut(Stream, &[u8]),
        until: impl Future<Output = T>,
    ) -> T {
        let mut until = pin!(until);
        loop {
            tokio::select! {
                outcome = &mut until => return outcome,
                (stream, bytes) = self.next() => sink(stream, bytes),
            }
        }
    }

    /// Closes the child's input, which also tells a remote shell to end its program.
    pub(super) fn close_input(&mut self) {
        if let Some(feeder) = self.feeder.take() {
            feeder.abort();
        }
    }

    /// Hands `sink` what the exited child left in the pipes.
    pub(super) async fn finish(mut self, sink: &mut impl FnMut(Stream, &[u8])) {
        let mut linger = pin!(tokio::time::sleep(LINGER));
        let mut read = 0;
        while !(self.stdout.has_ended && self.stderr.has_ended)
            && (read < MAX_BYTES_AFTER_EXIT || !Pin::as_ref(&linger).is_elapsed())
        {
            tokio::select! {
                biased;
                (stream, bytes) = self.next() => {
                    read += bytes.len();
                    sink(stream, bytes);
                }
                () = &mut linger => break,
            }
        }
        self.close_input();
        tokio::spawn(async move {
            // Closing takes long enough to let the result go out first.
            tokio::task::yield_now().await;
            tokio::join!(self.stdout.discard_the_rest(), self.stderr.discard_the_rest());
        });
    }

    /// The next piece of output, which is empty when a pipe closes.
    async fn next(&mut self) -> (Stream, &[u8]) {
        tokio::select! {
            bytes = self.stdout.read() => (Stream::Stdout, bytes),
            bytes = self.stderr.read() => (Stream::Stderr, bytes),
        }
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.close_input();
    }
}

struct Pipe<R> {
    reader: Option<R>,
    has_ended: bool,
    buffer: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Pipe<R> {
    fn new(reader: Option<R>) -> Self {
        Self { has_ended: reader.is_none(), reader, buffer: Vec::with_capacity(32 << 10) }
    }

    async fn read(&mut self) -> &[u8] {
        let Some(reader) = self.reader.as_mut().filter(|_| !self.has_ended) else {
            return pending().await;
        };
        self.buffer.clear();
        self.has_ended = !matches!(reader.read_buf(&mut self.buffer).await, Ok(1..));
        &self.buffer
    }

    /// Keeps reading for a background process, which SIGPIPE would kill if we closed the pipe.
    async fn discard_the_rest(&mut self) {
        while !self.has_ended {
            self.read().await;
        }
        self.reader = None;
    }
}
