//! Which of its own tools Claude is given.

use anyhow::{Result, anyhow};

/// `--restricted` confines these to the working directory.
const FILES: [&str; 3] = ["Read", "Grep", "Glob"];
const WEB: [&str; 2] = ["WebSearch", "WebFetch"];

/// It holds only tools that neither write nor run anything.
#[derive(Clone, Default)]
pub struct Toolset(Vec<&'static str>);

impl Toolset {
    pub fn files() -> Self {
        Self(FILES.into())
    }

    pub fn web() -> Self {
        Self(WEB.into())
    }

    /// Reads names that commas or spaces separate.
    pub fn parse(list: &str) -> Result<Self> {
        let offered = [&FILES[..], &WEB].concat();
        let names = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|it| !it.is_empty());
        let known = |name| {
            offered.iter().copied().find(|tool| *tool == name).ok_or_else(|| {
                anyhow!(
                    "`{name}` is not among the tools that this bridge grants, which only read. \
                     Choose from {}, or unset the variable",
                    offered.join(", ")
                )
            })
        };
        names.map(known).collect::<Result<_>>().map(Self)
    }

    pub fn opens_images(&self) -> bool {
        self.0.contains(&"Read")
    }

    pub fn reaches_files(&self) -> bool {
        self.0.iter().any(|tool| FILES.contains(tool))
    }

    pub fn reaches_web(&self) -> bool {
        self.0.iter().any(|tool| WEB.contains(tool))
    }

    /// Only `--tools` restricts. `--allowed-tools` approves, which only the web tools need.
    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        let web: Vec<_> = self.0.iter().copied().filter(|tool| WEB.contains(tool)).collect();
        let approval = (!web.is_empty()).then(|| format!("--allowed-tools={}", web.join(",")));
        [format!("--tools={}", self.0.join(","))].into_iter().chain(approval)
    }
}
