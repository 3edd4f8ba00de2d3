//! The limits that jq's process sets itself. The server has a deadline for it too.

use std::process::ExitStatus;
use std::{io, thread};

/// Enough for the deepest input that is read, and the deepest filter that fits a pipe.
const STACK_BYTES: usize = 256 << 20;
const MEMORY_BYTES: usize = 1 << 30;
/// Ends a filter that spins while the program is silent, or after the server was killed.
#[cfg(unix)]
const CPU_SECONDS: libc::rlim_t = 30;
/// What Rust says when it is refused memory.
const NO_MEMORY: &str = "memory allocation";

pub(super) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().map_err(|_| io::Error::other("a fault in jq's library"))
    })
}

/// Why the process died, given what it `said` on stderr.
pub(super) fn explain(status: ExitStatus, said: &str) -> String {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGXCPU) {
        return format!("it computed for over {CPU_SECONDS} s");
    }
    if said.contains(NO_MEMORY) {
        format!("it needed over {} MiB of memory", MEMORY_BYTES >> 20)
    } else if said.contains("overflowed its stack") {
        "it recursed too deeply".into()
    } else {
        format!("it ended with {status}")
    }
}

pub(super) fn apply() -> io::Result<()> {
    #[cfg(unix)]
    for (resource, most) in [
        (libc::RLIMIT_CORE, 0),
        (libc::RLIMIT_CPU, CPU_SECONDS),
        #[cfg(target_os = "linux")]
        (libc::RLIMIT_AS, (MEMORY_BYTES + STACK_BYTES) as libc::rlim_t),
    ] {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls get a pointer to a live `rlimit`.
        let is_set = unsafe {
            libc::getrlimit(resource, &raw mut limit) == 0 && {
                limit.rlim_cur = limit.rlim_cur.min(most);
                libc::setrlimit(resource, &raw const limit) == 0
            }
        };
        if !is_set {
            return Err(io::Error::last_os_error());
        }
    }
    #[cfg(target_os = "linux")]
    // SAFETY: this takes no pointer. The thread that started us waits for us, unless it is killed.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong)
    };
    // Elsewhere the system has no such limit on memory.
    #[cfg(not(target_os = "linux"))]
    thread::Builder::new().spawn(|| {
        while peak_bytes() <= MEMORY_BYTES {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        eprintln!("{NO_MEMORY}");
        std::process::abort()
    })?;
    Ok(())
}

#[cfg(all(unix, not(target_os = "linux")))]
fn peak_bytes() -> usize {
    // SAFETY: `rusage` is plain numbers, and the call gets a pointer to a live one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage
    };
    usage.ru_maxrss as usize * if cfg!(target_vendor = "apple") { 1 } else { 1024 }
}

#[cfg(windows)]
fn peak_bytes() -> usize {
    /// `PROCESS_MEMORY_COUNTERS`.
    #[derive(Default)]
    #[repr(C)]
    struct Counters {
        size_and_faults: [u32; 2],
        others: [usize; 7],
        peak_committed: usize,
    }
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn K32GetProcessMemoryInfo(process: isize, counters: *mut Counters, size: u32) -> i32;
    }
    const THIS_PROCESS: isize = -1;
    let mut counters = Counters::default();
    // SAFETY: the call gets a pointer to live counters, and their size.
    unsafe {
        K32GetProcessMemoryInfo(THIS_PROCESS, &raw mut counters, size_of::<Counters>() as u32)
    };
    counters.peak_committed
}
