//! The sandbox of macOS, through `sandbox-exec`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::{Purpose, Rules, seatbelt};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
const TRIAL: &str = "/usr/bin/true";

pub(crate) struct Sandbox {
    args: Vec<OsString>,
}

impl Sandbox {
    #[cfg(feature = "wrap")]
    pub(crate) const BARS_SOCKETS: bool = true;

    pub(crate) fn check(_: Purpose) -> io::Result<()> {
        // Sandboxes do not nest, and a release of macOS may reject a rule, so only a trial tells.
        static FAILURE: LazyLock<Option<String>> = LazyLock::new(|| {
            // These use every kind of rule.
            let everything = Some(vec!["/".into()]);
            let rules = Rules {
                readable: everything,
                hidden: vec!["/private/var/empty/none".into()],
                programs: Some(vec![TRIAL.into()]),
                ..Rules::new(Purpose::Root, vec!["/private/var/empty".into()])
            };
            let sandbox = Sandbox::new(rules);
            let trial =
                sandbox.and_then(|it| it.command(Path::new(TRIAL))?.stdin(Stdio::null()).output());
            match trial {
                Ok(trial) if trial.status.success() => None,
                Ok(trial) => Some(format!(
                    "{} {}",
                    trial.status,
                    String::from_utf8_lossy(&trial.stderr).trim()
                )),
                Err(error) => Some(error.to_string()),
            }
        });
        match &*FAILURE {
            Some(why) => Err(io::Error::other(format!(
                "sandbox-exec fails here, as it does inside another sandbox ({why})"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn new(rules: Rules) -> io::Result<Self> {
        Ok(Self { args: seatbelt::arguments(&rules.resolved()) })
    }

    pub(crate) fn command(&self, executable: &Path) -> io::Result<Command> {
        let mut command = Command::new(SANDBOX_EXEC);
        command.args(&self.args).arg(executable);
        Ok(command)
    }

    pub(crate) fn is_sealed(&self) -> bool {
        false
    }
}
