//! The lines of the calls that are running, which reach the log only if the server dies first.
//!
//! They wait in a file that has no name. A shell holds that file and the log, and copies the one to
//! the other once its input, which only we hold, has closed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::Child;
use std::sync::{Mutex, PoisonError};

pub(super) struct Pending {
    lines: Mutex<BTreeMap<u64, String>>,
    file: File,
    _copier: Option<Child>,
}

impl Pending {
    pub fn new(log: &File) -> io::Result<Self> {
        let file = tempfile::tempfile()?;
        Ok(Self { _copier: start_copier(&file, log)?, file, lines: Mutex::default() })
    }

    /// Keeps `line` for a call, or with `None` forgets the call.
    pub fn set(&self, call: u64, line: Option<String>) -> io::Result<()> {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        match line {
            Some(line) => drop(lines.insert(call, line)),
            None if lines.remove(&call).is_none() => return Ok(()),
            None => {}
        }
        let text: String = lines.values().map(String::as_str).collect();
        // The copier shares our offset, and reads from there.
        let written = (&self.file).write_all(text.as_bytes());
        (&self.file).rewind()?;
        written.and_then(|()| self.file.set_len(text.len() as u64))
    }
}

#[cfg(unix)]
fn start_copier(pending: &File, log: &File) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "trap '' HUP INT TERM; read -r _; command -p cat <&2"])
        .env_clear()
        .current_dir("/");
    shell.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(pending.try_clone()?);
    shell.process_group(0).spawn().map(Some)
}

#[cfg(not(unix))]
fn start_copier(_: &File, _: &File) -> io::Result<Option<Child>> {
    Ok(None)
}
