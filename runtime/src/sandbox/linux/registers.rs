//! The registers of a traced thread that a filter has stopped at a system call.

use std::io;

use libc::{c_long, pid_t, user_regs_struct};

use super::broker::Call;
use super::system::checked;

pub(super) struct Registers {
    thread: pid_t,
    values: user_regs_struct,
}

impl Registers {
    pub(super) fn read(thread: pid_t) -> io::Result<Self> {
        // SAFETY: the structure holds only integers.
        let mut values = unsafe { std::mem::zeroed() };
        transfer(libc::PTRACE_GETREGSET.into(), thread, libc::NT_PRSTATUS, &mut values)?;
        Ok(Self { thread, values })
    }

    fn write(mut self) -> io::Result<()> {
        transfer(libc::PTRACE_SETREGSET.into(), self.thread, libc::NT_PRSTATUS, &mut self.values)
    }
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    pub(super) fn call(&self) -> Call {
        let user_regs_struct { orig_rax, rdi, rsi, rdx, r10, r8, r9, .. } = self.values;
        // The kernel and the filter read only the low word of the number.
        let number = (orig_rax as i32).into();
        Call { thread: self.thread.cast_unsigned(), number, args: [rdi, rsi, rdx, r10, r8, r9] }
    }

    pub(super) fn set_second_argument(mut self, value: u64) -> io::Result<()> {
        self.values.rsi = value;
        self.write()
    }

    /// Makes the call return `result` without running.
    pub(super) fn skip_call(mut self, result: i64) -> io::Result<()> {
        self.values.orig_rax = u64::MAX;
        self.values.rax = result.cast_unsigned();
        self.write()
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    pub(super) fn call(&self) -> Call {
        let regs = self.values.regs;
        // The kernel and the filter read only the low word of the number.
        let number = (regs[8] as i32).into();
        Call {
            thread: self.thread.cast_unsigned(),
            number,
            args: std::array::from_fn(|at| regs[at]),
        }
    }

    pub(super) fn set_second_argument(mut self, value: u64) -> io::Result<()> {
        self.values.regs[1] = value;
        self.write()
    }

    /// Makes the call return `result` without running.
    pub(super) fn skip_call(mut self, result: i64) -> io::Result<()> {
        const NT_ARM_SYSTEM_CALL: i32 = 0x404;
        transfer(libc::PTRACE_SETREGSET.into(), self.thread, NT_ARM_SYSTEM_CALL, &mut -1i32)?;
        self.values.regs[0] = result.cast_unsigned();
        self.write()
    }
}

/// Reads or writes one set of registers. `T` must hold only integers.
fn transfer<T>(request: c_long, thread: pid_t, set: i32, values: &mut T) -> io::Result<()> {
    let iov_base = std::ptr::from_mut(values).cast();
    let mut buffer = libc::iovec { iov_base, iov_len: size_of::<T>() };
    let (thread, set) = (c_long::from(thread), c_long::from(set));
    // SAFETY: the kernel stays inside the buffer, which outlives the call.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, request, thread, set, &raw mut buffer) })
        .map(drop)
}
