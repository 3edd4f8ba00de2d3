//! Reads kept output by page or by search, and waits for or stops a call that runs on.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;

use super::render::append_line;
use super::transcript::Transcript;
use super::{Outputs, excerpt, search};
use crate::process::Stream;
use crate::toolbox::{Context, Reply};

const MAX_WAIT: Duration = Duration::from_secs(300);
const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct ReadRequest {
    pub handle: String,
    pub stream: Option<Stream>,
    pub offset: Option<u64>,
    pub limit: Option<usize>,
    pub search: Option<String>,
    pub wait: Duration,
    pub stop: bool,
}

impl Outputs {
    pub(crate) async fn read(&self, request: ReadRequest, tool: &str, context: &Context) -> Reply {
        match self.find(&request.handle).await {
            // It may be another program's, which has its own limit and secrets.
            Ok(transcript) => {
                let redactor = Arc::clone(&transcript.streams()[Stream::Stdout].redactor);
                Self::new(transcript.max_chars, redactor, self.store.clone())
                    .read_kept(transcript, request, tool, context)
                    .await
            }
            Err(why) => Reply::error(why),
        }
    }

    async fn read_kept(
        &self,
        transcript: Arc<Transcript>,
        request: ReadRequest,
        tool: &str,
        context: &Context,
    ) -> Reply {
        if request.stop {
            transcript.stop.cancel();
        }
        let wait = if request.stop { MAX_WAIT } else { request.wait.min(MAX_WAIT) };
        let offset = request.offset.unwrap_or(0);
        let mut stream = request.stream;
        if !wait.is_zero() {
            let describe = |_| transcript.latest_line().unwrap_or_else(|| "still running".into());
            let ended = context.with_heartbeat(HEARTBEAT, describe, transcript.ended());
            tokio::select! {
                _ = tokio::time::timeout(wait, ended) => {}
                found = search::appearance(&transcript, stream, request.search.as_deref().unwrap_or_default(), offset),
                    if request.search.is_some() && !request.stop => stream = Some(found),
                () = context.cancelled() => return Reply::error("Cancelled."),
            }
        }
        let wants_page =
            request.stream.is_some() || request.offset.is_some() || request.limit.is_some();
        let is_binary_file = transcript.file.get().is_some()
            && transcript.streams()[Stream::Stdout].binary_type().is_some();
        if (transcript.was_detached() || is_binary_file) && !wants_page && request.search.is_none()
        {
            return self.reply(&transcript, tool);
        }
        let stream = stream.unwrap_or_else(|| default_stream(&transcript));
        let room = request.limit.unwrap_or(usize::MAX).clamp(1, self.room());
        let mut text = match request.search {
            Some(needle) => matches(Arc::clone(&transcript), stream, needle, offset, room).await,
            None => page(&transcript, stream, offset, room),
        };
        if let Some(why) =
            transcript.streams().unfiltered.as_ref().and_then(|it| it.failure.as_ref())
        {
            append_line(&mut text, &self.redactor.text(&format!("[the pipe failed: {why}]")));
        }
        match transcript.ending() {
            None => append_line(&mut text, "[still running]"),
            Some(ending) if transcript.was_detached() => {
                append_line(&mut text, &format!("[{ending}]"))
            }
            Some(_) => {}
        }
        Reply::text(text)
    }
}

fn default_stream(transcript: &Transcript) -> Stream {
    let streams = transcript.streams();
    let printed = Stream::BOTH.into_iter().find(|&stream| streams[stream].spool.len() > 0);
    printed.unwrap_or(Stream::Stdout)
}

fn page(transcript: &Transcript, stream: Stream, offset: u64, room: usize) -> String {
    let streams = transcript.streams();
    let capture = &streams[stream];
    let name = transcript.file.get().map_or(stream.name(), |_| "the file");
    let (spool, gap, whole) = (&capture.spool, capture.spool.gap(), capture.spool.len());
    if offset >= whole {
        return format!("[{name} has {whole} bytes, so nothing is at offset {offset}]");
    }
    if gap.contains(&offset) {
        let (start, end) = (gap.start, gap.end);
        return format!(
            "[there was no room to keep bytes {start} to {end}; go on at offset {end}]"
        );
    }
    let (mut text, start, size, form) = if capture.binary_type().is_some() {
        // Whole groups of three bytes, so that the pages join into one base64 text.
        let bytes = spool.read(offset, (room / 4).max(1) * 3);
        (base64::prelude::BASE64_STANDARD.encode(&bytes), offset, bytes.len(), " in base64")
    } else {
        let start = excerpt::character_start(spool, offset);
        let bytes = excerpt::head(spool, start, room);
        (String::from_utf8_lossy(&bytes).into_owned(), start, bytes.len(), "")
    };
    let end = start + size as u64;
    let next = if end < whole { format!("go on at offset {end}") } else { "that is all".into() };
    // Always on a new line, so that the page's own last line end can be told from ours.
    text += &format!("\n[bytes {start} to {end} of {whole} of {name}{form}; {next}]");
    text
}

async fn matches(
    transcript: Arc<Transcript>,
    stream: Stream,
    needle: String,
    offset: u64,
    room: usize,
) -> String {
    let gap = transcript.streams()[stream].spool.gap();
    let work = move || search::search(&transcript, stream, &needle, offset, room);
    let name = stream.name();
    let mut text = match tokio::task::spawn_blocking(work).await {
        Ok((found, Some(next))) => format!("{found}[there are more; search on from offset {next}]"),
        Ok((found, None)) if found.is_empty() => {
            format!("[no line of {name} holds that; the search is for plain text, not a pattern]")
        }
        Ok((found, None)) => format!("{found}[no more matches in {name}]"),
        Err(error) => format!("[the search failed: {error}]"),
    };
    if !gap.is_empty() {
        append_line(&mut text, &format!("[bytes {} to {} were not kept]", gap.start, gap.end));
    }
    text
}
