//! What stays the same while a server runs, whatever it learns.

use super::served_program::ServedProgram;
use crate::Error;
use crate::argv::Layout;
use crate::config::{CommandSettings, KernelLimits, ListingMode, OwnerRules};
use crate::jobs::Runner;
use crate::model::Annotations;
use crate::source::Focus;

pub(super) struct Serving {
    pub served: ServedProgram,
    pub settings: CommandSettings,
    /// What tool names start with.
    pub app: String,
    pub runner: Runner,
}

impl Serving {
    pub fn new(served: ServedProgram, settings: CommandSettings) -> Result<Self, Error> {
        let app = settings.tools.name.clone().unwrap_or_else(|| served.name.clone());
        let runner = Runner::new(served.launcher.clone(), &settings.jobs)?;
        Ok(Self { served, settings, app, runner })
    }

    /// The commands that the owner's rules name.
    pub fn ruled(&self) -> Focus {
        let OwnerRules { groups, exclude, confirm, deny_option, .. } = &self.settings.rules;
        Focus::default().and([groups, exclude, confirm, deny_option].into_iter().flatten())
    }

    /// An app's own commands cannot change while it runs.
    pub fn may_change(&self) -> bool {
        self.served.in_process.is_none()
    }

    pub fn has_hatches(&self) -> bool {
        self.settings.tools.has_hatches && !self.served.style.no_hatches
    }

    /// Whether the command at `path` runs in this process.
    pub fn handles(&self, path: &[String]) -> bool {
        self.served.in_process.as_ref().is_some_and(|in_process| in_process.handles(path))
    }

    pub fn layout(&self) -> Layout {
        Layout {
            camel_case: self.served.style.camel_case,
            inherit: self.settings.tools.inherit,
            lists_all: self.settings.tools.listing == ListingMode::All,
            process_parameters: !self.served.style.no_process_parameters,
            extra_args: self.has_hatches(),
            pipe: true,
        }
    }

    /// What the kernel guarantees of every call.
    pub fn enforced(&self) -> Annotations {
        let KernelLimits { read_only, allow_network, .. } = self.settings.jobs.limits;
        Annotations {
            read_only: read_only.then_some(true),
            open_world: (read_only && !allow_network).then_some(false),
            ..Annotations::default()
        }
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
