//! Makes a program that starts an editor fail at once, since nobody is there to close it.

use std::ffi::OsString;

use crate::output::{Advice, Occasion};
use crate::process::Launcher;

/// No such program exists, so starting it fails with or without a shell, here or remotely.
const MISSING_EDITOR: &str = "cli2mcp-has-no-editor";
const GENERAL: [&str; 2] = ["EDITOR", "VISUAL"];
/// These outrank an editor that is named in a settings file, which the general ones do not.
const OVERRIDING: [&str; 6] =
    ["GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GH_EDITOR", "HGEDITOR", "JJ_EDITOR", "SVN_EDITOR"];
/// People name these in order to accept the text as it is.
const NO_OPS: [&str; 3] = ["true", ":", "/bin/true"];

/// The variables to set for a call. An editor that the owner named with `--env` is left to work.
pub(super) fn variables(launcher: &Launcher) -> Vec<(OsString, OsString)> {
    let is_chosen = |name: &str| launcher.assigned(name).is_some();
    let does_nothing = |name: &str| {
        launcher.variable(name).is_some_and(|it| NO_OPS.iter().any(|no_op| it == *no_op))
    };
    if GENERAL.iter().any(|name| is_chosen(name)) {
        return Vec::new();
    }
    let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let inherited = inherited.filter(|name| name.ends_with("_EDITOR") && !launcher.clear_env);
    let names = GENERAL.iter().chain(&OVERRIDING).map(|name| (*name).to_owned()).chain(inherited);
    let preferred = if launcher.variable("VISUAL").is_some() { "VISUAL" } else { "EDITOR" };
    let stand_in = if does_nothing(preferred) { NO_OPS[0] } else { MISSING_EDITOR };
    names
        .filter(|name| !is_chosen(name) && !does_nothing(name))
        .map(|name| (name.into(), stand_in.into()))
        .collect()
}

pub(super) fn advice() -> Advice {
    Advice {
        text:
            "it tried to start an editor, and there is none. Send the text in a parameter such as \
               `message`, or the option that skips the editor, such as `--no-edit`"
                .into(),
        occasion: Occasion::Signs(&[MISSING_EDITOR]),
    }
}
