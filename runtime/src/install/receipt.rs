//! Remembers what the first entry needed around it, so that removing the last can undo that too.
//!
//! Taking an entry out leaves an empty table of servers, or an empty file, and the text cannot say
//! whether those were there before. A receipt holds only that difference, never the file's own
//! content. If it is lost, the empty table stays, which is harmless.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::file::ConfigFile;
use crate::config::cache_folder;

/// How to get from the emptied file back to the original.
#[derive(Serialize, Deserialize)]
pub(super) enum Receipt {
    /// There was no file, nor this many of the folders above it.
    Created { folders: usize },
    /// The original had `whitespace` between these many bytes at its start and at its end.
    Widened { start: usize, end: usize, whitespace: String },
}

impl Receipt {
    /// Notes that `file`, as it is now, is what `emptied` should become.
    pub fn keep(file: &ConfigFile, emptied: &str) -> Option<()> {
        let path = location(file, emptied)?;
        if file.text.as_deref() == Some(emptied) {
            return fs::remove_file(path).ok();
        }
        let receipt = serde_json::to_vec(&Self::between(file, emptied)?).ok()?;
        fs::create_dir_all(path.parent()?).ok()?;
        fs::write(path, receipt).ok()
    }

    fn between(file: &ConfigFile, emptied: &str) -> Option<Self> {
        let Some(original) = &file.text else {
            let folders = file.target().ancestors().skip(1).take_while(|it| !it.exists()).count();
            return Some(Self::Created { folders });
        };
        let same = |(one, other): &(u8, u8)| one == other;
        let start = original.bytes().zip(emptied.bytes()).take_while(same).count();
        let (original, emptied) = (original.get(start..)?, emptied.get(start..)?);
        let end = original.bytes().rev().zip(emptied.bytes().rev()).take_while(same).count();
        let whitespace = original.get(..original.len() - end)?.to_owned();
        whitespace.trim().is_empty().then_some(Self::Widened { start, end, whitespace })
    }

    /// The receipt for `file`, if removing an entry leaves exactly `emptied`.
    pub fn find(file: &ConfigFile, emptied: &str) -> Option<Self> {
        serde_json::from_slice(&fs::read(location(file, emptied)?).ok()?).ok()
    }

    /// The original text; `None` if there was no file.
    pub fn original(&self, emptied: &str) -> Option<String> {
        let Self::Widened { start, end, whitespace } = self else { return None };
        let ends = emptied.get(..*start).zip(emptied.get(emptied.len().saturating_sub(*end)..));
        Some(ends.map_or(emptied.to_owned(), |(start, end)| [start, whitespace, end].concat()))
    }

    /// Removes the receipt, and the folders that were made for the file if they are empty.
    pub fn settle(self, file: &ConfigFile, emptied: &str) -> Option<()> {
        fs::remove_file(location(file, emptied)?).ok()?;
        let Self::Created { folders } = self else { return Some(()) };
        file.target().ancestors().skip(1).take(folders).try_for_each(fs::remove_dir).ok()
    }
}

fn location(file: &ConfigFile, emptied: &str) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (&file.path, emptied).hash(&mut hasher);
    Some(cache_folder()?.join(format!("installs/{:016x}.json", hasher.finish())))
}
