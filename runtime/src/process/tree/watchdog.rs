//! A second process that ends our running trees if we die without ending them.
//!
//! It is forked once, with the first tree, and sleeps on a pipe that only our death closes. The
//! trees are listed in memory that both share, so a call neither forks nor wakes it. It starts no
//! program: an image may have no shell, and an app's own `main` may do anything.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use super::Mark;
use super::members::Members;
use crate::process::child::GRACE_AT_EXIT;

/// Trees past this many at once go unwatched.
const MAX_TREES: usize = 4096;
const POLL_PERIOD: Duration = Duration::from_millis(50);

/// One running tree. Zero stands for none in both fields.
struct Slot {
    mark: AtomicU64,
    group: AtomicI32,
}

static SLOTS: LazyLock<&[Slot]> = LazyLock::new(|| {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
    // SAFETY: the mapping is new, aligned and never unmapped, and zeroes are valid slots.
    unsafe {
        let start = libc::mmap(ptr::null_mut(), MAX_TREES * size_of::<Slot>(), access, kind, -1, 0);
        if start == libc::MAP_FAILED {
            return &[];
        }
        libc::atexit(dismiss);
        std::slice::from_raw_parts(start.cast(), MAX_TREES)
    }
});

static WATCHDOG: Mutex<Option<Watchdog>> = Mutex::new(None);

/// Until this is dropped, our death ends the tree.
pub(super) struct Watch(&'static Slot);

impl Watch {
    pub fn begin(mark: Mark) -> Option<Self> {
        // When a container's first process dies, the kernel ends all the others.
        if std::process::id() == 1 {
            return None;
        }
        let slots = *SLOTS;
        let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
        if !watchdog.as_ref().is_some_and(Watchdog::is_running) {
            *watchdog = Watchdog::start(slots).ok();
        }
        let claim = |slot: &&Slot| slot.mark.compare_exchange(0, mark.0, SeqCst, SeqCst).is_ok();
        slots.iter().find(claim).map(Self)
    }

    pub fn set_group(&self, group: Option<i32>) {
        self.0.group.store(group.unwrap_or(0), SeqCst);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.set_group(None);
        self.0.mark.store(0, SeqCst);
    }
}

struct Watchdog {
    pid: i32,
    _lifeline: PipeWriter,
}

impl Watchdog {
    fn start(slots: &[Slot]) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        // SAFETY: the child never returns, and shares no lock with other threads but the
        // allocator's, which allocators hand over in their own fork handlers.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    let _ = std::panic::catch_unwind(|| watch(reader, slots));
                    libc::_exit(0)
                }
                pid => Ok(Self { pid, _lifeline: writer }),
            }
        }
    }

    /// Reaps it if it is not.
    fn is_running(&self) -> bool {
        // SAFETY: the status may be null.
        unsafe { libc::waitpid(self.pid, ptr::null_mut(), libc::WNOHANG) == 0 }
    }
}

/// Reaps a watchdog that has nothing to do at our exit, since not every init would.
extern "C" fn dismiss() {
    if let Ok(Some(watchdog)) = WATCHDOG.try_lock().as_deref()
        && SLOTS.iter().all(|slot| slot.mark.load(SeqCst) == 0)
        && watchdog.is_running()
    {
        // SAFETY: the status may be null.
        unsafe {
            libc::kill(watchdog.pid, libc::SIGKILL);
            libc::waitpid(watchdog.pid, ptr::null_mut(), 0);
        }
    }
}

/// The whole life of the forked process.
fn watch(mut lifeline: PipeReader, slots: &[Slot]) {
    detach(lifeline.as_raw_fd());
    if io::copy(&mut lifeline, &mut io::sink()).is_err() {
        return;
    }
    let read = |slot: &Slot| {
        let (mark, group) = (slot.mark.load(SeqCst), slot.group.load(SeqCst));
        (mark != 0).then(|| Members::new(Mark(mark), (group != 0).then_some(group)))
    };
    let mut trees: Vec<_> = slots.iter().filter_map(read).collect();
    trees.iter_mut().for_each(Members::terminate);
    let deadline = Instant::now() + GRACE_AT_EXIT;
    while Instant::now() < deadline && !trees.iter_mut().all(Members::has_ended) {
        thread::sleep(POLL_PERIOD);
    }
    trees.iter_mut().for_each(Members::kill);
}

/// Gets out of the way of whatever is aimed at the server, be it by group, terminal or name, and
/// lets go of its folder, streams and port.
fn detach(kept: RawFd) {
    // SAFETY: the set is ours and the strings are static. Whatever owns the other descriptors is
    // never used or dropped in this process.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, ptr::null_mut());
        libc::setsid();
        libc::chdir(c"/".as_ptr());
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"call-watchdog".as_ptr());

        let mut end = kept;
        #[cfg(target_os = "linux")]
        let are_closed = libc::syscall(libc::SYS_close_range, kept + 1, u32::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let are_closed = false;
        if !are_closed {
            // Some containers allow a billion.
            end = libc::sysconf(libc::_SC_OPEN_MAX).clamp(1 << 10, 1 << 20) as RawFd;
        }
        for descriptor in (0..end).filter(|&descriptor| descriptor != kept) {
            libc::close(descriptor);
        }
        // What is opened later must not pass for a standard stream.
        for _ in 0..3 {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
    }
}
