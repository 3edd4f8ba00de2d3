//! Lets one run at a time change a configuration file, and leaves nothing on disk.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::Error;

const MAX_WAIT: Duration = Duration::from_secs(30);
const RETRY_PERIOD: Duration = Duration::from_millis(10);

/// Held until it is dropped, or the process ends.
pub(super) struct Lock {
    _held: Vec<File>,
}

impl Lock {
    pub fn wait_for(target: &Path) -> Result<Self, Error> {
        let deadline = Instant::now() + MAX_WAIT;
        while Instant::now() < deadline {
            if let Some(lock) = Self::try_take(target) {
                return Ok(lock);
            }
            std::thread::sleep(RETRY_PERIOD);
        }
        Err(Error::new(format!("another process keeps {} locked", target.display()))
            .hint("nothing was changed; run this command again when it has ended"))
    }

    /// The file is replaced and may not exist, so this locks the nearest folder that does. Shared
    /// locks on those above it keep out a run that comes while folders are made or removed.
    #[cfg(unix)]
    fn try_take(target: &Path) -> Option<Self> {
        use std::fs::TryLockError;
        use std::os::unix::fs::MetadataExt;

        let nearest = || target.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        let identity = |folder: std::fs::Metadata| (folder.dev(), folder.ino());
        let Some(innermost) = nearest() else { return Some(Self { _held: Vec::new() }) };
        let mut held = Vec::new();
        for path in innermost.ancestors() {
            // Where a folder cannot be read or locked, `ConfigFile::replace` still looks for changes.
            let folder = match File::open(path) {
                Ok(folder) => folder,
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => return None,
                Err(_) => continue,
            };
            let outcome =
                if path == innermost { folder.try_lock() } else { folder.try_lock_shared() };
            let is_replaced =
                folder.metadata().map(identity).ok() != path.metadata().map(identity).ok();
            if matches!(outcome, Err(TryLockError::WouldBlock)) || is_replaced {
                return None;
            }
            held.push(folder);
        }
        (nearest()? == innermost).then_some(Self { _held: held })
    }

    /// Windows locks no folders, but can delete a file when it is closed.
    #[cfg(windows)]
    fn try_take(_target: &Path) -> Option<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
        let mut options = File::options();
        options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let file = options.open(std::env::temp_dir().join("cli2mcp-install.lock")).ok()?;
        Some(Self { _held: vec![file] })
    }
}
