//! Which system calls a confined child may make.

use libc::{EACCES, ENOSYS, EPERM, SECCOMP_RET_ALLOW, c_long, sock_filter};

use super::bpf::{Filter, fail};
use super::broker::{attributes, entries, opening, signals};
use super::system::{NO_LANDLOCK, Route};
use crate::sandbox::{Purpose, Rules};

// Recent calls, which have one number on every architecture.
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const OPEN_TREE_ATTR: c_long = 467;
const FILE_SETATTR: c_long = 469;

/// Requests that change a file through a read-only descriptor: `FS_IOC_SETFLAGS`,
/// `FS_IOC_FSSETXATTR`, `FS_IOC_SETVERSION` and `FS_IOC_ENABLE_VERITY`.
const CHANGING_IOCTLS: [u32; 4] = [0x4008_6602, 0x401c_5820, 0x4008_7602, 0x4080_6685];

const LANDLOCK_WITHOUT_MOVES: c_long = 1;
const LANDLOCK_WITH_TRUNCATE: c_long = 3;
const LANDLOCK_WITH_SIGNALS: c_long = 6;
const WHOLE: u32 = u32::MAX;

/// With no `route` there is no broker, and what it would have judged is refused.
pub(super) fn build(
    rules: &Rules,
    landlock_version: c_long,
    route: Option<Route>,
) -> Vec<sock_filter> {
    let ask = route.map(|route| match route {
        Route::Listener => libc::SECCOMP_RET_USER_NOTIF,
        Route::Tracer => libc::SECCOMP_RET_TRACE,
    });
    let mut filter = Filter::new();
    // io_uring opens sockets and sets attributes unseen by any filter, and a detached mount would
    // disguise a path from the broker. Programs fall back from all of these.
    filter.always(&[libc::SYS_io_uring_setup, libc::SYS_open_tree, OPEN_TREE_ATTR], fail(ENOSYS));
    filter.always(&[SETXATTRAT, REMOVEXATTRAT, FILE_SETATTR], fail(ENOSYS));
    for request in CHANGING_IOCTLS {
        filter.when(libc::SYS_ioctl, 1, WHOLE, request, fail(EPERM));
    }
    filter.always(&attributes::calls(), ask.unwrap_or(fail(attributes::refusal(rules))));

    if rules.own_sockets {
        // Landlock decides which of these can be reached.
        filter.when(libc::SYS_socket, 0, WHOLE, libc::AF_UNIX.cast_unsigned(), SECCOMP_RET_ALLOW);
        filter.always(&[libc::SYS_connect], SECCOMP_RET_ALLOW);
    }
    if !rules.allows_sockets() {
        refuse_sockets(&mut filter, ask);
    }
    if landlock_version == NO_LANDLOCK {
        ask_about_files(&mut filter, rules, ask.unwrap_or(fail(EACCES)));
        refuse_ways_round_the_broker(&mut filter);
    } else if landlock_version < LANDLOCK_WITH_TRUNCATE {
        refuse_truncation_by_name(&mut filter, ask);
    }
    if let Some(ask) = ask.filter(|_| landlock_version == LANDLOCK_WITHOUT_MOVES) {
        // It lets no file change its folder, so the broker does that.
        filter.always(&entries::renaming_calls(), ask);
    }
    if landlock_version != NO_LANDLOCK && rules.hides_among_writable() {
        ask_about_hidden_files(&mut filter, ask.unwrap_or(fail(EACCES)));
    }
    if let Some(ask) = ask.filter(|_| rules.keeper().is_some()) {
        ask_about_hidden_files(&mut filter, ask);
    }
    if let Some(ask) = ask.filter(|_| rules.programs.is_some()) {
        // Landlock must let the dynamic loader run, which would start any file that it is given.
        filter.always(&opening::EXECUTIONS, ask);
    }
    if rules.purpose == Purpose::Probe {
        // A daemon believes that it has detached, and still dies with the process group.
        filter.always(&[libc::SYS_setsid, libc::SYS_setpgid], fail(0));
        filter.always(&[libc::SYS_add_key, libc::SYS_keyctl], fail(EPERM));
        // These remove another program's queues, semaphores and shared memory.
        filter.always(&[libc::SYS_msgctl, libc::SYS_semctl, libc::SYS_shmctl], fail(EPERM));
        if landlock_version < LANDLOCK_WITH_SIGNALS {
            confine_signals(&mut filter, ask);
        }
    }
    filter.finish()
}

fn refuse_sockets(filter: &mut Filter, ask: Option<u32>) {
    const TYPE_MASK: u32 = 0xf;
    // Runtimes use connected pairs as pipes.
    for kind in [libc::SOCK_STREAM, libc::SOCK_SEQPACKET] {
        filter.when(libc::SYS_socketpair, 1, TYPE_MASK, kind.cast_unsigned(), SECCOMP_RET_ALLOW);
    }
    if let Some(ask) = ask {
        let datagrams = libc::SOCK_DGRAM.cast_unsigned();
        filter.when(libc::SYS_socketpair, 1, TYPE_MASK, datagrams, ask);
    }
    filter.always(&[libc::SYS_socket, libc::SYS_socketpair, libc::SYS_connect], fail(EACCES));
}

fn ask_about_files(filter: &mut Filter, rules: &Rules, ask: u32) {
    if rules.readable.is_some() || !rules.hidden.is_empty() {
        filter.always(&opening::EXECUTIONS, ask);
    } else {
        let changing = opening::CHANGING_FLAGS.cast_unsigned();
        filter.when(libc::SYS_openat, 2, changing, 0, SECCOMP_RET_ALLOW);
        #[cfg(target_arch = "x86_64")]
        filter.when(libc::SYS_open, 1, changing, 0, SECCOMP_RET_ALLOW);
    }
    filter.always(opening::CALLS, ask);
    filter.always(&entries::calls(), ask);
}

/// Landlock still governs what is written, and bars mounts.
fn ask_about_hidden_files(filter: &mut Filter, ask: u32) {
    filter.always(opening::CALLS, ask);
    filter.always(&opening::EXECUTIONS, ask);
    filter.always(&entries::renaming_calls(), ask);
    filter.always(&[libc::SYS_openat2], fail(ENOSYS));
    filter.always(&[libc::SYS_open_by_handle_at, libc::SYS_chroot], fail(EPERM));
}
/// Refuses what Landlock would have governed and the broker does not.
fn refuse_ways_round_the_broker(filter: &mut Filter) {
    const IOCTL_FAMILY: u32 = 0xff00;
    const TERMINALS_AND_PIPES: u32 = 0x5400;
    // Its flags are in memory, where a filter cannot see them. Programs fall back to `openat`.
    filter.always(&[libc::SYS_openat2], fail(ENOSYS));
    // These make or open files too: one end of a socket pair can be bound to a path.
    let makers =
        [libc::SYS_bind, libc::SYS_mq_open, libc::SYS_mq_unlink, libc::SYS_open_by_handle_at];
    filter.always(&makers, fail(EACCES));
    // In a user namespace of its own, a child could give a path another meaning than it has for us.
    let mounts = [libc::SYS_mount, libc::SYS_umount2, libc::SYS_move_mount, libc::SYS_fsopen];
    filter.always(&mounts, fail(EPERM));
    filter.always(&[libc::SYS_chroot, libc::SYS_pivot_root, libc::SYS_setns], fail(EPERM));
    // It could act through another process, or answer for the broker.
    let intrusions = [libc::SYS_ptrace, libc::SYS_process_vm_writev, libc::SYS_pidfd_getfd];
    filter.always(&intrusions, fail(EPERM));
    let listening = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER as u32;
    filter.when(libc::SYS_seccomp, 1, listening, listening, fail(libc::EBUSY));
    // Devices and file systems take orders through descriptors that are open only for reading.
    filter.when(libc::SYS_ioctl, 1, WHOLE, libc::TIOCSTI as u32, fail(EPERM));
    filter.when(libc::SYS_ioctl, 1, IOCTL_FAMILY, TERMINALS_AND_PIPES, SECCOMP_RET_ALLOW);
    filter.always(&[libc::SYS_ioctl], fail(libc::ENOTTY));
    // A program that hid its memory from the broker could not even open /dev/null.
    filter.when(libc::SYS_prctl, 0, WHOLE, libc::PR_SET_DUMPABLE.cast_unsigned(), fail(0));
}

/// Leaves only the broker, and the ways that need a descriptor open for writing, which Landlock does check.
fn refuse_truncation_by_name(filter: &mut Filter, ask: Option<u32>) {
    let mask = (libc::O_ACCMODE | libc::O_TRUNC).cast_unsigned();
    for mode in [libc::O_RDONLY, libc::O_ACCMODE] {
        let flags = (mode | libc::O_TRUNC).cast_unsigned();
        filter.when(libc::SYS_openat, 2, mask, flags, fail(EACCES));
        #[cfg(target_arch = "x86_64")]
        filter.when(libc::SYS_open, 1, mask, flags, fail(EACCES));
    }
    filter.always(&[libc::SYS_truncate], ask.unwrap_or(fail(EACCES)));
    filter.always(&[libc::SYS_openat2], fail(ENOSYS));
}

/// With no broker, this leaves signals to the caller's own group, and `tgkill`, which runtimes aim
/// at their threads.
fn confine_signals(filter: &mut Filter, ask: Option<u32>) {
    const F_SETOWN_EX: i32 = 15;
    // For both calls, 0 stands for the caller's own.
    for call in [libc::SYS_kill, libc::SYS_prlimit64] {
        filter.when(call, 0, WHOLE, 0, SECCOMP_RET_ALLOW);
    }
    match ask {
        Some(ask) => filter.always(&signals::CALLS, ask),
        None => filter.always(&[libc::SYS_kill, libc::SYS_rt_sigqueueinfo], fail(EPERM)),
    }
    // Programs fall back to `kill`.
    filter.always(&[libc::SYS_pidfd_send_signal], fail(ENOSYS));
    // The owner of a descriptor is sent SIGIO.
    for request in [libc::F_SETOWN, F_SETOWN_EX] {
        filter.when(libc::SYS_fcntl, 1, WHOLE, request.cast_unsigned(), fail(EPERM));
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn the_filter_makes_up_for_an_old_landlock() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "precious").unwrap();
        let path = file.path().to_owned();
        // A filter binds only the thread that installs it.
        let confined = std::thread::spawn(move || {
            let rules = Rules::new(Purpose::Probe, Vec::new());
            // SAFETY: this request takes no pointer.
            unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize) };
            super::super::bpf::install(&build(&rules, 1, None), 0).unwrap();

            let open = |flags| std::fs::File::options().read(true).custom_flags(flags).open(&path);
            assert!(open(0).is_ok() && open(libc::O_TRUNC).is_err());
            // SAFETY: kill takes no pointer, and signal 0 is not delivered.
            let may_signal = |target| unsafe { libc::kill(target, 0) } == 0;
            assert!(may_signal(0) && !may_signal(std::process::id().cast_signed()));
        });
        confined.join().unwrap();
        assert_eq!(std::fs::read(&file).unwrap(), b"precious");
    }
}
