//! Telling text from other data.

/// How many leading bytes decide.
pub(super) const SAMPLE: usize = 8 << 10;

/// The formats that every client can show.
pub(super) const PICTURES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// The media type of a stream that starts with `sample`, unless it is text.
///
/// A NUL alone decides nothing, since `find -print0` prints text; nor does a stray Latin-1 byte.
pub(super) fn binary_type(sample: &[u8]) -> Option<&'static str> {
    let sample = &sample[..sample.len().min(SAMPLE)];
    let invalid: usize = sample.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let controls = sample.iter().filter(|byte| matches!(byte, 1..=6 | 0x0e..=0x1a)).count();
    let padding = sample.windows(4).filter(|bytes| bytes == &[0; 4]).count();
    let odd = invalid + controls + padding;
    if odd == 0 {
        return None;
    }
    let has_nul = sample.contains(&0);
    match format(sample) {
        Some(mime) if has_nul || mime == "application/pdf" => Some(mime),
        _ if (has_nul && odd * 10 > sample.len()) || (controls >= 4 && odd * 4 > sample.len()) => {
            Some("application/octet-stream")
        }
        _ => None,
    }
}

#[cfg(feature = "pictures")]
fn format(sample: &[u8]) -> Option<&'static str> {
    let kind = infer::get(sample)?;
    (kind.matcher_type() != infer::MatcherType::Text).then(|| kind.mime_type())
}

#[cfg(not(feature = "pictures"))]
fn format(_: &[u8]) -> Option<&'static str> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unusual_text_is_text() {
        for text in
            [&b"BMW caf\xe9"[..], b"GIFs\0b\0c\0", b"\xff\xfe", b"\xcf\xf0\xe8\xe2\xe5\xf2", b""]
        {
            assert_eq!(binary_type(text), None, "{text:?}");
        }
    }

    #[test]
    fn data_is_named_where_its_format_is_known() {
        assert_eq!(binary_type(b"\x1f\x8b\x08\0\0\0\0\0\0\x03"), Some("application/gzip"));
        assert_eq!(binary_type(&(0..=255).collect::<Vec<u8>>()), Some("application/octet-stream"));
        assert_eq!(binary_type(&[0; 100]), Some("application/octet-stream"));
    }
}
