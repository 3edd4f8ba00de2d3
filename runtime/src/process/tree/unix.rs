//! On Unix a tree is a process group, and whatever else can be traced to it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use super::members::Members;
use super::watchdog::Watch;
use super::{MARK_VARIABLE, new_mark};

static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| std::fs::File::open("/dev/tty").is_ok());

pub(crate) struct Tree {
    leader: tokio::process::Child,
    members: Members,
    watch: Option<Watch>,
}

impl Tree {
    /// A `sealed` command makes its own session, and lets nothing leave it.
    pub fn spawn(mut command: Command, sealed: bool) -> io::Result<Self> {
        let mark = new_mark();
        command.env(MARK_VARIABLE, mark.to_string());
        if !sealed && *HAS_TERMINAL {
            // SAFETY: setsid is async-signal-safe. It cannot fail, since a new child leads no group.
            unsafe {
                command.pre_exec(|| {
                    libc::setsid();
                    Ok(())
                })
            };
        } else if !sealed {
            // With no terminal to shed a group is enough, and std then spawns without a fork.
            command.process_group(0);
        }
        // Watched before it starts, so that there is no moment at which our death leaves it behind.
        let watch = Watch::begin(mark);
        let leader = tokio::process::Command::from(command).spawn()?;
        let group = leader.id().map(u32::cast_signed);
        let mut members = Members::new(mark, group);
        (members.leader, members.sealed) = (group, sealed);
        let tree = Self { leader, members, watch };
        tree.report_group();
        Ok(tree)
    }

    fn report_group(&self) {
        if let Some(watch) = &self.watch {
            watch.set_group(self.members.group);
        }
    }

    pub fn take_streams(
        &mut self,
    ) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.leader.stdin.take(), self.leader.stdout.take(), self.leader.stderr.take())
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.leader.wait().await;
        self.members.forget_leader();
        self.report_group();
        status
    }

    /// Asks every member to end.
    pub fn terminate(&mut self) {
        self.members.terminate();
    }

    pub fn kill(&mut self) {
        self.members.kill();
    }

    #[cfg(feature = "wrap")]
    pub fn lower_priority(&self) {
        if let Some(group) = self.members.group {
            // SAFETY: setpriority takes no pointer.
            unsafe { libc::setpriority(libc::PRIO_PGRP, group as _, 10) };
        }
    }

    pub fn has_ended(&mut self) -> bool {
        self.members.has_ended()
    }
}
