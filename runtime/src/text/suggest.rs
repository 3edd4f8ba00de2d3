//! "Did you mean".

/// The known name that `wrong` most resembles, if any is close. The first wins a tie.
pub(crate) fn nearest<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.7;
    let fold = |name: &str| name.trim_start_matches('-').to_lowercase().replace('-', "_");
    // Comparing costs the product of the lengths, and a caller may send a name of any length.
    let wrong = fold(&wrong.chars().take(100).collect::<String>());
    let mut best = None;
    for name in known {
        let similarity = strsim::jaro_winkler(&wrong, &fold(name));
        if similarity >= MIN_SIMILARITY && best.is_none_or(|(most, _)| similarity > most) {
            best = Some((similarity, name));
        }
    }
    best.map(|(_, name)| name)
}

/// ` Did you mean `x`?` with its leading space, or nothing.
pub(crate) fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wrong, known).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}
