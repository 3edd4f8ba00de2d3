//! The terms of a text, as search compares them.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::text::snake_case;

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a all also am an and any are as at be been but by certain do does e for from g given has have how if in into is it \
     its me much my of on one only or our particular please s some specific specified such t than that the their them \
     then there these this those to us via want was we what when whether which will with you your"
        .split(' ')
        .collect()
});

/// The runs of letters and digits in `text`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The stems of the words of `text` that carry meaning.
pub(super) fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for word in words(text) {
        let parts = if word.is_ascii() { snake_case(word) } else { word.to_lowercase() };
        terms.extend(parts.split('_').filter(|part| !STOP_WORDS.contains(part)).map(stem));
    }
    terms
}

/// The word that command lines customarily cut down to `word`. Nouns that no ending would bring
/// back to their verb are here too.
fn written_out(word: &str) -> Option<&'static str> {
    Some(match word {
        "app" | "apps" => "application",
        "auth" | "authentication" => "authenticate",
        "cfg" | "conf" | "config" | "configs" | "configuration" | "configurations" => "configure",
        "cp" => "copy",
        "db" => "database",
        "del" => "delete",
        "dep" | "deps" => "dependency",
        "dir" | "dirs" => "directory",
        "doc" | "docs" | "documentation" => "document",
        "env" | "envs" => "environment",
        "exec" => "execute",
        "fmt" => "format",
        "info" => "information",
        "init" => "initialize",
        "ls" => "list",
        "mv" => "move",
        "org" | "orgs" => "organization",
        "pkg" | "pkgs" => "package",
        "ref" | "refs" => "reference",
        "repo" | "repos" => "repository",
        "rm" => "remove",
        "stats" => "statistics",
        "var" | "vars" => "variable",
        _ => return None,
    })
}

/// Removes the commonest English endings. Both sides get the same treatment, so a stem need not be
/// a word.
pub(super) fn stem(word: &str) -> String {
    const MIN_STEM_BYTES: usize = 3;
    /// In a shorter stem, what looks like a further ending is part of the word: `apply`, `roll`.
    const LONG_STEM_BYTES: usize = 7;
    let word = written_out(word).unwrap_or(word);
    let without = |word: &str, endings: &[&str]| {
        let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= MIN_STEM_BYTES).unwrap_or(word).to_owned()
    };
    let singular = match word.strip_suffix("ies").or_else(|| word.strip_suffix("ied")) {
        Some(stem) => format!("{stem}y"),
        None if word.ends_with("ss") || word.ends_with("us") => word.to_owned(),
        None => without(word, &["s"]),
    };
    if let Some(start) = singular.strip_suffix("ification") {
        return format!("{start}ify");
    }
    let mut stem = without(&singular, &["ing", "ed", "ion", "e"]);
    let is_long = stem.len() >= LONG_STEM_BYTES;
    if is_long {
        let start = ["izat", "isat", "is"].iter().find_map(|ending| stem.strip_suffix(ending));
        stem = start.map_or_else(|| without(&stem, &["ely", "ly"]), |start| format!("{start}iz"));
    }
    let mut last = stem.chars().rev();
    let is_doubled =
        last.next().is_some_and(|it| last.next() == Some(it) && (it != 'l' || is_long));
    if is_doubled && stem.len() > MIN_STEM_BYTES {
        stem.pop();
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::terms;

    #[test]
    fn forms_of_a_word_meet() {
        for forms in [
            "create creates created creating creation",
            "copy copies copied cp",
            "run runs running",
            "cancel cancelled",
            "verify verified verification",
            "optimize optimise optimizations optimised",
            "recursive recursively",
            "config configure configuration",
        ] {
            let stems = terms(forms);
            assert!(stems.iter().all(|stem| *stem == stems[0]), "{stems:?}");
        }
        assert_eq!(terms("the --dry-run of listSessions"), terms("dry run list sessions"));
    }

    #[test]
    fn different_words_stay_apart() {
        assert_ne!(terms("rolling"), terms("role"));
        assert_ne!(terms("apply"), terms("app"));
    }
}
