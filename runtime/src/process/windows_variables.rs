//! The variables that Windows programs take for granted, and that some clients do not hand on.

use std::env;
use std::sync::Once;

/// Sets those that this process lacks, for its own search of `PATH` and for its children.
pub(super) fn complete() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        let or = |name: &str, usual: &str| env::var(name).unwrap_or_else(|_| usual.to_owned());
        let drive = or("SystemDrive", "C:");
        let root = or("SystemRoot", &format!(r"{drive}\Windows"));
        for (name, value) in [
            ("PATHEXT", ".COM;.EXE;.BAT;.CMD".to_owned()),
            ("ComSpec", format!(r"{root}\System32\cmd.exe")),
            ("ProgramData", format!(r"{drive}\ProgramData")),
            ("windir", root),
        ] {
            if env::var_os(name).is_none_or(|value| value.is_empty()) {
                // SAFETY: on Windows this is sound beside other threads.
                unsafe { env::set_var(name, value) };
            }
        }
    });
}
