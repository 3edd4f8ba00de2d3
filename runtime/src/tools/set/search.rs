//! Searches the commands of several programs.

use std::sync::Arc;

use crate::model::Command;
use crate::tools::builtin::find_command;
use crate::tools::search::{Document, Index};
use crate::tools::toolset::Toolset;

/// How many of each program's best matches are ranked against the others'.
const CANDIDATES: usize = 20;

pub(super) fn answer(query: &str, toolsets: &[Arc<Toolset>]) -> String {
    let candidates: Vec<_> = toolsets
        .iter()
        .flat_map(|toolset| {
            toolset
                .catalog
                .search(query)
                .into_iter()
                .take(CANDIDATES)
                .map(move |entry| (toolset, entry))
        })
        .collect();
    let mut order: Vec<_> = (0..candidates.len()).collect();
    if toolsets.len() > 1 {
        // One program's scores say nothing of another's. Here each program is a group of one root.
        let top = Command::default();
        let documents = candidates.iter().map(|(toolset, entry)| {
            let mut chain = toolset.catalog.program.root.chain(&entry.path);
            chain.insert(0, &top);
            Document::new(&chain)
        });
        order = Index::new(documents.collect()).search(query);
    }
    let matches = order
        .into_iter()
        .map(|index| candidates[index])
        .map(|(toolset, entry)| toolset.found(entry));
    find_command::answer(query, matches, toolsets.iter().any(|it| it.is_part))
}
