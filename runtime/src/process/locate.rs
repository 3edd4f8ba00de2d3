//! Finding an executable as a shell would.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Error;
use crate::text::quote;

pub(super) fn locate(program: &str, search_path: Option<OsString>) -> Result<PathBuf, Error> {
    #[cfg(windows)]
    super::windows_variables::complete();
    let here = std::env::current_dir().unwrap_or_default();
    if let Ok(found) = which::which_in(program, search_path.as_ref(), &here) {
        return Ok(here.join(found).components().collect());
    }
    let path = here.join(program);
    if program.contains(std::path::is_separator) {
        return Err(if path.is_file() {
            Error::new(format!("{} is not executable", path.display()))
                .hint("run chmod +x on it, or name its interpreter with --launcher")
        } else {
            Error::new(format!("cannot find `{program}`: there is no file {}", path.display()))
                .hint("give the program's absolute path")
        });
    }
    let folders = search_path.unwrap_or_default();
    let hint = if path.is_file() {
        format!("for the file in this folder, write ./{program}")
    } else if program.contains(' ') {
        format!("for a command with arguments, use --launcher {}", quote(program))
    } else {
        "install it, or give its absolute path; desktop apps start servers with a short PATH".into()
    };
    Err(Error::new(format!("cannot find `{program}` on PATH, which is `{}`", folders.display()))
        .hint(hint))
}

/// The absolute path of `program`, found from our own folder and `PATH` as a shell would.
///
/// # Errors
/// It is missing, or not executable.
pub fn find(program: &str) -> Result<PathBuf, Error> {
    locate(program, std::env::var_os("PATH"))
}

/// The file's name, without an ending that only says how it is run.
pub(crate) fn program_name(program: &str) -> String {
    const ENDINGS: [&str; 9] = ["exe", "cmd", "bat", "py", "js", "mjs", "cjs", "sh", "rb"];
    if let Some(entry_point) = super::EntryPoint::read(program) {
        return entry_point.package().to_owned();
    }
    let path = std::path::Path::new(program);
    let has_ending = path
        .extension()
        .is_some_and(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let name = if has_ending { path.file_stem() } else { path.file_name() };
    name.map_or(program.into(), |name| name.to_string_lossy().into_owned())
}
