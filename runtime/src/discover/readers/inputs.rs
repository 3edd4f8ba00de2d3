//! What one run of a program took from its user, and so which defaults are known to be its own.
//!
//! If it took nothing, all are. Otherwise only those that are written out in its code, and that
//! stand in none of the files that it read.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use serde::Deserialize;
use serde_json::Value;

use crate::discover::own_files::{is_own_module, is_packaged};
use crate::model::Command;
use crate::secrets::{PLACEHOLDER, find_defaults, is_ambient, items, text_of};

const MAX_FILE_BYTES: u64 = 16 << 20;
const SYSTEM_FOLDERS: [&str; 5] = ["/dev", "/proc", "/sys", "/usr/lib", "/usr/share"];
/// These say where things are. A default that is built from one is caught by its likeness.
const PLACE_VARIABLES: [&str; 7] = ["HOME", "PATH", "PWD", "SHELL", "TEMP", "TMP", "TMPDIR"];

#[derive(Debug, Default, Deserialize)]
pub(super) struct Inputs {
    /// The environment variables that it read.
    pub variables: BTreeMap<String, String>,
    opened: Vec<PathBuf>,
    interpreter: PathBuf,
    script: PathBuf,
    /// It asked something that leaves no trace here, such as another program.
    has_others: bool,
}

impl Inputs {
    /// The defaults below `roots` that may be the user's, as text. `modules` are the loaded files.
    pub fn doubtful_defaults<'a>(
        &self,
        roots: impl Iterator<Item = &'a Command>,
        modules: &[PathBuf],
    ) -> HashSet<String> {
        let modules = modules.iter().filter(|file| **file != self.interpreter);
        // What the program loads from the folder that it was started in is that folder's.
        let here =
            std::env::current_dir().ok().filter(|here| Some(&**here) != self.script.parent());
        let is_own = |file: &&PathBuf| {
            **file == self.script || (is_own_module(file) && file.parent() != here.as_deref())
        };
        let (own, settings): (Vec<_>, Vec<_>) = modules.partition(is_own);
        let is_users = |file: &&PathBuf| {
            !is_packaged(file)
                && !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder))
                && !own.contains(file)
        };
        let read = self.opened.iter().chain(settings).filter(is_users);
        let users: Vec<_> = read.filter_map(|file| contents(file)).collect();
        let is_setting = |(name, value): (&String, &String)| {
            !value.is_empty()
                && !is_ambient(name)
                && !PLACE_VARIABLES.contains(&name.as_str())
                && !name.starts_with("XDG_")
        };
        if users.is_empty() && !self.has_others && !self.variables.iter().any(is_setting) {
            return HashSet::new();
        }
        let mut values = Vec::new();
        let mut collect = |_: &[String], command: &Command| {
            // An author may write a setting straight into the help. Words of prose are left alone.
            let helps = command
                .options
                .iter()
                .map(|it| &it.help)
                .chain(command.positionals.iter().map(|it| &it.help));
            for help in helps.chain([&command.summary, &command.description]) {
                let noted = find_defaults(help).map(|value| &help[value]);
                values.extend(
                    noted
                        .filter(|text| !text.is_empty() && !text.contains([' ', '\n', PLACEHOLDER]))
                        .map(Value::from),
                );
            }
            let options = command.options.iter().map(|option| &option.default);
            for default in
                options.chain(command.positionals.iter().map(|place| &place.default)).flatten()
            {
                values.extend(
                    items(default)
                        .iter()
                        .filter(|item| {
                            item.is_number() || item.as_str().is_some_and(|it| !it.is_empty())
                        })
                        .cloned(),
                );
            }
        };
        roots.for_each(|root| root.visit(&mut collect));
        let texts: Vec<_> =
            values.iter().map(text_of).collect::<HashSet<_>>().into_iter().collect();
        let Ok(finder) = AhoCorasick::new(&texts) else { return texts.into_iter().collect() };
        let mut doubtful: HashSet<usize> = (0..texts.len()).collect();
        for code in own.into_iter().filter_map(|file| contents(file)) {
            for found in words_in(&finder, &code) {
                doubtful.remove(&found);
            }
            if doubtful.is_empty() {
                break;
            }
        }
        doubtful.extend(users.iter().flat_map(|bytes| words_in(&finder, bytes)));
        doubtful.into_iter().map(|index| texts[index].clone()).collect()
    }
}

/// The patterns that stand in `bytes` as words of their own.
fn words_in<'a>(finder: &'a AhoCorasick, bytes: &'a [u8]) -> impl Iterator<Item = usize> {
    let is_in_word =
        |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let found = finder.find_overlapping_iter(bytes);
    found
        .filter(move |it| !is_in_word(it.start().checked_sub(1)) && !is_in_word(Some(it.end())))
        .map(|it| it.pattern().as_usize())
}

fn contents(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = file.is_file().then(|| File::open(file).ok())??;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
