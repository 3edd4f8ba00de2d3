//! A model as the cache holds it. In a large one each top-level group has a line, which is parsed when it is needed.

use std::ops::Range;
use std::sync::Arc;

use super::outline::stub;
use crate::model::{Command, Program};
use crate::source::Focus;

/// A model whose groups may not be parsed yet.
pub(crate) struct StoredModel {
    /// With a stub in the place of each group that has a line.
    pub top: Program,
    text: Arc<String>,
    /// The index of each such group among the root's subcommands, and where it stands in `text`.
    groups: Vec<(usize, Range<usize>)>,
}

/// The lines that hold `program`.
pub(super) fn write(program: &Program, is_large: bool) -> serde_json::Result<String> {
    if !is_large {
        return serde_json::to_string(program);
    }
    let (mut top, mut groups) = (program.clone(), String::new());
    for (index, sub) in top.root.subcommands.iter_mut().enumerate() {
        if !sub.subcommands.is_empty() {
            groups += &format!("\n{index} {}", serde_json::to_string(sub)?);
            *sub = Command { hidden: sub.hidden, ..stub(sub) };
        }
    }
    Ok(serde_json::to_string(&top)? + &groups)
}

impl StoredModel {
    /// Parses the first line of the model that starts at `start` of `text`, and finds the others.
    pub(super) fn read(text: &Arc<String>, start: usize) -> Option<Self> {
        let mut lines = text[start..].split('\n');
        let first = lines.next()?;
        let mut end = start + first.len();
        let group = |line: &str| {
            let (index, json) = line.split_once(' ')?;
            end += line.len() + 1;
            Some((index.parse().ok()?, end - json.len()..end))
        };
        let groups = lines.map(group).collect::<Option<_>>()?;
        Some(Self { top: serde_json::from_str(first).ok()?, text: Arc::clone(text), groups })
    }

    /// Whether [`top`](Self::top) is all of it.
    pub fn is_parsed(&self) -> bool {
        self.groups.is_empty()
    }

    /// With the groups in `focus`, or with all.
    pub fn parse(&self, focus: Option<&Focus>) -> Option<Program> {
        let mut program = self.top.clone();
        for (index, place) in &self.groups {
            let group = program.root.subcommands.get_mut(*index)?;
            let path = std::slice::from_ref(&group.name);
            if focus.is_none_or(|focus| focus.holds(&self.top.root, path)) {
                *group = serde_json::from_str(&self.text[place.clone()]).ok()?;
            }
        }
        Some(program)
    }
}
