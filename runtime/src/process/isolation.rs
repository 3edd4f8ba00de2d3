//! Starting a program without anything of the user's, to see what it says by itself.

use std::path::PathBuf;

use super::launcher::Launcher;

/// These tell where a program's own code is, and hold no setting.
const LOCATING_VARIABLES: &[&str] = &[
    "ComSpec",
    "DYLD_LIBRARY_PATH",
    "GEM_HOME",
    "GEM_PATH",
    "JAVA_HOME",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_MESSAGES",
    "LD_LIBRARY_PATH",
    "NODE_PATH",
    "PATH",
    "PATHEXT",
    "PERL5LIB",
    "PYTHONHOME",
    "PYTHONPATH",
    "SystemRoot",
    "VIRTUAL_ENV",
];
/// The system's own files. Most of `/etc` is left out, since programs keep settings there.
const SYSTEM_PATHS: &[&str] = &[
    "/Applications/Xcode.app",
    "/Library/Developer",
    "/Library/Frameworks",
    "/System",
    "/bin",
    "/dev",
    "/etc/alternatives",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/perl",
    "/etc/ssl",
    "/gnu/store",
    "/lib",
    "/lib64",
    "/nix/store",
    "/proc",
    "/sbin",
    "/snap",
    "/sys",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/sbin",
    "/usr/share",
];

pub(super) fn launcher(usual: &Launcher) -> Launcher {
    let kept =
        LOCATING_VARIABLES.iter().filter_map(|name| Some((name.into(), usual.variable(name)?)));
    Launcher { env: kept.collect(), clear_env: true, ..usual.clone() }
}

pub(super) fn readable(program: &[PathBuf]) -> Vec<PathBuf> {
    SYSTEM_PATHS.iter().map(PathBuf::from).chain(program.iter().cloned()).collect()
}
