//! What a call that needs no approval is kept from: credential stores, and secret variables.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::launcher::Launcher;
use crate::model::ReadNeeds;
use crate::sandbox::{Rules, linked_from};
use crate::secrets::is_secret_variable;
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

/// Adds to `rules` what a read of the program called `name` may not open, and the exceptions inside that.
pub(crate) fn hide(
    rules: &mut Rules,
    launcher: &Launcher,
    name: &str,
    project: &Path,
    needs: &ReadNeeds,
) {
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
    let project = project.canonicalize().unwrap_or_default();
    let real = |paths: Vec<PathBuf>| -> Vec<_> {
        // A link to a folder of work, or to the home, makes no store of that.
        let is_apart = |target: &PathBuf| {
            !project.starts_with(target)
                && env::home_dir().is_none_or(|home| !home.starts_with(target))
        };
        let linked =
            paths.iter().flat_map(|it| linked_from(it)).filter(|it| it.is_file() || is_apart(it));
        linked.chain(paths.iter().flat_map(|it| it.canonicalize())).collect()
    };
    let mut shown = real(own);
    let mut hidden = real(stores);
    rules.private = hidden.iter().filter(|store| shown.contains(store)).cloned().collect();
    hidden.retain(|store| !shown.iter().any(|own| store.starts_with(own)));

    // Some clients keep their working copies, and programs, in their own folder.
    let ours = [project].into_iter().chain(launcher.executable.canonicalize());
    shown.extend(
        ours.filter(|place| hidden.iter().any(|store| place != store && place.starts_with(store))),
    );
    hidden.push(DEVICES.into());
    let devices = HARMLESS_DEVICES.iter().map(|name| Path::new(DEVICES).join(name));
    shown.extend(devices.filter(|it| !it.is_symlink()));
    rules.hidden.append(&mut hidden);
    rules.shown.append(&mut shown);
}

/// Those of our variables that the program called `name` does not inherit in a read.
pub(crate) fn variables(name: &str, needs: &ReadNeeds) -> Vec<OsString> {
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
        is_secret_variable(&name, &value.to_string_lossy()) && !is_matched(&own, &name)
    };
    env::vars_os().filter(is_withheld).map(|(name, _)| name).collect()
}

/// Does both for a probe, whose program may be named anywhere in its launcher.
#[cfg(feature = "wrap")]
pub(super) fn keep_from_probe(rules: &mut Rules, launcher: &Launcher) -> Vec<OsString> {
    let words =
        [launcher.executable.as_path()].into_iter().chain(launcher.args.iter().map(Path::new));
    let names: Vec<_> = words.filter_map(|it| it.file_stem()?.to_str()).collect();
    let own = names.iter().map(|name| format!("{}_*", snake_case(name))).collect();
    let needs = ReadNeeds { variables: Some(own), ..ReadNeeds::default() };
    let project =
        launcher.directory.clone().or_else(|| env::current_dir().ok()).unwrap_or_default();
    hide(rules, launcher, names.first().unwrap_or(&""), &project, &needs);
    variables("", &needs)
}

/// Every path that `written` may mean, to the program or to us. It may start with `~` or `$NAME`.
pub(crate) fn expand(launcher: &Launcher, written: &str) -> Vec<PathBuf> {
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
