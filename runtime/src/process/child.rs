//! A supervised child process.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::sleep;

use super::tree::Tree;
use crate::secrets::TOKEN_VARIABLE;
use crate::toolbox::Context;

/// How long a tree has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
/// The same, once the server is exiting.
pub(super) const GRACE_AT_EXIT: Duration = Duration::from_secs(1);

/// A child with piped streams and no controlling terminal, whose whole tree ends on request or
/// when it is dropped, and on Unix when this process dies. The tree includes descendants that
/// became daemons.
pub(super) struct Child {
    /// Its input. Take and drop it to signal the end.
    pub stdin: Option<ChildStdin>,
    /// Its output.
    pub stdout: Option<ChildStdout>,
    /// Its diagnostics.
    pub stderr: Option<ChildStderr>,
    tree: Tree,
    kill_on_drop: bool,
}

impl Child {
    pub(super) fn start(mut command: Command, stdin: Stdio, sealed: bool) -> io::Result<Self> {
        command.env_remove(TOKEN_VARIABLE);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tree = Tree::spawn(command, sealed)?;
        let (stdin, stdout, stderr) = tree.take_streams();
        Ok(Self { stdin, stdout, stderr, tree, kill_on_drop: true })
    }

    /// Waits for the child itself, not for its descendants. It is safe to cancel and to repeat.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.tree.wait().await
    }

    /// Ends the whole tree: SIGTERM, then SIGKILL after five seconds, or one second after the
    /// server begins to exit. Returns as soon as the tree has gone.
    pub async fn end(&mut self, context: &Context) {
        self.tree.terminate();
        let grace_at_exit = async {
            context.exiting().await;
            sleep(GRACE_AT_EXIT).await;
        };
        tokio::select! {
            () = self.ended() => {}
            () = sleep(GRACE) => {}
            () = grace_at_exit => {}
        }
        self.kill().await;
    }

    /// Ends the whole tree at once.
    pub async fn kill(&mut self) {
        self.tree.kill();
        self.kill_on_drop = false;
        // A child that became another user, or is stuck in the kernel, may outlast SIGKILL.
        tokio::time::timeout(GRACE_AT_EXIT, self.tree.wait()).await.ok();
    }

    /// Lets whatever is still running go on.
    pub fn release(mut self) {
        self.kill_on_drop = false;
    }

    #[cfg(feature = "wrap")]
    pub(super) fn lower_priority(&self) {
        self.tree.lower_priority();
    }

    async fn ended(&mut self) {
        self.tree.wait().await.ok();
        let mut pause = Duration::from_millis(5);
        while !self.tree.has_ended() {
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(250));
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.kill_on_drop {
            self.tree.kill();
        }
    }
}
