//! What a call that needs no approval is kept from: credential stores, and secret variables.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::model::ReadNeeds;
use crate::process::Launcher;
use crate::secrets::{is_suspect_variable, password_in_url};
use crate::text::{is_matched, snake_case};

const STORES: &str = include_str!("credential_stores.txt");
/// Where these lead when they are not set. Stores are looked for there in any case.
const USUAL_FOLDERS: [(&str, &str); 3] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_CACHE_HOME", ".cache"),
];
/// A disk holds every file, and a terminal what its person types.
const DEVICES: &str = "/dev";
const HARMLESS_DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "fd"];

/// The real paths that a read of the program called `name` may not open, and the exceptions inside those.
pub(super) fn places(
    launcher: &Launcher,
    name: &str,
    project: &Path,
    needs: &ReadNeeds,
) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let written = STORES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let stores: Vec<_> =
        written.flat_map(|path| expand(launcher, path)).filter(|it| is_there(it)).collect();
    let bears_name = |path: &&PathBuf| {
        path.file_name()
            .and_then(OsStr::to_str)
            .is_some_and(|it| it.trim_start_matches('.') == name)
    };
    let own: Vec<_> = match &needs.credentials {
        Some(own) => own.iter().flat_map(|path| expand(launcher, path)).collect(),
        None => stores.iter().filter(bears_name).cloned().collect(),
    };
    let mut shown = real(own);
    let mut hidden = real(stores);
    hidden.retain(|store| !shown.iter().any(|own| store.starts_with(own)));

    // Some clients keep their working copies, and programs, in their own folder.
    let ours = [project.canonicalize(), launcher.executable.canonicalize()].into_iter().flatten();
    shown.extend(
        ours.filter(|place| hidden.iter().any(|store| place != store && place.starts_with(store))),
    );
    hidden.push(DEVICES.into());
    let devices = HARMLESS_DEVICES.iter().map(|name| Path::new(DEVICES).join(name));
    shown.extend(devices.filter(|it| !it.is_symlink()));
    (hidden, shown)
}

/// Those of our variables that the program called `name` does not inherit in a read.
pub(super) fn variables(name: &str, needs: &ReadNeeds) -> Vec<OsString> {
    let has_network = needs.network == Some(true);
    let mut own = match &needs.variables {
        Some(own) => own.clone(),
        // Nothing tells with which of them it signs in.
        None if has_network => return Vec::new(),
        None => vec![format!("{}_*", snake_case(name))],
    };
    own.extend(has_network.then(|| "*_proxy".to_owned()));
    let is_withheld = |(name, value): &(OsString, OsString)| {
        let name = name.to_string_lossy();
        (is_suspect_variable(&name) || password_in_url(&value.to_string_lossy()).is_some())
            && !is_matched(&own, &name)
    };
    env::vars_os().filter(is_withheld).map(|(name, _)| name).collect()
}

/// Every path that `written` may mean, to the program or to us. It may start with `~` or `$NAME`.
pub(super) fn expand(launcher: &Launcher, written: &str) -> Vec<PathBuf> {
    let (first, rest) = written.split_once('/').unwrap_or((written, ""));
    let values = |name: &str| {
        let values = [launcher.assigned(name), env::var_os(name)].into_iter().flatten();
        values
            .flat_map(|value| env::split_paths(&value).collect::<Vec<_>>())
            .filter(|it| !it.as_os_str().is_empty())
            .collect::<Vec<_>>()
    };
    let homes = || launcher.assigned("HOME").map(PathBuf::from).into_iter().chain(env::home_dir());
    let starts: Vec<_> = match first.strip_prefix('$') {
        Some(name) => {
            let usual = USUAL_FOLDERS.iter().filter(|(known, _)| *known == name);
            usual
                .flat_map(|(_, folder)| homes().map(move |home| home.join(folder)))
                .chain(values(name))
                .collect()
        }
        None if first == "~" => homes().collect(),
        None => return vec![written.into()],
    };
    starts.into_iter().map(|start| if rest.is_empty() { start } else { start.join(rest) }).collect()
}

/// Hiding a file costs a rule for each of its neighbours, so one that we cannot read anyway is left out.
fn is_there(store: &Path) -> bool {
    store.metadata().is_ok_and(|it| it.is_dir() || (it.is_file() && File::open(store).is_ok()))
}

/// With the files that are linked from a folder, as they are where people keep their settings in a repository.
fn real(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let with_links = |path: PathBuf| {
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        let links = entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_symlink()));
        links.map(|it| it.path()).filter(|it| it.is_file()).chain([path])
    };
    paths.into_iter().flat_map(with_links).flat_map(|path| path.canonicalize()).collect()
}
