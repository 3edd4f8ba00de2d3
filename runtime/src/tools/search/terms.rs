//! The terms of a text, as search compares them.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::text::snake_case;

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a all am an and any are as at be been by do does for from has have how if in into is it its me much my of \
     on one or our please some that these those whether the their them this to us want was we what when which will with you your"
        .split(' ')
        .collect()
});

/// Words that command lines use for the same action or thing.
const SYNONYMS: &[&str] = &[
    "list ls show display get view print see enumerate",
    "describe inspect info information detail view show status",
    "create new add make init initialize generate start open",
    "delete remove rm del erase drop destroy purge prune uninstall discard rid",
    "clean clear prune purge cleanup wipe empty free",
    "edit change modify update set alter configure",
    "update upgrade refresh bump",
    "search find grep query look lookup locate",
    "run execute exec launch trigger invoke start",
    "stop cancel kill abort terminate halt",
    "copy cp duplicate clone",
    "move mv rename",
    "download fetch pull",
    "upload push publish send",
    "undo revert restore rollback reset",
    "rerun retry restart again",
    "login authenticate auth sign signin credential",
    "logout sign signout",
    "compare diff difference",
    "check verify validate lint test",
    "watch follow monitor tail wait",
    "switch use checkout select",
    "merge combine join squash",
    "config configuration setting preference",
    "directory folder dir",
    "repository repo",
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

/// The stems of the words of `text` that carry meaning.
pub(super) fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let parts = if word.is_ascii() { snake_case(word) } else { word.to_lowercase() };
        terms.extend(parts.split('_').filter(|part| !STOP_WORDS.contains(part)).map(stem));
    }
    terms
}

/// The stems of words that may stand for `term`.
pub(super) fn synonyms(term: &str) -> Vec<String> {
    let groups = SYNONYMS.iter().map(|group| group.split(' ').map(stem).collect::<Vec<_>>());
    groups
        .filter(|group| group.iter().any(|word| word == term))
        .flatten()
        .filter(|word| word != term)
        .collect()
}

/// Removes the commonest English endings. Both sides get the same treatment, so a stem need not be
/// a word.
fn stem(word: &str) -> String {
    const MIN_STEM_BYTES: usize = 3;
    let without = |word: &str, endings: &[&str]| {
        let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= MIN_STEM_BYTES).unwrap_or(word).to_owned()
    };
    let singular = match word.strip_suffix("ies").or_else(|| word.strip_suffix("ied")) {
        Some(stem) => format!("{stem}y"),
        None if word.ends_with("ss") || word.ends_with("us") => word.to_owned(),
        None => without(word, &["s"]),
    };
    let mut stem = without(&singular, &["ing", "ed", "ion", "e"]);
    let mut last = stem.chars().rev();
    if stem.len() > MIN_STEM_BYTES && last.next().is_some_and(|letter| last.next() == Some(letter))
    {
        stem.pop();
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::terms;

    #[test]
    fn forms_of_a_word_meet() {
        for forms in
            ["create creates created creating creation", "copy copies copied", "run runs running"]
        {
            let stems = terms(forms);
            assert!(stems.iter().all(|stem| *stem == stems[0]), "{stems:?}");
        }
        assert_eq!(terms("the --dry-run of listSessions"), terms("dry run list sessions"));
    }
}
