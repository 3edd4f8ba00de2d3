//! How well each command is known, and what an owner can do about it.

use crate::model::{Command, Origin};
use crate::tools::Catalog;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Understanding {
    Exact,
    FromHelp,
    FromManual,
    Task,
    /// A spec file is all there is.
    Declared,
    NotUnderstood,
}

impl Understanding {
    const ALL: [Self; 6] = [
        Self::Exact,
        Self::FromHelp,
        Self::FromManual,
        Self::Task,
        Self::Declared,
        Self::NotUnderstood,
    ];

    pub fn of(command: &Command) -> Self {
        match command.origins.first() {
            _ if !command.is_understood() => Self::NotUnderstood,
            _ if command.is_exact() => Self::Exact,
            _ if command.settings.is_task => Self::Task,
            Some(Origin::Manual) => Self::FromManual,
            Some(Origin::Spec) => Self::Declared,
            _ => Self::FromHelp,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::FromHelp => "read from help",
            Self::FromManual => "read from the manual",
            Self::Task => "read from the project",
            Self::Declared => "declared in the spec file",
            Self::NotUnderstood => "not understood",
        }
    }

    fn count(self, catalog: &Catalog) -> usize {
        catalog.entries.iter().filter(|entry| Self::of(catalog.command_of(entry)) == self).count()
    }
}

/// Such as `12 read from help, 1 not understood`.
pub(super) fn tally(catalog: &Catalog) -> String {
    let counts = Understanding::ALL.map(|kind| (kind.count(catalog), kind.label()));
    let shown: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, label)| format!("{count} {label}"))
        .collect();
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}

/// The next step, unless every command is exact or declared.
pub(super) fn advice(catalog: &Catalog) -> Option<&'static str> {
    let has = |kind: Understanding| kind.count(catalog) > 0;
    if catalog.program.root.unexplored {
        Some(
            "Nothing was learned. Run the program with --help yourself: if that fails, mend it, or pass what it needs with --env, --directory or fixed arguments. If it has no help, describe it in a spec file and pass --spec.",
        )
    } else if has(Understanding::NotUnderstood) {
        Some(
            "A command that is not understood takes a list of words. To give it parameters, correct what `cli2mcp spec` writes, and pass that with --spec.",
        )
    } else if has(Understanding::FromHelp) || has(Understanding::FromManual) {
        Some(
            "Help leaves facts out. Try the calls that matter with `cli2mcp call --dry-run`, and correct any in a spec file.",
        )
    } else {
        None
    }
}
