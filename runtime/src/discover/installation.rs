//! Where a program is installed, and so where its package keeps what describes it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::process::Launcher;

/// A program on this machine.
pub(crate) struct Installation {
    /// The file that runs. A link named `ls` may lead to a program that `ls.1` does not describe.
    executable: PathBuf,
}

impl Installation {
    /// `None` if the executable only starts the program, as `ssh` or `python` does.
    pub(crate) fn of(launcher: &Launcher) -> Option<Self> {
        if launcher.is_remote() || !launcher.args.is_empty() {
            return None;
        }
        Some(Self { executable: fs::canonicalize(&launcher.executable).ok()? })
    }

    pub(crate) fn name(&self) -> String {
        self.executable.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.executable.parent()
    }

    /// The folder that holds `bin` and `share`.
    pub(crate) fn prefix(&self) -> Option<&Path> {
        let bin =
            self.folder().filter(|folder| folder.ends_with("bin") || folder.ends_with("sbin"))?;
        bin.parent().map(|prefix| if prefix == Path::new("/") { Path::new("/usr") } else { prefix })
    }

    /// Up to `most` bytes of the executable; none if it cannot be read.
    pub(super) fn contents(&self, most: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        let _ =
            File::open(&self.executable).and_then(|file| file.take(most).read_to_end(&mut bytes));
        bytes
    }

    pub(super) fn is_script(&self) -> bool {
        self.contents(2) == b"#!"
    }
}
