//! Chooses what `tools/list` shows: every command while that fits, and search past that.

use std::sync::Arc;

use super::builtin::{call_command, find_command, help, read_output, run};
use super::catalog::Catalog;
use crate::config::ListingMode;

use crate::model::Command;
use crate::toolbox::Tool;

const MAX_TOOLS: usize = 48;
const MAX_BYTES: usize = 100_000;

pub(crate) struct Listing {
    pub tools: Arc<[Tool]>,
    /// It offers search in place of the commands' own tools.
    pub searches: bool,
}

impl Listing {
    /// For a part of a program, of which nothing tells whether the whole will fit.
    pub(super) fn of_part(catalog: &Catalog) -> Self {
        match catalog.serving.settings.tools.listing {
            ListingMode::All => Self::of(catalog),
            ListingMode::Auto | ListingMode::Search => {
                Self { tools: with_search(catalog).into(), searches: true }
            }
        }
    }

    pub(super) fn of(catalog: &Catalog) -> Self {
        match whole(catalog) {
            Some(tools) => Self { tools: tools.into(), searches: false },
            None => Self { tools: with_search(catalog).into(), searches: true },
        }
    }
}

/// Every command as a tool, unless search is asked for or they would not fit.
fn whole(catalog: &Catalog) -> Option<Vec<Tool>> {
    let others = in_every_listing(catalog);
    let count = catalog.entries.len() + others.len();
    let all = catalog.entries.iter().map(|entry| catalog.tool(entry)).chain(others);
    match catalog.serving.settings.tools.listing {
        ListingMode::All => Some(all.collect()),
        ListingMode::Auto if count <= MAX_TOOLS => {
            let mut bytes = 1;
            let fits = |tool: Tool| {
                bytes += json_size(&tool) + 1;
                (bytes <= MAX_BYTES).then_some(tool)
            };
            all.map(fits).collect()
        }
        ListingMode::Auto | ListingMode::Search => None,
    }
}

fn with_search(catalog: &Catalog) -> Vec<Tool> {
    let mut tools = vec![find_command::tool(catalog), call_command::tool(catalog)];
    let apart = catalog.entries.iter().filter(|entry| catalog.stands_apart(entry));
    tools.extend(apart.map(|entry| catalog.tool(entry)));
    tools.extend(in_every_listing(catalog));
    tools
}

fn in_every_listing(catalog: &Catalog) -> Vec<Tool> {
    let serving = &catalog.serving;
    let mut tools = Vec::new();
    if serving.has_hatches() {
        tools.extend([help::tool(catalog), run::tool(catalog)]);
    }
    if serving.has_hatches() || catalog.entries.iter().any(|entry| !serving.handles(&entry.path)) {
        tools.push(read_output::tool(catalog));
    }
    tools
}

/// Whether there are already too many commands to list, however many more are still to be learned.
pub(super) fn outgrows_listing(root: &Command) -> bool {
    // Our own tools are listed too.
    root.offered().filter(|command| command.is_callable()).count() + 3 > MAX_TOOLS
}

pub(crate) fn json_size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
