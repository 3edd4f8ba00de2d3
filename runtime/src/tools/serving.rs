//! What stays the same while a server runs, whatever it learns.

use std::sync::OnceLock;

use super::served_program::ServedProgram;
use crate::Error;
use crate::argv::Layout;
use crate::config::{CommandSettings, KernelLimits, ListingMode, OwnerRules};
use crate::jobs::{Runner, obstacle};
use crate::model::Annotations;
use crate::source::Focus;
use crate::text::{shorten, visible};

const MAX_SUMMARY_BYTES: usize = 200;

pub(crate) struct Serving {
    pub served: ServedProgram,
    pub settings: CommandSettings,
    /// What tool names start with.
    pub app: String,
    pub runner: Runner,
    /// The kernel holds each read to its declaration. An app's own are taken on trust.
    pub confines_reads: bool,
    /// The name that results have given for reading on. It answers whatever is being learned.
    pub read_output_tool: OnceLock<String>,
}

impl Serving {
    pub fn new(served: ServedProgram, settings: CommandSettings) -> Result<Self, Error> {
        let app = settings.tools.name.clone().unwrap_or_else(|| served.name.clone());
        let store = served.set.as_ref().map(|set| set.store.clone()).unwrap_or_default();
        let runner = Runner::new(
            served.launcher.clone(),
            &served.name,
            served.project.clone(),
            store,
            &settings.jobs,
        )?;
        let is_wrapped = served.in_process.is_none();
        let obstacle = is_wrapped.then(|| obstacle(&served.launcher)).flatten();
        if let Some(why) = obstacle.as_ref().filter(|_| !settings.rules.reads.is_empty()) {
            return Err(Error::new(format!("--reads cannot be enforced: {why}")).hint(
                "leave it out, or have reads taken on trust with `read-only = true` in a spec file",
            ));
        }
        Ok(Self {
            served,
            settings,
            app,
            runner,
            read_output_tool: OnceLock::new(),
            confines_reads: is_wrapped && obstacle.is_none(),
        })
    }

    /// What the names of our own tools start with.
    pub fn built_in_prefix(&self) -> &str {
        self.served.set.as_ref().map_or(&self.app, |set| &set.name)
    }
    /// The commands that the owner's rules name.
    pub fn ruled(&self) -> Focus {
        let OwnerRules { groups, exclude, confirm, deny_option, reads, .. } = &self.settings.rules;
        Focus::default().and([groups, exclude, confirm, deny_option, reads].into_iter().flatten())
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

    pub fn limits(&self) -> &KernelLimits {
        &self.settings.jobs.limits
    }
    /// What the kernel guarantees of every call.
    pub fn enforced(&self) -> Annotations {
        let KernelLimits { read_only, allow_network, .. } = *self.limits();
        Annotations {
            read_only: read_only.then_some(true),
            open_world: (read_only && !allow_network).then_some(false),
            ..Annotations::default()
        }
    }

    /// Says where calls run, with a space in front, if that is known.
    pub fn place(&self) -> String {
        if self.served.project.is_awaited() {
            return " in the client's project folder".into();
        }
        self.runner
            .usual_folder()
            .map(|folder| format!(" in {}", visible(&folder.to_string_lossy())))
            .unwrap_or_default()
    }
    /// `summary` is what the program says that it is.
    pub fn instructions(&self, summary: &str) -> String {
        if let Some(instructions) = &self.served.instructions {
            return instructions.clone();
        }
        let mut text = format!("These tools run `{}`", self.served.name);
        if !summary.is_empty() {
            text += &format!(" ({})", shorten(summary, MAX_SUMMARY_BYTES).trim_end_matches('.'));
        }
        text + &self.place()
            + ". "
            + &usage(!self.served.style.no_process_parameters, self.has_hatches())
    }
}

/// How any server's tools are used.
pub(super) fn usage(has_process_parameters: bool, has_hatches: bool) -> String {
    let mut text = "Call a command's own tool if it has one; else find it with find_command, if that is listed. \
            Tools marked read-only need no approval. Send only the parameters you need; an option that is not listed \
            is accepted under its long flag's name. Values arrive exactly as sent, with no shell, so do not quote \
            them or use globs. A result is the program's stdout, then its stderr and any failing exit status.".to_owned();
    if has_process_parameters {
        text += " Every call also takes working_dir, stdin_text and pipe, which filters stdout, as in `grep -i x | head -20`; \
background, for a server or a long job; and stdin_from, the handle of earlier output or of a file that a call wrote.";
    }
    if has_hatches {
        text += " extra_args takes flags that have no parameter. The help tool shows a command's full help, and the run tool takes any other command line.";
    }
    text
}
