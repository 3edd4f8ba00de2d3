//! The async runtime, and the signals that end it.

use tokio_util::sync::CancellationToken;

use crate::toolbox::Context;

/// A main thread's usual stack, which in-process handlers may expect.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// Runs `work` to its end with a [terminal context](Context::terminal) that SIGINT and SIGTERM
/// cancel. It may be called from inside another runtime.
pub(crate) fn block_on<F: Future<Output: Send>>(
    work: impl FnOnce(Context) -> F + Send,
) -> F::Output {
    on_own_thread(|| async {
        let cancellation = CancellationToken::new();
        let mut signals = Signals::listen();
        let mut work = std::pin::pin!(work(Context::terminal(cancellation.clone())));
        loop {
            tokio::select! {
                outcome = &mut work => return outcome,
                () = signals.next() => {
                    // Work that ignores the first signal must not make the process immortal.
                    if cancellation.is_cancelled() {
                        std::process::exit(130);
                    }
                    cancellation.cancel();
                }
            }
        }
    })
}

/// One runtime thread answers faster than several, and a thread of its own lets us start inside
/// `#[tokio::main]`.
pub(super) fn on_own_thread<F: Future<Output: Send>>(work: impl FnOnce() -> F + Send) -> F::Output {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.expect("the system refused to start an async runtime");
    #[cfg(target_os = "linux")]
    let reaper = super::orphans::Reaper::new(&runtime);
    let run = || {
        let outcome = runtime.block_on(work());
        // A blocked read of a terminal would hold up an orderly shutdown.
        runtime.shutdown_background();
        outcome
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.expect("the system refused to start a thread");
        #[cfg(target_os = "linux")]
        if let Some(reaper) = reaper {
            reaper.run();
        }
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The signals that ask a process to leave. Once we listen, they no longer end it by themselves.
pub(super) struct Signals {
    #[cfg(unix)]
    streams: Vec<tokio::signal::unix::Signal>,
}

#[cfg(unix)]
impl Signals {
    pub fn listen() -> Self {
        use tokio::signal::unix::{SignalKind, signal};
        // SAFETY: all zeroes is a valid `sigaction`, and the call only fills it in.
        let is_under_nohup = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        };
        let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter();
        let kinds = kinds.chain((!is_under_nohup).then(SignalKind::hangup));
        Self { streams: kinds.filter_map(|kind| signal(kind).ok()).collect() }
    }

    pub async fn next(&mut self) {
        use std::task::Poll;
        std::future::poll_fn(|task| {
            let has_come = self.streams.iter_mut().any(|stream| stream.poll_recv(task).is_ready());
            if has_come { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

#[cfg(not(unix))]
impl Signals {
    pub fn listen() -> Self {
        Self {}
    }

    pub async fn next(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}
