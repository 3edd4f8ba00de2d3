//! What a review is shown, within a size that a model can take in.

use std::path::Path;

use anyhow::Result;

use crate::files;
use crate::git::{Files, Repository};
use crate::patches::Patches;

const MAX_KB: usize = 512;
/// The start of a file is shown only if it is more than its heading, as that of one endless line is not.
const MIN_START_BYTES: usize = 1 << 10;
const MAX_NAMED_OMISSIONS: usize = 50;

#[derive(Default)]
pub struct Changes {
    text: String,
    /// The first section that did not fit.
    overflow: Option<String>,
    omitted: Vec<String>,
}

impl Changes {
    /// What was committed since the branch left `base`.
    pub async fn since(repository: &Repository<'_>, base: &str) -> Result<Self> {
        let mut changes = Self::default();
        repository.diff(&[&format!("{base}...HEAD")], changes.patches("Committed")).await?;
        Ok(changes)
    }

    pub async fn uncommitted(repository: &Repository<'_>) -> Result<Self> {
        let mut changes = Self::default();
        repository.diff(&["--cached"], changes.patches("Staged")).await?;
        let unstaged = repository.unstaged(changes.patches("Unstaged")).await?;
        let Files { plain: names, filtered: untracked } = repository.untracked().await?;
        changes.omitted.extend(unstaged.iter().chain(&untracked).map(|name| {
            format!(
                "{name}: a git filter may keep part of it private. Stage it to have it reviewed"
            )
        }));
        let root = repository.directory.to_owned();
        let read_untracked = move || {
            names.iter().for_each(|name| changes.add_untracked(&root, name));
            changes
        };
        Ok(tokio::task::spawn_blocking(read_untracked).await?)
    }

    /// The files that fit, and in the room that they leave, the start of one that does not.
    pub fn text(&self) -> String {
        let room = (MAX_KB << 10) - self.text.len();
        let fitting = self.overflow.as_ref().and_then(|section| {
            let end = section.as_bytes()[..room].iter().rposition(|byte| *byte == b'\n')?;
            (end >= MIN_START_BYTES)
                .then(|| format!("{}\n[The rest of this file is left out.]\n", &section[..end]))
        });
        self.text.clone() + &fitting.unwrap_or_default()
    }

    /// Names what is not in the text, for Claude and for the caller.
    pub fn omissions(&self) -> Option<String> {
        let count = self.omitted.len();
        let named = self.omitted[..count.min(MAX_NAMED_OMISSIONS)].join("\n- ");
        (count > 0).then(|| {
            format!("The diff leaves out all or part of {count} of the changed files:\n- {named}")
        })
    }

    /// Where a diff goes. A patch that was cut never fits, since its heading comes on top.
    fn patches(&mut self, kind: &'static str) -> Patches<impl FnMut(&str)> {
        Patches::new(MAX_KB << 10, move |patch: &str| {
            let header = patch.lines().next().unwrap_or_default();
            self.add(header.trim_start_matches("diff --git "), &format!("{kind}:\n{patch}"));
        })
    }

    fn add_untracked(&mut self, root: &Path, name: &str) {
        let path = root.join(name);
        // As in git, a symlink's content is the path that it holds.
        let content = match path.read_link() {
            Ok(target) => Ok(format!("(a symlink to {})", target.display())),
            Err(_) => files::read_text(&path),
        };
        match content {
            Ok(text) => self.add(name, &format!("Untracked:\n{}\n", files::quoted(name, &text))),
            Err(error) => self.omitted.push(format!("{name}: {error}")),
        }
    }

    fn add(&mut self, name: &str, section: &str) {
        if self.text.len() + section.len() <= MAX_KB << 10 {
            self.text += section;
        } else {
            self.overflow.get_or_insert_with(|| section.to_owned());
            self.omitted.push(format!("{name}: it does not fit in a review's {MAX_KB} KB"));
        }
    }
}
