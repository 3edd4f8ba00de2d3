//! Finding text in a stored stream.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use super::transcript::Transcript;
use crate::process::Stream;
use crate::text::continues_character;

const BLOCK: usize = 256 << 10;
/// How much of a long line is shown on each side of a match.
const CONTEXT: usize = 200;
const POLL: Duration = Duration::from_millis(50);

/// Waits until `needle` is printed past `offset`, on the `wanted` stream or on either.
pub(super) async fn appearance(
    transcript: &Arc<Transcript>,
    wanted: Option<Stream>,
    needle: &str,
    offset: u64,
) -> Stream {
    let streams = Stream::BOTH.into_iter().filter(|it| wanted.is_none_or(|wanted| wanted == *it));
    let mut unread: Vec<_> = streams.map(|stream| (stream, offset)).collect();
    loop {
        for (stream, from) in &mut unread {
            let end = transcript.streams()[*stream].spool.len();
            let (kept, text, name, start) =
                (Arc::clone(transcript), needle.to_owned(), *stream, *from);
            let found =
                tokio::task::spawn_blocking(move || search(&kept, name, &text, start, 1)).await;
            if found.is_ok_and(|(lines, more)| !lines.is_empty() || more.is_some()) {
                return *stream;
            }
            *from = start.max(end.saturating_sub(needle.len() as u64));
        }
        tokio::time::sleep(POLL).await;
    }
}

/// The lines that hold `needle`, each after its offset, and where to go on if `room` ran out.
/// ASCII letters match in either case. The transcript is locked for one block at a time.
pub(super) fn search(
    transcript: &Transcript,
    stream: Stream,
    needle: &str,
    mut offset: u64,
    room: usize,
) -> (String, Option<u64>) {
    let needle = needle.as_bytes();
    let (mut found, mut chars) = (String::new(), 0);
    loop {
        let streams = transcript.streams();
        let spool = &streams[stream].spool;
        let gap = spool.gap();
        if gap.contains(&offset) {
            offset = gap.end;
        }
        // A margin on both sides holds the context, and a match that crosses the block's end.
        let floor = if !gap.is_empty() && offset >= gap.end { gap.end } else { 0 };
        let base = offset.saturating_sub(CONTEXT as u64).max(floor);
        let mut block = spool.read(base, BLOCK + 2 * CONTEXT + needle.len());
        if base + block.len() as u64 == spool.len() {
            block.extend(streams[stream].open_line());
        }
        drop(streams);
        let mut at = (offset - base) as usize;
        let end = block.len().min(at + BLOCK);
        if at >= end {
            return (found, None);
        }
        while at < end {
            if !block[at].eq_ignore_ascii_case(&needle[0])
                || !block
                    .get(at..at + needle.len())
                    .is_some_and(|text| text.eq_ignore_ascii_case(needle))
            {
                at += 1;
                continue;
            }
            let line = surroundings(&block, at..at + needle.len());
            let text = String::from_utf8_lossy(&block[line.clone()]);
            let before = found.len();
            writeln!(found, "{}: {}", base + line.start as u64, text.trim_end()).ok();
            chars += found[before..].chars().count();
            if chars > room && before > 0 {
                found.truncate(before);
                return (found, Some(base + at as u64));
            }
            at = line.end;
        }
        offset = base + at as u64;
    }
}

/// The line around `matched`, or as much of it as is near.
fn surroundings(block: &[u8], matched: std::ops::Range<usize>) -> std::ops::Range<usize> {
    let in_line = |byte: &&u8| **byte != b'\n';
    let before = block[..matched.start].iter().rev().take(CONTEXT).take_while(in_line).count();
    let after = block[matched.end..].iter().take(CONTEXT).take_while(in_line).count();
    let (mut start, mut end) = (matched.start - before, matched.end + after);
    while start < matched.start && continues_character(block[start]) {
        start += 1;
    }
    while end > matched.end && block.get(end).is_some_and(|&byte| continues_character(byte)) {
        end -= 1;
    }
    start..end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Outputs;
    use crate::process::Ending;

    #[test]
    fn a_match_across_two_blocks_is_found_once() {
        let outputs = Outputs::new(100, Default::default(), Default::default());
        for lead in BLOCK - 10..BLOCK + 2 {
            let transcript = outputs.begin(&Default::default(), Vec::new(), None);
            transcript
                .push(Stream::Stdout, format!("{}a Needle!\nend", "\n".repeat(lead)).as_bytes());
            transcript.finish(Ending::Exited(0));
            let found = search(&transcript, Stream::Stdout, "nEEdle", 0, 100);
            assert_eq!(found, (format!("{lead}: a Needle!\n"), None));
        }
    }
}
