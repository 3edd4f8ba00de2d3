//! What a handle stands for beside a cut result: a job, a file that a call wrote, another call's input.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::Outputs;
use super::transcript::{JobLabel, Transcript};
use super::written::WrittenFile;
use crate::process::{Ending, Stream};
use crate::refusal::Refusal;
use crate::secrets::Masking;
use crate::text::visible;
use crate::toolbox::{Context, Reply};

const UNKNOWN_HANDLE: &str = "No output is kept under this handle. It may be mistyped, may have \
    expired or made way for newer output, or may belong to another replica or an earlier run of \
    this server: only the process that gave a handle knows it.";
const NO_HANDLE: &str = "A handle is a code from a result, and no path. A file gets one when a call \
    writes it and has its name as an argument. A file that a program prints is shown too.";
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_FILES_SHOWN: usize = 8;
const PIECE_BYTES: usize = 256 << 10;

impl Outputs {
    /// What is kept under `handle`. A file is read when it is first wanted.
    pub(super) async fn find(&self, handle: &str) -> Result<Arc<Transcript>, String> {
        let why = if handle.contains(['.', '/']) { NO_HANDLE } else { UNKNOWN_HANDLE };
        let transcript = self.store.find(handle).ok_or(why)?;
        if let Some((file, loaded)) = transcript.file.get() {
            let load = async || {
                let (mut source, kept) = (file.open()?, Arc::clone(&transcript));
                spawn_blocking(move || load(&mut source, &kept)).await?
            };
            let outcome = loaded
                .get_or_init(async || load().await.map_err(|error: io::Error| error.to_string()))
                .await;
            outcome
                .clone()
                .map_err(|why| format!("{} cannot be shown: {why}.", visible(&file.name)))?;
        }
        Ok(transcript)
    }

    /// Has the result of `transcript` tell of these files, each with a handle for `tool`.
    pub(crate) fn tell_of(
        &self,
        mut files: impl Iterator<Item = WrittenFile>,
        transcript: &Transcript,
        tool: &str,
    ) {
        let note = |file: WrittenFile| {
            let verb = if file.is_new { "created" } else { "changed" };
            let fact = self.redactor.text(&format!(
                "{verb} {} ({} bytes)",
                visible(&file.name).replace('\n', "\\n"),
                file.size()
            ));
            if !(1..=MAX_FILE_BYTES).contains(&file.size()) {
                return format!("[{fact}]");
            }
            let kept = self.begin(&Default::default(), Vec::new(), None);
            kept.file.get_or_init(|| (file, Default::default()));
            kept.mark_ended(Ending::Exited(0));
            format!(r#"[{fact}. To see it: {tool} {{"handle": "{}"}}]"#, self.store.keep(&kept))
        };
        let mut notes: Vec<_> = files.by_ref().take(MAX_FILES_SHOWN).map(note).collect();
        notes.extend(
            Some(files.count())
                .filter(|more| *more > 0)
                .map(|more| format!("[and {more} more files]")),
        );
        transcript.file_notes.get_or_init(|| notes);
    }

    /// Keeps `transcript` as a job of this caller's. `line` is its command line.
    pub(crate) fn keep_job(
        &self,
        transcript: &Arc<Transcript>,
        line: String,
        started: Instant,
        context: &Context,
    ) {
        transcript.job.get_or_init(|| JobLabel { session: context.session(), line, started });
        self.store.keep(transcript);
    }

    /// The jobs that this caller began, as long as they are kept.
    pub(crate) fn jobs(&self, context: &Context) -> Reply {
        let mut kept = self.store.all();
        kept.retain(|it| it.job.get().is_some_and(|job| job.session == context.session()));
        kept.sort_by_key(|it| it.job.get().map(|job| job.started));
        let line = |transcript: &Arc<Transcript>| {
            let (job, handle) = (transcript.job.get()?, transcript.handle.get()?);
            let state = transcript.ending().map_or_else(
                || format!("running for {} s", job.started.elapsed().as_secs()),
                |it| it.to_string(),
            );
            Some(format!("{handle}  {state}  {}\n", job.line))
        };
        let text: String = kept.iter().filter_map(line).collect();
        Reply::text(if text.is_empty() {
            "[no job was started in this session]".to_owned()
        } else {
            text
        })
    }

    /// The stdout that is kept under `handle`, as a file to read from its start.
    pub(crate) async fn as_input(&self, handle: &str) -> Result<File, Refusal> {
        let refusal = |why: String| Refusal::invalid(format!("`stdin_from` cannot be used. {why}"));
        let transcript = self.find(handle).await.map_err(refusal)?;
        if transcript.ending().is_none() {
            return Err(
                refusal("That call is still running.".into()).hint("Wait for it, or stop it.")
            );
        }
        if !transcript.streams()[Stream::Stdout].spool.gap().is_empty() {
            return Err(refusal("That output was too large to keep whole.".into())
                .hint("Have it written to a file."));
        }
        let copied =
            spawn_blocking(move || copy(&transcript)).await.map_err(io::Error::from).flatten();
        copied.map_err(|error| refusal(format!("It could not be copied: {error}.")))
    }
}

fn load(file: &mut File, transcript: &Transcript) -> io::Result<()> {
    let (mut file, mut piece) = (file.take(MAX_FILE_BYTES), vec![0; PIECE_BYTES]);
    while let size @ 1.. = file.read(&mut piece)? {
        transcript.push(Stream::Stdout, &piece[..size]);
    }
    transcript.finish(Ending::Exited(0));
    Ok(())
}

fn copy(transcript: &Transcript) -> io::Result<File> {
    let (mut file, mut offset) = (tempfile::tempfile()?, 0);
    // What is kept of a file is decoded for reading, and a program wants its bytes.
    if let Some((written, _)) = transcript.file.get() {
        let redactor = Arc::clone(&transcript.streams()[Stream::Stdout].redactor);
        let (mut source, mut masking) = (written.open()?, Masking::default());
        let (mut piece, mut is_last) = (vec![0; PIECE_BYTES], false);
        while !is_last {
            let (size, mut masked) = (source.read(&mut piece)?, Vec::new());
            is_last = size == 0;
            redactor.push(&mut masking, &piece[..size], is_last, &mut masked);
            file.write_all(&masked)?;
        }
        return file.rewind().map(|()| file);
    }
    loop {
        let piece = transcript.streams()[Stream::Stdout].spool.read(offset, PIECE_BYTES);
        if piece.is_empty() {
            return file.rewind().map(|()| file);
        }
        file.write_all(&piece)?;
        offset += piece.len() as u64;
    }
}
