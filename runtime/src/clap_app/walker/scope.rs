//! One command of an app, with what its arguments' facts depend on.

use std::ffi::{OsStr, OsString};

use clap::Arg;
use clap::builder::StyledStr;

/// Gives the value of a variable, as the app will see it.
pub(crate) type Variables<'a> = &'a dyn Fn(&OsStr) -> Option<OsString>;

/// One command, with what its arguments' facts depend on.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub command: &'a clap::Command,
    pub environment: Variables<'a>,
}

impl Scope<'_> {
    pub fn is_filled_by_environment(self, arg: &Arg) -> bool {
        arg.get_env().and_then(self.environment).is_some()
    }
}

pub(super) fn plain(text: Option<&StyledStr>) -> String {
    text.map(|text| text.to_string().replace("{n}", "\n").trim().to_owned()).unwrap_or_default()
}
