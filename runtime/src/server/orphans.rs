//! Reaps orphans when we are a container's first process.
//!
//! Linux hands orphans to that process's main thread, while a child that we start belongs to the
//! thread that started it. The main thread starts none as it waits for the runtime, so by reaping
//! only its own it takes no exit status from a call, a probe or an app's handler.

use std::sync::mpsc::{Receiver, sync_channel};

use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};

pub(super) struct Reaper {
    exits: Receiver<()>,
}

impl Reaper {
    /// `None` on any thread but the main one of the first process.
    pub fn new(runtime: &Runtime) -> Option<Self> {
        // SAFETY: gettid takes no argument.
        if unsafe { libc::syscall(libc::SYS_gettid) } != 1 {
            return None;
        }
        let (announcer, exits) = sync_channel(1);
        runtime.spawn(async move {
            let Ok(mut signals) = signal(SignalKind::child()) else { return };
            loop {
                // If the channel is full, the reaper is about to look anyway.
                let _ = announcer.try_send(());
                let Some(()) = signals.recv().await else { return };
            }
        });
        Some(Self { exits })
    }

    /// Blocks until the runtime has ended.
    pub fn run(self) {
        let options = libc::WNOHANG | libc::__WNOTHREAD;
        for () in self.exits {
            // SAFETY: the status may be null.
            while unsafe { libc::waitpid(-1, std::ptr::null_mut(), options) } > 0 {}
        }
    }
}
