//! The sandbox of Linux. Landlock confines writes and signals. A seccomp filter refuses sockets,
//! and sends changes of mode, owner, times and attributes, which Landlock ignores, to a broker.
//!
//! Without Landlock only probes are confined, and the filter sends the broker every call that
//! changes a file or sends a signal.

mod bpf;
mod broker;
mod descriptors;
mod filter;
mod handover;
mod listener;
mod loader;
mod pair;
mod registers;
mod ruleset;
mod system;
#[cfg(test)]
mod tests;
mod tracer;

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use libc::{c_long, c_ulong, sock_filter};

use super::{Purpose, Rules};
use system::{NO_LANDLOCK, Route, checked, die_with_parent};

/// The capabilities that a child of root keeps: those over files and identities (0 to 7), low
/// ports (10) and raw sockets (13). The rest could set the clock, load a module or reboot.
const KEPT_CAPABILITIES: u32 = 0xff | 1 << 10 | 1 << 13;

const LANDLOCK_WITH_SOCKET_PATHS: c_long = 9;

pub(crate) struct Sandbox(Arc<Prepared>);

/// Everything is built before the fork, because the child must not allocate.
struct Prepared {
    rules: Rules,
    route: Route,
    brokered_filter: Vec<sock_filter>,
    landlock: Option<Landlock>,
}

struct Landlock {
    ruleset: OwnedFd,
    /// For when the kernel gives us no listener, since an outer sandbox has the only one.
    plain_filter: Vec<sock_filter>,
}

impl Sandbox {
    #[cfg(feature = "wrap")]
    pub(crate) const BARS_SOCKETS: bool = true;

    pub(crate) fn check(purpose: Purpose) -> io::Result<()> {
        means(purpose).map(drop)
    }

    pub(crate) fn new(rules: Rules) -> io::Result<Self> {
        let (version, route) = means(rules.purpose)?;
        Self::with(rules, version, route)
    }

    fn with(rules: Rules, landlock_version: c_long, route: Route) -> io::Result<Self> {
        let mut rules = rules.resolved();
        if rules.purpose == Purpose::Root {
            // Named semaphores are files there, and process pools need them.
            rules.writable.extend(Path::new("/dev/shm").canonicalize());
        }
        rules.own_sockets &= landlock_version >= LANDLOCK_WITH_SOCKET_PATHS;
        let landlock = if landlock_version == NO_LANDLOCK {
            None
        } else {
            let ruleset = ruleset::build(&rules).map_err(io::Error::other)?;
            Some(Landlock {
                ruleset: ruleset
                    .ok_or_else(|| io::Error::other("Landlock enforces nothing here"))?,
                plain_filter: filter::build(&rules, landlock_version, None),
            })
        };
        let brokered_filter = filter::build(&rules, landlock_version, Some(route));
        Ok(Self(Arc::new(Prepared { rules, route, brokered_filter, landlock })))
    }

    pub(crate) fn command(&self, executable: &Path) -> io::Result<Command> {
        let (ours, theirs) = UnixStream::pair()?;
        let (rules, route) = (self.0.rules.clone(), self.0.route);
        std::thread::Builder::new().name("sandbox broker".into()).spawn(move || match route {
            Route::Listener => listener::serve(ours, &rules),
            Route::Tracer => tracer::serve(ours, &rules),
        })?;
        let mut command = Command::new(executable);
        let prepared = Arc::clone(&self.0);
        // SAFETY: `enter` makes system calls only; it neither allocates nor locks.
        unsafe { command.pre_exec(move || prepared.enter(&theirs)) };
        Ok(command)
    }

    pub(crate) fn is_sealed(&self) -> bool {
        self.0.rules.purpose == Purpose::Probe
    }
}

impl Prepared {
    /// Confines the calling process, between fork and exec.
    fn enter(&self, broker: &UnixStream) -> io::Result<()> {
        if self.rules.purpose == Purpose::Probe {
            // SAFETY: setsid takes no pointer.
            checked(unsafe { libc::setsid() }.into())?;
            // A probe's thread waits for it, so this fires only if we are killed.
            die_with_parent();
        }
        if self.route == Route::Tracer {
            tracer::submit(broker)?;
        }
        // A descriptor that we inherited would be a way round every rule.
        descriptors::close_on_exec()?;
        let (on, unused): (c_ulong, c_ulong) = (1, 0);
        // SAFETY: only setrlimit takes a pointer, which it reads.
        unsafe {
            checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused).into())?;
            checked(match &self.landlock {
                Some(Landlock { ruleset, .. }) => {
                    libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
                }
                // The kernel writes a core dump by itself, unseen by any filter.
                None => {
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
                        .into()
                }
            })?;
        }
        drop_capabilities()?;
        if self.route == Route::Tracer {
            return bpf::install(&self.brokered_filter, 0).map(drop);
        }
        match (listener::install(&self.brokered_filter), &self.landlock) {
            (Ok(listener), _) => handover::send(broker.as_raw_fd(), listener),
            (Err(_), Some(landlock)) => bpf::install(&landlock.plain_filter, 0).map(drop),
            (Err(error), None) => Err(error),
        }
    }
}

/// The version of Landlock and the route with which this system can enforce `purpose`.
fn means(purpose: Purpose) -> io::Result<(c_long, Route)> {
    static WORKING_ROUTE: OnceLock<Option<Route>> = OnceLock::new();
    if !bpf::is_available() {
        return Err(io::Error::other("seccomp is off or missing"));
    }
    let version = match ruleset::landlock_version() {
        Err(error) if purpose != Purpose::Probe => return Err(error),
        version => version.unwrap_or(NO_LANDLOCK),
    };
    let route = WORKING_ROUTE.get_or_init(|| {
        let is_sure = version != NO_LANDLOCK && has_listener_for_sure();
        [Route::Listener, Route::Tracer].into_iter().find(|&route| is_sure || works(version, route))
    });
    match (*route, purpose) {
        (Some(route), _) => Ok((version, route)),
        // Its plain filter refuses what the broker would judge, and a probe can do without that.
        (None, Purpose::Probe) if version != NO_LANDLOCK => Ok((version, Route::Listener)),
        (None, Purpose::Probe) => Err(io::Error::other(
            "Landlock is off or missing, and neither a seccomp listener nor ptrace can be used in its place",
        )),
        (None, _) => Err(io::Error::other(
            "the one seccomp listener is taken or cannot read a child's memory, and ptrace cannot be used in its place",
        )),
    }
}

/// Spares most starts a trial: no outer filter can hold the listener, and Yama lets us read a descendant.
fn has_listener_for_sure() -> bool {
    let yama = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    // SAFETY: this request takes no pointer.
    (unsafe { libc::prctl(libc::PR_GET_SECCOMP) }) == 0 && !yama.starts_with(['2', '3'])
}

/// Whether the broker can read and answer the calls of a child, and a signal is refused. Only a trial tells, since
/// the kernel, an outer sandbox, Yama and the way /proc is mounted all have a say.
fn works(landlock_version: c_long, route: Route) -> bool {
    let us = std::process::id().cast_signed();
    let trial = || {
        let rules = Rules::new(Purpose::Probe, vec![]);
        let mut command = Sandbox::with(rules, landlock_version, route)?.command(Path::new("/"))?;
        // SAFETY: the child makes system calls only, and exits before the exec. Signal 0 is not
        // delivered.
        unsafe {
            command.pre_exec(move || {
                let is_read = libc::chmod(c"/dev/null/none".as_ptr(), 0) < 0
                    && io::Error::last_os_error().raw_os_error() == Some(libc::ENOTDIR);
                // The kernel refuses this, and so would an outer broker, which outranks a tracer.
                let is_ours = libc::chmod(c"/proc/self/stat".as_ptr(), 0o444) == 0;
                libc::_exit(i32::from(!is_read || !is_ours || libc::kill(us, 0) == 0))
            })
        };
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()
    };
    trial().is_ok_and(|status| status.success())
}

fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let mut header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets: their low words, then their high words.
    let mut sets = [0u32; 6];
    // SAFETY: both arrays have the layout that capget(2) gives for version 3.
    checked(unsafe { libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()) })?;
    sets[..3].iter_mut().for_each(|set| *set &= KEPT_CAPABILITIES);
    sets[3..].fill(0);
    // SAFETY: as above.
    checked(unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) })
        .map(drop)
}
