//! The kernel's rules for a read, from what its declaration says that it needs.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::model::ReadNeeds;
use crate::process::{Launcher, credentials};
use crate::sandbox::{Purpose, Rules};

/// For the program called `name`. They leave it nowhere to write but its caches.
pub(super) fn rules(launcher: &Launcher, name: &str, project: &Path, needs: &ReadNeeds) -> Rules {
    let purpose = Purpose::ReadOnly { network: needs.network == Some(true) };
    let caches = needs.caches.iter().flat_map(|cache| credentials::expand(launcher, cache));
    // One inside a store that does not exist has no use. The program could not make the others itself.
    let stores: Vec<_> = needs
        .credentials
        .iter()
        .flatten()
        .flat_map(|it| credentials::expand(launcher, it))
        .collect();
    let caches = caches
        .filter(|cache| stores.iter().all(|store| !cache.starts_with(store) || store.exists()));
    let caches =
        caches.flat_map(|cache| fs::create_dir_all(&cache).and_then(|()| cache.canonicalize()));
    let programs = needs.programs.as_ref().and_then(|others| programs(launcher, others));
    let mut rules = Rules { programs, ..Rules::new(purpose, caches.collect()) };
    credentials::hide(&mut rules, launcher, name, project, needs);
    rules
}

/// The real paths of the program and these `others`. `None` if one only starts the real one, in a
/// way that nothing tells.
fn programs(launcher: &Launcher, others: &[String]) -> Option<Vec<PathBuf>> {
    let own = itself(&launcher.executable).filter(|_| launcher.args.is_empty())?;
    let (folder, mut all) = (own.parent()?, vec![own.clone()]);
    for other in others {
        if other.contains('/') {
            all.extend(folder.join(other).canonicalize());
        } else if let Ok(found) = which::which_in(other, launcher.variable("PATH"), folder) {
            all.push(itself(&found)?);
        }
    }
    Some(all)
}

/// Its real path, unless it is a script, or a version manager's shim under another name.
fn itself(program: &Path) -> Option<PathBuf> {
    let real =
        program.canonicalize().ok().filter(|real| real.file_name() == program.file_name())?;
    let mut start = [0; 2];
    File::open(&real).ok()?.read_exact(&mut start).ok()?;
    (start != *b"#!").then_some(real)
}
