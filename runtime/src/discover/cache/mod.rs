//! Models kept on disk between runs, and the answers from which an unfinished one goes on.
//!
//! An entry's first line is the outline of a large model, or empty. Then come a checksum, the
//! [`Stamp`] of the files that the model came from, what it was observed from, and the model.
//! Whatever goes wrong while reading one is a miss.

mod digest;
mod folder;
mod journal;
mod outline;
mod stamp;
mod stored;
mod watched;

use std::fs::File;
use std::hash::Hash;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, thread};

use crate::config::cache_folder;
use crate::model::Program;
use digest::{checked, with_checksum};
pub(crate) use digest::{digest, json_digest};
use folder::{Folder, MAX_BYTES};
pub(crate) use journal::{Claim, Journal};
pub(super) use outline::outline_of;
pub(crate) use stamp::Stamp;
pub(crate) use stored::StoredModel;
pub(crate) use watched::{likely_imports, starting_files, wrapped_programs};

const MODELS: &str = "models";
const LISTINGS: &str = "listings";
const JOURNALS: &str = "unfinished";

/// What is kept of one program, started in one way: an entry for each working directory.
#[derive(Clone)]
pub(crate) struct Cache {
    models: Folder,
    listings: Folder,
    journals: Folder,
    /// How the names of the entries begin.
    prefix: String,
    /// The name of this working directory's entry.
    own: String,
}

/// A model whose files are unchanged.
pub(crate) struct Hit {
    pub model: StoredModel,
    pub stamp: Stamp,
    /// As they were stored. A start does not need them, so they are not parsed here.
    pub observations: String,
}

impl Cache {
    /// The cache for `key`, of which only a hash is kept. `None` where there is no home folder.
    pub(crate) fn open(key: &impl Hash) -> Option<Self> {
        Some(Self::within(&cache_folder()?, key, &env::current_dir().ok()?))
    }

    fn within(folder: &Path, key: &impl Hash, working_dir: &Path) -> Self {
        let prefix = format!("{:016x}-", digest(key));
        Self {
            models: Folder(folder.join(MODELS)),
            listings: Folder(folder.join(LISTINGS)),
            journals: Folder(folder.join(JOURNALS)),
            own: format!("{prefix}{:016x}", digest(&working_dir)),
            prefix,
        }
    }

    /// Where the model so far is kept. It goes when the journals do.
    pub(crate) fn outlines(&self) -> Self {
        let own = format!("{}-outline", self.journal_prefix());
        Self { models: self.journals.clone(), prefix: own.clone(), own, ..self.clone() }
    }

    fn entry(&self) -> PathBuf {
        self.models.0.join(&self.own)
    }

    /// The name of the file that marks a working directory in which what others learned did not hold.
    fn apart_mark(&self) -> String {
        format!("{}-apart", self.own)
    }

    fn is_apart(&self) -> bool {
        self.journals.0.join(self.apart_mark()).exists()
    }

    /// Clients start a server in each project, and those share the work.
    fn journal_prefix(&self) -> String {
        if self.is_apart() { self.own.clone() } else { self.shared_prefix() }
    }

    fn shared_prefix(&self) -> String {
        format!("{}shared", self.prefix)
    }

    fn remove_journals(&self) {
        self.journals.remove(&format!("{}-", self.own));
        self.journals.remove(&self.shared_prefix());
    }

    /// The model learned in this working directory, or else the latest of another.
    /// A large one shows `early` its outline first.
    pub(crate) fn load(&self, early: &mut dyn FnMut(&Program)) -> Option<Hit> {
        read(&self.entry(), early).or_else(|| {
            let latest = self.models.starting_with(&self.prefix).next();
            read(&latest.filter(|it| *it != self.entry() && !self.is_apart())?, early)
        })
    }

    /// Replaces this working directory's entry in one step, and drops the oldest of the others.
    pub(crate) fn store(
        &self,
        program: &Program,
        stamp: &Stamp,
        observations: &str,
    ) -> io::Result<()> {
        let outline = outline::is_large(program)
            .then(|| serde_json::to_string(&(stamp, outline_of(program))));
        let outline = outline.transpose()?.as_deref().map(with_checksum).unwrap_or_default();
        let model = stored::write(program, !outline.is_empty())?;
        let body = [&serde_json::to_string(stamp)?, observations, &model].join("\n");
        self.models
            .write(&self.own, &[&format!("{outline}\n{}\n", digest(&body.as_str())), &body])?;
        self.remove_journals();
        Ok(())
    }

    /// The listing that was stored under `key` in this working directory, if its files are unchanged.
    pub(crate) fn listing(&self, key: &str) -> Option<String> {
        let line = fs::read_to_string(self.listings.0.join(self.listing_name(key))).ok()?;
        let (stamp, listing) = checked(&line)?.split_once('\n')?;
        serde_json::from_str::<Stamp>(stamp).ok()?.holds().then(|| listing.to_owned())
    }

    pub(crate) fn store_listing(&self, key: &str, listing: &str, stamp: &Stamp) -> io::Result<()> {
        let text = format!("{}\n{listing}", serde_json::to_string(stamp)?);
        self.listings.write(&self.listing_name(key), &[&with_checksum(&text)])
    }

    fn listing_name(&self, key: &str) -> String {
        format!("{}-{:016x}", self.own, digest(&key))
    }

    /// The answers so far from the program as `stamp` shows it.
    pub(crate) fn journal(&self, stamp: &Stamp) -> io::Result<Journal> {
        self.journals.create()?;
        self.journals.prune();
        Journal::open(&self.journals.0.join(format!(
            "{}-{:016x}",
            self.journal_prefix(),
            digest(stamp)
        )))
    }

    /// Drops all that was learned in this working directory, which then learns by itself.
    pub(crate) fn set_apart(&self) {
        self.models.remove(&self.own);
        self.listings.remove(&self.own);
        self.journals.remove(&format!("{}-", self.own));
        let _ = self.journals.write(&self.apart_mark(), &[]);
    }

    /// The same, and the unfinished work that all share goes too.
    pub(crate) fn forget(&self) {
        self.remove_journals();
        self.set_apart();
    }
}

fn read(entry: &Path, early: &mut dyn FnMut(&Program)) -> Option<Hit> {
    fs::metadata(entry).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
    let (mut file, mut text) = (BufReader::new(File::open(entry).ok()?), String::new());
    file.read_line(&mut text).ok()?;
    if text != "\n" {
        let (stamp, outline): (Stamp, Program) =
            serde_json::from_str(checked(text.trim_end())?).ok()?;
        early(stamp.holds().then_some(&outline)?);
    }
    text.clear();
    file.read_to_string(&mut text).ok()?;
    let text = Arc::new(text);
    let (checksum, body) = text.split_once('\n')?;
    let (stamp, rest) = body.split_once('\n')?;
    let (observations, model) = rest.split_once('\n')?;
    let valid_stamp = || {
        let stamp = serde_json::from_str(stamp).ok();
        stamp.filter(|stamp: &Stamp| checksum.parse() == Ok(digest(&body)) && stamp.holds())
    };
    // A Python program imports a thousand files, and checking them takes as long as parsing.
    thread::scope(|scope| {
        let check = thread::Builder::new().spawn_scoped(scope, valid_stamp).ok()?;
        let model = StoredModel::read(&text, text.len() - model.len())?;
        Some(Hit { model, stamp: check.join().ok()??, observations: observations.to_owned() })
    })
}

/// How many learned programs the cache in `folder` holds, and its size in bytes.
pub(crate) fn cache_usage(folder: &Path) -> (usize, u64) {
    let files = |part: &str| folder.join(part).read_dir().into_iter().flatten().flatten();
    let all = [MODELS, LISTINGS, JOURNALS].into_iter().flat_map(files);
    (files(MODELS).count(), all.flat_map(|file| file.metadata()).map(|it| it.len()).sum())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::folder::MAX_ENTRIES;
    use super::*;
    use crate::model::Command;
    use crate::source::Focus;

    fn cache(folder: &Path, key: usize, working_dir: &str) -> Cache {
        Cache::within(folder, &key, Path::new(working_dir))
    }

    fn store(cache: &Cache, name: &str) {
        let program = Program { root: Command::named(name), ..Program::default() };
        cache.store(&program, &Stamp::of(Vec::new()), "[]").unwrap();
    }

    fn loaded(cache: &Cache) -> Option<String> {
        cache.load(&mut |_| {}).map(|hit| hit.model.top.root.name)
    }

    #[test]
    fn another_directory_lends_its_model_until_this_one_refutes_it() {
        let folder = tempfile::tempdir().unwrap();
        let (here, there) = (cache(folder.path(), 1, "/here"), cache(folder.path(), 1, "/there"));
        store(&there, "theirs");
        assert_eq!(loaded(&here).unwrap(), "theirs");
        assert_eq!(loaded(&cache(folder.path(), 2, "/there")), None);
        here.journal(&Stamp::of(Vec::new())).unwrap();
        assert_eq!(loaded(&here).unwrap(), "theirs");
        here.forget();
        assert_eq!(loaded(&here), None);
        store(&here, "ours");
        assert_eq!(loaded(&here).unwrap(), "ours");
        assert_eq!(loaded(&there).unwrap(), "theirs");
    }

    #[test]
    fn a_large_model_is_parsed_a_group_at_a_time() {
        let group = |name: &str| Command {
            subcommands: (0..600).map(|number| Command::named(format!("c{number}"))).collect(),
            ..Command::named(name)
        };
        let subcommands = vec![group("disk"), Command::named("login"), group("queue")];
        let root = Command { subcommands, ..Command::default() };
        let program = Program { root, ..Program::default() };
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 1, "/");
        cache.store(&program, &Stamp::of(Vec::new()), "[]").unwrap();

        let model = cache.load(&mut |_| {}).unwrap().model;
        let part = model.parse(Some(&Focus::default().and(["queue c7"]))).unwrap().root;
        assert!(part.subcommands[0].unexplored && part.find(&["disk", "c7"]).is_none());
        assert_eq!(part.subcommands[1..], program.root.subcommands[1..]);
        assert_eq!(model.parse(None).unwrap(), program);
    }

    #[test]
    fn any_cut_or_changed_byte_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(folder.path(), 1, "/");
        store(&cache, "tool");
        let whole = fs::read(cache.entry()).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                fs::write(cache.entry(), damaged).unwrap();
                assert_eq!(loaded(&cache), None, "at byte {at}");
            }
        }
    }

    #[test]
    fn the_oldest_entries_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let models = folder.path().join("models");
        fs::create_dir(&models).unwrap();
        let huge = fs::File::create(models.join("huge")).unwrap();
        huge.set_len(MAX_BYTES).unwrap();
        huge.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        store(&cache(folder.path(), 0, "/"), "tool");
        assert!(!models.join("huge").exists());

        for key in 1..MAX_ENTRIES + 10 {
            store(&cache(folder.path(), key, "/"), "tool");
        }
        assert_eq!(fs::read_dir(models).unwrap().count(), MAX_ENTRIES);
        assert!(loaded(&cache(folder.path(), MAX_ENTRIES + 9, "/")).is_some());
    }
}
