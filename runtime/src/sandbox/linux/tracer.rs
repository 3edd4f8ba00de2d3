//! Bringing calls to the broker through ptrace, where there is no listener: gVisor has none, and
//! an outer sandbox may hold the only one. A call that finds no tracer fails.
//!
//! A tracer cannot hand over a descriptor, so a permitted `open` is left to run. A program that
//! sets out to could swap the path in between, which a listener would not let it do.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

use libc::{c_long, pid_t};

use super::broker::{self, Verdict};
use super::descriptors;
use super::registers::Registers;
use super::system::{checked, die_with_parent};
use crate::sandbox::Rules;

const OPTIONS: i32 = libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_EXITKILL;

/// Between fork and exec: forks again, and returns in the new process once that is traced.
///
/// Our direct child cannot be the traced one, because whoever waits for its exit would be handed
/// its stops too. So it stays behind, only to pass on the exit status.
pub(super) fn submit(mut broker: &UnixStream) -> io::Result<()> {
    // SAFETY: this process has one thread, and both sides go on with system calls only.
    let traced = checked(unsafe { libc::fork() }.into())?;
    if traced != 0 {
        exit_as(traced as pid_t);
    }
    die_with_parent();
    broker.write_all(&std::process::id().to_ne_bytes())?;
    let mut is_traced = [0];
    broker.read_exact(&mut is_traced)?;
    if is_traced == [1] { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::EPERM)) }
}

fn exit_as(child: pid_t) -> ! {
    let mut status = 0;
    // SAFETY: each pointer is to a local value, and all zeros is a valid set of signals.
    unsafe {
        // The handlers are the server's, and must not run here.
        let mut signals = std::mem::zeroed();
        libc::sigfillset(&raw mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const signals, std::ptr::null_mut());
        // With no exec to close them, they would keep the server waiting on its pipes.
        if descriptors::close_all().is_err() {
            libc::kill(child, libc::SIGKILL);
        }
        if libc::waitpid(child, &raw mut status, 0) != child || !libc::WIFEXITED(status) {
            libc::kill(libc::getpid(), libc::SIGKILL);
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}

/// Traces the process at the other end of `child`, and all that it starts, until they have gone.
pub(super) fn serve(mut child: UnixStream, rules: &Rules) {
    let mut id = [0; size_of::<pid_t>()];
    if child.read_exact(&mut id).is_err() {
        return;
    }
    let is_traced = order(libc::PTRACE_SEIZE.into(), pid_t::from_ne_bytes(id), OPTIONS).is_ok();
    child.write_all(&[is_traced.into()]).ok();
    drop(child);

    while let Some((thread, status)) = next_stop() {
        let event = status >> 16;
        if event == libc::PTRACE_EVENT_SECCOMP && answer(thread, rules).is_err() {
            // Otherwise the call would run unjudged.
            // SAFETY: kill takes no pointer.
            unsafe { libc::kill(thread, libc::SIGKILL) };
            continue;
        }
        let signal = if event == 0 { libc::WSTOPSIG(status) } else { 0 };
        // It fails only if the thread has been killed meanwhile.
        order(libc::PTRACE_CONT.into(), thread, signal).ok();
    }
}

/// A thread that has stopped, and its status. `None` once none is left.
fn next_stop() -> Option<(pid_t, i32)> {
    loop {
        let mut status = 0;
        // SAFETY: `status` outlives the call. The flags leave other threads' children alone.
        let thread =
            unsafe { libc::waitpid(-1, &raw mut status, libc::__WALL | libc::__WNOTHREAD) };
        match checked(thread.into()) {
            Ok(_) if libc::WIFSTOPPED(status) => return Some((thread, status)),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return None,
            _ => {}
        }
    }
}

fn answer(thread: pid_t, rules: &Rules) -> io::Result<()> {
    let registers = Registers::read(thread)?;
    let call = registers.call();
    match broker::judge(&call, rules) {
        Ok(Verdict::Proceed | Verdict::Open(_)) => Ok(()),
        Ok(Verdict::Pair) => {
            let flags = call.args[1] as i32 & (libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK);
            registers.set_second_argument((libc::SOCK_SEQPACKET | flags) as u64)
        }
        Ok(Verdict::Done) => registers.skip_call(0),
        Err(error) => registers.skip_call(broker::negated(&error).into()),
    }
}

fn order(request: c_long, thread: pid_t, value: i32) -> io::Result<c_long> {
    let (thread, value) = (c_long::from(thread), c_long::from(value));
    // SAFETY: the requests that are made here take no pointer.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, request, thread, 0usize, value) })
}
