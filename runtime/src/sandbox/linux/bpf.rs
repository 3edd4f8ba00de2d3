//! Assembling a seccomp filter. The crates for this cannot hand a call to a listener without
//! linking libseccomp.

use std::io;

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, c_ulong,
    sock_filter,
};

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// Calls of the x32 ABI have numbers from here on.
const FIRST_X32_CALL: u32 = 0x4000_0000;

// Offsets in `seccomp_data`. Both architectures are little-endian, so low words come first.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

/// The action that returns `errno` without running the call; with 0 the call seems to succeed.
pub(super) const fn fail(errno: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno.cast_unsigned()
}

/// A list of rules, of which the first that matches decides. Other calls are allowed.
pub(super) struct Filter(Vec<sock_filter>);

impl Filter {
    pub(super) fn new() -> Self {
        // Another ABI numbers its calls differently, and would pass every rule.
        Self(vec![
            load(ARCHITECTURE_AT),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            statement(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS),
            load(NUMBER_AT),
            jump(BPF_JGE, FIRST_X32_CALL, 0, 1),
            statement(BPF_RET, fail(libc::ENOSYS)),
        ])
    }

    pub(super) fn always(&mut self, calls: &[c_long], action: u32) {
        for &call in calls {
            self.0.extend([jump(BPF_JEQ, call as u32, 0, 1), statement(BPF_RET, action)]);
        }
    }

    /// Matches when the low word of an argument, under `mask`, is `value`.
    pub(super) fn when(&mut self, call: c_long, argument: u32, mask: u32, value: u32, action: u32) {
        self.0.extend([
            jump(BPF_JEQ, call as u32, 0, 5),
            load(ARGUMENTS_AT + 8 * argument),
            statement(BPF_ALU | BPF_AND, mask),
            jump(BPF_JEQ, value, 0, 1),
            statement(BPF_RET, action),
            load(NUMBER_AT),
        ]);
    }

    pub(super) fn finish(mut self) -> Vec<sock_filter> {
        self.0.push(statement(BPF_RET, libc::SECCOMP_RET_ALLOW));
        self.0
    }
}

/// Whether filters can be installed: only then does the kernel go as far as to read one.
pub(super) fn is_available() -> bool {
    // SAFETY: the kernel checks the null pointer, and installs nothing.
    let returned =
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, 0usize) };
    super::system::checked(returned).is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT))
}

/// Applies `program` to the calling thread. Returns the listener, if `flags` ask for one.
pub(super) fn install(program: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    // SAFETY: the kernel only reads the program, which outlives the call.
    super::system::checked(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    })
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn jump(test: u32, k: u32, skip_if_true: u8, skip_if_false: u8) -> sock_filter {
    sock_filter { jt: skip_if_true, jf: skip_if_false, ..statement(BPF_JMP | test, k) }
}
