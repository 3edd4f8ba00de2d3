//! Finds the commands that are one command under two paths, as `shop add` and `shop item add` may be.

use std::collections::HashMap;

use super::document::Document;
use crate::help::SHORTCUT_LABEL;
use crate::model::Opt;

/// Each duplicate, with the document to show in its place: the one with the shortest path, unless
/// help calls that a shortcut.
pub(super) fn twins(documents: &[Document<'_>]) -> Vec<(usize, usize)> {
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    for (id, document) in documents.iter().enumerate().filter(|(_, it)| !it.summary().is_empty()) {
        let flags: Vec<_> = document.command().options.iter().map(Opt::key).collect();
        alike.entry((document.summary(), flags)).or_default().push(id);
    }
    let depth = |id: usize| documents[id].chain.len();
    let is_shortcut = |id: usize| documents[id].command().description.contains(SHORTCUT_LABEL);
    let mut twins = Vec::new();
    for ids in alike.into_values() {
        let Some(&main) = ids.iter().min_by_key(|id| (is_shortcut(**id), depth(**id))) else {
            continue;
        };
        // At one depth they are the like commands of different groups, with a summary that fits both.
        twins.extend(ids.into_iter().filter(|id| depth(*id) != depth(main)).map(|id| (id, main)));
    }
    twins
}
