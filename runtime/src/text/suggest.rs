//! "Did you mean".

/// A shorter name is as near to many others.
const MIN_NAME_CHARS: usize = 3;

/// The known name that `wrong` was likely meant to be, if there is one. The first wins a tie.
pub(crate) fn nearest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and a caller may send a name of any length.
    let wrong = fold(&wrong.chars().take(100).collect::<String>());
    let likely = known.into_iter().filter_map(|name| Some((distance(&wrong, &fold(name))?, name)));
    likely.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// ` Did you mean `x`?` with its leading space, or nothing.
pub(crate) fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, known).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

fn fold(name: &str) -> String {
    name.trim_start_matches('-').to_lowercase().replace('-', "_")
}

/// The edits between two names; `None` unless one is a slip for the other, or a good part of it.
fn distance(wrong: &str, name: &str) -> Option<usize> {
    let (short, long) = if wrong.len() < name.len() { (wrong, name) } else { (name, wrong) };
    let edits = strsim::osa_distance(wrong, name);
    let is_slip = edits <= (long.len() / 4).clamp(1, 3);
    let mut letters = long.chars();
    // `secs` for `seconds`
    let is_contraction = short.chars().all(|letter| letters.any(|it| it == letter))
        && short.chars().next() == long.chars().next()
        && short.chars().last() == long.chars().last();
    let is_part = short.len() * 5 >= long.len() * 2
        && (long.starts_with(short) || long.ends_with(&format!("_{short}")) || is_contraction);
    (edits == 0 || (short.len() >= MIN_NAME_CHARS && (is_slip || is_part))).then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn only_a_likely_name_is_suggested() {
        let known =
            ["C", "all", "message", "max_count", "pathspec", "--dry-run", "color", "context"];
        for (wrong, meant) in [
            ("mesage", "message"),
            ("maxCount", "max_count"),
            ("path", "pathspec"),
            ("count", "max_count"),
            ("dry_run", "--dry-run"),
            ("c", "C"),
            ("msge", "message"),
            ("colour", "color"),
        ] {
            assert_eq!(nearest(wrong, known), Some(meant), "{wrong}");
        }
        for wrong in ["commit", "a", "container", "merge", "max", ""] {
            assert_eq!(nearest(wrong, known), None, "{wrong}");
        }
    }
}
