//! Words that may stand for each other in a request.

use std::sync::LazyLock;

use super::terms::terms;

/// Words that command lines use for the same action or thing.
const SYNONYMS: &[&str] = &[
    "list show display get view print see enumerate",
    "describe inspect information detail view show status",
    "create new add make initialize generate start open",
    "delete remove erase drop destroy purge prune uninstall discard rid",
    "clean clear prune purge cleanup wipe empty free",
    "edit change modify update set alter configure",
    "update upgrade refresh bump",
    "search find grep query look lookup locate",
    "run execute launch trigger invoke start",
    "stop cancel kill abort terminate halt",
    "copy duplicate clone",
    "move rename",
    "download fetch pull",
    "upload push publish send",
    "undo revert restore rollback reset",
    "rerun retry restart again",
    "login authenticate sign signin credential",
    "logout sign signout",
    "compare diff difference",
    "check verify validate lint test",
    "watch follow monitor tail wait",
    "switch use checkout select",
    "merge combine join squash",
    "configuration setting preference",
    "directory folder",
    "log history",
    "permission allow access authorize",
    "size space usage quota capacity",
    "print cat dump output read content",
    "close finish done complete resolve",
    "secret password token key credential",
    "issue bug ticket problem",
    "apply deploy install",
    "package dependency library module",
    "sync synchronize synchronise mirror",
    "tag label",
    "export save backup",
    "import load restore",
    "enable activate",
    "disable deactivate pause suspend",
    "build compile bundle package",
    "split divide break",
];

static GROUPS: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| SYNONYMS.iter().map(|group| terms(group)).collect());

/// The terms that may stand for `term`.
pub(super) fn synonyms(term: &str) -> impl Iterator<Item = &'static str> {
    let groups = GROUPS.iter().filter(move |group| group.iter().any(|word| word == term));
    groups.flatten().map(String::as_str).filter(move |word| *word != term)
}
