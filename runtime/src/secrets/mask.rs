//! What stands in a secret's place, and how it gets there.

use std::ops::Range;

pub(crate) const MASK: &str = "[redacted]";
/// The mask inside help, where square brackets are notation.
pub(crate) const HELP_MASK: &str = "***";

/// `text` with `mask` at each of `places`, which may overlap.
pub(crate) fn replace_all(
    text: &str,
    places: impl Iterator<Item = Range<usize>>,
    mask: &str,
) -> String {
    replace_each(text, places.map(|place| (place, mask)))
}

/// `text` with each place replaced by its own text. Of two that overlap, both are removed.
pub(super) fn replace_each<T: AsRef<str>>(
    text: &str,
    cuts: impl Iterator<Item = (Range<usize>, T)>,
) -> String {
    let mut cuts: Vec<_> = cuts.filter(|(place, _)| !place.is_empty()).collect();
    cuts.sort_by_key(|(place, _)| place.start);
    let (mut kept, mut copied) = (String::with_capacity(text.len()), 0);
    for (place, replacement) in cuts {
        if place.start >= copied {
            kept.extend([&text[copied..place.start], replacement.as_ref()]);
        }
        copied = copied.max(place.end);
    }
    kept + &text[copied..]
}

/// Where `part`, a slice of `whole`, begins.
pub(crate) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}
