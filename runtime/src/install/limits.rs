//! The limits that an entry's arguments set, so that installing again drops none unseen.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::toolbox::anchored;

/// Each value of these is a limit of its own.
const LISTS: [&str; 4] = ["--exclude", "--confirm", "--deny-option", "--redact-env"];
/// Whoever gives one of these another value has chosen that.
const SINGLE: [&str; 8] = [
    "--read-only",
    "--clear-env",
    "--no-escape-hatches",
    "--audit",
    "--timeout",
    "--max-calls",
    "--max-queue",
    "--launcher",
];

/// Those of the `old` entry that the `new` one lacks. Relative paths start from `here`.
pub(super) fn lost(old: &Value, new: &Value, here: &Path) -> Vec<String> {
    let (before, after) = (limits(old, here), limits(new, here));
    let is_root = |limit: &&String| limit.starts_with("--root ");
    let is_kept =
        |root: &String| before.iter().filter(is_root).any(|old| Path::new(root).starts_with(old));
    let is_narrower =
        after.iter().any(|it| is_root(&it)) && after.iter().filter(is_root).all(is_kept);
    let mut lost: Vec<_> = before.difference(&after).filter(|it| !is_root(it)).cloned().collect();
    lost.extend(before.iter().filter(is_root).filter(|_| !is_narrower).cloned());
    // They may be secret, so they are not named.
    let fixed = |entry| words(entry).skip_while(|word| *word != "--").collect::<BTreeSet<_>>();
    lost.extend((!fixed(old).is_subset(&fixed(new))).then(|| "the fixed arguments".to_owned()));
    let has_network = |entry| words(entry).any(|word| word == "--allow-network");
    let gains_network = before.contains("--read-only") && !has_network(old) && has_network(new);
    lost.extend(gains_network.then(|| "no network".to_owned()));
    lost
}

fn words(entry: &Value) -> impl Iterator<Item = &str> {
    entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn limits(entry: &Value, here: &Path) -> BTreeSet<String> {
    let place = |path: &str| anchored(here, Path::new(path)).display().to_string();
    let mut words = words(entry).peekable();
    let mut limits = BTreeSet::new();
    if words.next_if_eq(&"serve").is_some() {
        let items = std::iter::from_fn(|| words.next_if(|word| !word.starts_with('-'))).map(place);
        limits.extend(items.filter(|item| item.ends_with(".toml") || Path::new(item).is_dir()));
    }
    while let Some(word) = words.next() {
        let (flag, attached) =
            word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        match flag {
            "--" => break,
            "--hide" | "--root" | "--spec" => limits.extend(
                attached.or_else(|| words.next()).map(|path| format!("{flag} {}", place(path))),
            ),
            _ if LISTS.contains(&flag) => {
                let values = attached.or_else(|| words.next()).unwrap_or_default().split(',');
                limits.extend(values.map(|value| format!("{flag} {value}")));
            }
            _ if SINGLE.contains(&flag) => drop(limits.insert(flag.to_owned())),
            _ => {}
        }
    }
    limits
}
