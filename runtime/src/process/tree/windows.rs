//! On Windows a tree is a job object, which no descendant can leave, and which ends with this process.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::ptr::null;

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

use crate::sandbox::windows::{checked, restrict};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library keeps the handle of the first thread to itself.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub(crate) struct Tree {
    leader: Child,
    job: OwnedHandle,
}

impl Tree {
    /// A `sealed` command is a probe, and loses its rights before it runs.
    pub fn spawn(mut command: Command, sealed: bool) -> io::Result<Self> {
        // SAFETY: both pointers may be null, and the new handle is ours alone.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        end_with_us(&job, true)?;
        command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW);
        let mut tree = Self { leader: tokio::process::Command::from(command).spawn()?, job };
        if let Err(error) = tree.begin(sealed) {
            tree.leader.start_kill().ok();
            return Err(error);
        }
        Ok(tree)
    }

    fn begin(&self, sealed: bool) -> io::Result<()> {
        let process = self.leader.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open for as long as `self` lives.
        checked(unsafe { AssignProcessToJobObject(self.job.as_raw_handle(), process) })?;
        if sealed {
            restrict(process)?;
        }
        // SAFETY: as above.
        match unsafe { NtResumeProcess(process) } {
            0 => Ok(()),
            status => {
                Err(io::Error::other(format!("it could not be resumed (status {status:#x})")))
            }
        }
    }

    pub fn take_streams(
        &mut self,
    ) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.leader.stdin.take(), self.leader.stdout.take(), self.leader.stderr.take())
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.wait().await
    }

    /// Windows has no polite way to end a process that shares no console with us.
    pub fn terminate(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    #[cfg(feature = "wrap")]
    pub fn lower_priority(&self) {
        use windows_sys::Win32::System::Threading::{
            BELOW_NORMAL_PRIORITY_CLASS, SetPriorityClass,
        };
        if let Some(process) = self.leader.raw_handle() {
            // SAFETY: the handle is open.
            unsafe { SetPriorityClass(process, BELOW_NORMAL_PRIORITY_CLASS) };
        }
    }

    pub fn has_ended(&mut self) -> bool {
        true
    }
}

/// What is left of a tree that was not killed goes on, as a daemon must.
impl Drop for Tree {
    fn drop(&mut self) {
        end_with_us(&self.job, false).ok();
    }
}

/// Clients end a server with `TerminateProcess`, which closes its handles and runs none of its code.
fn end_with_us(job: &OwnedHandle, ends: bool) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        if ends { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE } else { 0 };
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: `limits` is the structure of that class.
    checked(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
    })
}
