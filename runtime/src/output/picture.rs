//! Tells whether a picture can be sent. One that a model's API refuses fails the whole conversation.

/// A larger one is over 5 MB once encoded.
pub(super) const MAX_BYTES: u64 = 3_750_000;
const MAX_SIDE_PIXELS: usize = 8000;

/// Why `bytes`, which start as a picture of this media type does, cannot be sent.
pub(super) fn fault(bytes: &[u8], kind: &str) -> Option<String> {
    let size = imagesize::blob_size(bytes)
        .ok()
        .filter(|it| it.width > 0 && it.height > 0 && is_whole(bytes, kind));
    let Some(imagesize::ImageSize { width, height }) = size else {
        return Some("it is damaged or cut short".into());
    };
    (width.max(height) > MAX_SIDE_PIXELS).then(|| {
        format!("it has {width} by {height} pixels, and clients take {MAX_SIDE_PIXELS} a side")
    })
}

fn is_whole(bytes: &[u8], kind: &str) -> bool {
    match kind {
        "image/png" => has_sound_chunks(bytes).is_some(),
        // Cameras pad the end.
        "image/jpeg" => bytes
            [..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)]
            .ends_with(b"\xff\xd9"),
        "image/gif" => bytes.ends_with(b"\0;"),
        _ => bytes[4..]
            .first_chunk()
            .is_some_and(|size| u32::from_le_bytes(*size) as usize <= bytes.len() - 8),
    }
}

/// Whether a PNG's chunks have their checksums, hold pixels, and reach the last one.
fn has_sound_chunks(bytes: &[u8]) -> Option<()> {
    let (mut rest, mut has_pixels) = (bytes.get(8..)?, false);
    loop {
        let (length, after) = rest.split_first_chunk()?;
        let (chunk, after) =
            after.split_at_checked((u32::from_be_bytes(*length) as usize).checked_add(4)?)?;
        let (checksum, after) = after.split_first_chunk()?;
        (crc32fast::hash(chunk) == u32::from_be_bytes(*checksum)).then_some(())?;
        has_pixels |= chunk.starts_with(b"IDAT");
        if chunk.starts_with(b"IEND") {
            return has_pixels.then_some(());
        }
        rest = after;
    }
}
