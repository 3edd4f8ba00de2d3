//! On Windows a tree is a job object, which no descendant can leave.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

pub(crate) struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: Command, _sealed: bool) -> io::Result<Self> {
        CommandWrap::from(tokio::process::Command::from(command)).wrap(JobObject).spawn().map(Self)
    }

    pub fn take_streams(
        &mut self,
    ) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.0.stdin().take(), self.0.stdout().take(), self.0.stderr().take())
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        // The job's own `wait` would also wait for background processes.
        self.0.inner_mut().wait().await
    }

    /// Windows has no polite way to end a process that shares no console with us.
    pub fn terminate(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        self.0.start_kill().ok();
    }

    /// Priorities are left alone on Windows.
    #[cfg(feature = "wrap")]
    pub fn lower_priority(&self) {}

    pub fn has_ended(&mut self) -> bool {
        true
    }
}
