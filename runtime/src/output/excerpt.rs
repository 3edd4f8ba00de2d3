//! Measuring and cutting stored bytes by the characters that they will become.

use std::ops::Range;

use super::spool::Spool;
use crate::text::continues_character;

/// A cut moves by up to this share of its piece to fall between lines.
const NUDGE_SHARE: usize = 8;

/// The most bytes that `chars` characters, and one more, can take.
pub(super) fn most_bytes(chars: usize) -> usize {
    chars.saturating_add(1).saturating_mul(char::MAX.len_utf8())
}

/// The size of each character of `bytes`, of which a broken sequence is one.
fn sizes(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let broken = Some(chunk.invalid().len()).filter(|size| *size > 0);
        chunk.valid().chars().map(char::len_utf8).chain(broken)
    })
}

/// How many characters follow `offset`, or some number above `most`.
pub(super) fn count(spool: &Spool, offset: u64, most: usize) -> usize {
    let bytes = spool.read(offset, most_bytes(most));
    if offset + (bytes.len() as u64) < spool.len() { usize::MAX } else { sizes(&bytes).count() }
}

/// Up to `chars` characters from `offset`, in whole lines if that costs little.
pub(super) fn head(spool: &Spool, offset: u64, chars: usize) -> Vec<u8> {
    let mut bytes = spool.read(offset, most_bytes(chars));
    let size: usize = sizes(&bytes).take(chars).sum();
    if size < bytes.len() {
        let back = bytes[..size].iter().rev().take(size / NUDGE_SHARE).position(|&b| b == b'\n');
        bytes.truncate(size - back.unwrap_or(0));
    }
    bytes
}

/// Up to `chars` characters from the end and after `earliest`, in whole lines if that costs little.
fn tail(spool: &Spool, earliest: u64, chars: usize) -> Vec<u8> {
    let start = spool.len().saturating_sub(most_bytes(chars) as u64).max(earliest);
    let bytes = spool.read(start, usize::MAX);
    let extra = sizes(&bytes).count().saturating_sub(chars);
    let bytes = &bytes[sizes(&bytes).take(extra).sum()..];
    let line_end = bytes.iter().take(bytes.len() / NUDGE_SHARE).position(|&byte| byte == b'\n');
    bytes[line_end.map_or(0, |at| at + 1)..].to_vec()
}

/// Both ends of what follows `offset`, in `chars` characters, and the range between them.
pub(super) fn ends(spool: &Spool, offset: u64, chars: usize) -> (String, Range<u64>, String) {
    let head = head(spool, offset, chars.div_ceil(2));
    let cut_start = offset + head.len() as u64;
    let tail = tail(spool, cut_start, chars / 2);
    let cut = cut_start..spool.len() - tail.len() as u64;
    (String::from_utf8_lossy(&head).into(), cut, String::from_utf8_lossy(&tail).into())
}

/// The start of the character that `offset` falls in.
pub(super) fn character_start(spool: &Spool, offset: u64) -> u64 {
    let start = offset.saturating_sub(3);
    let bytes = spool.read(start, (offset - start) as usize + 1);
    if !bytes.last().is_some_and(|&byte| continues_character(byte)) {
        return offset;
    }
    let lead =
        bytes.iter().rposition(|&byte| !continues_character(byte)).map(|at| start + at as u64);
    let spans_offset = |lead: &u64| {
        sizes(&spool.read(*lead, 4)).next().is_some_and(|size| lead + size as u64 > offset)
    };
    lead.filter(spans_offset).unwrap_or(offset)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn pages_add_up_to_the_text(bytes: Vec<u8>, text in "[a\né😀]{0,60}", chars in 1..20usize) {
            let bytes = [text.as_bytes(), &bytes].concat();
            let mut spool = Spool::new(0, &std::sync::Arc::new(crate::output::store::OutputStore::default()));
            spool.push(&bytes);
            let (mut offset, mut read) = (0, String::new());
            while offset < spool.len() {
                prop_assert_eq!(character_start(&spool, offset), offset);
                let page = head(&spool, offset, chars);
                prop_assert!(String::from_utf8_lossy(&page).chars().count() <= chars);
                read += &String::from_utf8_lossy(&page);
                offset += page.len() as u64;
            }
            prop_assert_eq!(read, String::from_utf8_lossy(&bytes));
        }

        #[test]
        fn the_ends_and_the_cut_add_up_to_the_text(text in "[a\né😀]{40,200}", chars in 0..40usize) {
            let mut spool = Spool::new(0, &std::sync::Arc::new(crate::output::store::OutputStore::default()));
            spool.push(text.as_bytes());
            let (head, cut, tail) = ends(&spool, 0, chars);
            prop_assert!(head.chars().count() + tail.chars().count() <= chars);
            prop_assert_eq!(head + &text[cut.start as usize..cut.end as usize] + &tail, text);
        }
    }
}
