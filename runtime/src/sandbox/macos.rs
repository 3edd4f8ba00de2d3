//! The sandbox of macOS, through `sandbox-exec`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Purpose, Rules};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

pub(crate) struct Sandbox {
    args: Vec<OsString>,
}

impl Sandbox {
    pub(crate) fn check(_: Purpose) -> io::Result<()> {
        // Sandboxes do not nest, so its presence alone proves nothing.
        let mut trial = Command::new(SANDBOX_EXEC);
        trial.args(["-p", "(version 1)(allow default)", "/usr/bin/true"]).stdin(Stdio::null());
        if trial.output()?.status.success() {
            Ok(())
        } else {
            Err(io::Error::other("sandbox-exec does not work here, as inside another sandbox"))
        }
    }

    pub(crate) fn new(rules: Rules) -> io::Result<Self> {
        let rules = rules.resolved();
        let mut args = Vec::new();
        // As a parameter, a path needs no escaping.
        let mut beneath = |path: &Path| {
            let name = format!("PATH{}", args.len());
            let mut definition = OsString::from(format!("{name}="));
            definition.push(path);
            args.extend(["-D".into(), definition]);
            format!(r#"(subpath (param "{name}"))"#)
        };
        // The last rule that matches decides.
        let mut profile = String::from(
            r#"(version 1)(allow default)(deny file-write*)
            (allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))"#,
        );
        for folder in &rules.writable {
            profile += &format!("(allow file-write* {})", beneath(folder));
        }
        if let Some(readable) = &rules.readable {
            profile += r#"(deny file-read-data process-exec)
                (allow file-read-data (vnode-type DIRECTORY))
                (allow file-read-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))"#;
            for path in readable.iter().chain(&rules.writable) {
                profile += &format!("(allow file-read-data process-exec {})", beneath(path));
            }
        }
        let mut exceptions: Vec<_> = rules.shown.iter().chain(&rules.hidden).collect();
        exceptions.sort_by_key(|path| path.as_os_str().len());
        for path in exceptions {
            profile += &match rules.hides(path) {
                // With no writing, it cannot be given another name.
                true => format!("(deny file-read-data file-write* {})", beneath(path)),
                false => format!("(allow file-read-data {})", beneath(path)),
            };
        }
        if let Some(programs) = &rules.programs {
            profile += "(deny process-exec)";
            for program in programs {
                profile += &format!("(allow process-exec {})", beneath(program));
            }
        }
        if !rules.allows_sockets() {
            profile += "(deny network*)";
        }
        if !rules.allows_signals() {
            profile += "(deny signal)(allow signal (target same-sandbox))";
        }
        args.extend(["-p".into(), profile.into()]);
        Ok(Self { args })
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
