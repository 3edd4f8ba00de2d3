//! What stays the same while a server runs, whatever it learns.

use super::served_program::ServedProgram;
use crate::Error;
use crate::argv::Layout;
use crate::config::Options;
use crate::jobs::Runner;

pub(super) struct Serving {
    pub served: ServedProgram,
    pub options: Options,
    /// What tool names start with.
    pub app: String,
    pub runner: Runner,
}

impl Serving {
    pub fn new(served: ServedProgram, options: &Options) -> Result<Self, Error> {
        let app = options.name.clone().unwrap_or_else(|| served.name.clone());
        if app.trim().is_empty() {
            return Err(
                Error::new("--name is empty").hint("give a short name, or leave the option out")
            );
        }
        let runner = Runner::new(served.launcher.clone(), options)?;
        Ok(Self { served, options: options.clone(), app, runner })
    }

    pub fn has_hatches(&self) -> bool {
        !self.options.no_escape_hatches && !self.served.style.no_hatches
    }

    /// Whether the command at `path` runs in this process.
    pub fn handles(&self, path: &[String]) -> bool {
        self.served.in_process.as_ref().is_some_and(|in_process| in_process.handles(path))
    }

    pub fn layout(&self) -> Layout {
        Layout {
            camel_case: self.served.style.camel_case,
            inherit: !self.options.no_inherit,
            process_parameters: !self.served.style.no_process_parameters,
            extra_args: self.has_hatches(),
        }
    }

    /// The first flag given that only a process of its own can honour.
    pub fn process_limit(&self) -> Option<&'static str> {
        let options = &self.options;
        let limits = [
            ("--read-only", options.read_only),
            ("--root", !options.root.is_empty()),
            ("--clear-env", options.clear_env),
        ];
        limits.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// Whether some rule names a command or an option, and so needs the whole model.
    pub fn has_rules(&self) -> bool {
        let options = &self.options;
        let lists = [&options.groups, &options.exclude, &options.confirm, &options.deny_option];
        options.allow_network || lists.iter().any(|rules| !rules.is_empty())
    }

    pub fn instructions(&self) -> String {
        if let Some(instructions) = &self.served.instructions {
            return instructions.clone();
        }
        let mut text = format!(
            "These tools run `{}`. Call the typed tool for a command; if a find_command tool is listed, call that \
             first, and then call_command. Send only the parameters you need. Values reach the program exactly as \
             sent, with no shell, so do not quote them or use pipes or globs. A result is the program's stdout, \
             then its stderr and any failing exit status. Where output was cut, the result says how to read the rest.",
            self.served.name
        );
        if self.has_hatches() {
            text.push_str(" The help tool shows a command's full help, and the run tool takes any other command line.");
        }
        text
    }
}
