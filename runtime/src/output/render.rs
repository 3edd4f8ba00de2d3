//! The result of a call.

use std::sync::Arc;

use serde_json::Value;

use super::json::exact_json;
use super::question::was_asked;
use super::transcript::{Advice, Occasion, Streams, Transcript, Unfiltered};
use super::{Outputs, excerpt, sniff, typed};
use crate::Error;
use crate::process::{Ending, Stream};
use crate::toolbox::{Content, Reply};

/// The most JSON that is read for a declared output type.
const MAX_TYPED_BYTES: u64 = 8 << 20;
/// What a cut result sets aside for our own labels and notes.
const NOTES_CHARS: usize = 700;
/// The most of an unfinished line that a running call shows.
const MAX_OPEN_LINE_BYTES: usize = 300;

impl Outputs {
    /// What the call has printed since its last result, and how it stands. `tool` is the name by
    /// which the model can read more.
    pub(crate) fn reply(&self, transcript: &Arc<Transcript>, tool: &str) -> Reply {
        let mut streams = transcript.streams();
        let ending = transcript.ending();
        let is_first = streams.shown.is_none();
        let view =
            View { outputs: self, transcript, streams: &streams, ending: &ending, is_first, tool };
        let reply = view.reply();
        if ending.is_none() {
            streams.shown = Some(Stream::BOTH.map(|stream| streams[stream].spool.len()));
        } else if transcript.handle.get().is_some() {
            drop(streams);
            transcript.settle();
        }
        reply
    }

    /// The characters that a cut result or a page has for the program's own text.
    pub(super) fn room(&self) -> usize {
        self.max_chars.saturating_sub(NOTES_CHARS).max(self.max_chars.div_ceil(2))
    }
}

struct View<'a> {
    outputs: &'a Outputs,
    transcript: &'a Arc<Transcript>,
    streams: &'a Streams,
    ending: &'a Option<Ending>,
    /// This answers the call itself, not a later read of its handle.
    is_first: bool,
    tool: &'a str,
}

impl View<'_> {
    fn reply(&self) -> Reply {
        let picture = self.picture().and_then(Result::ok);
        let [stdout_chars, stderr_chars] = self.budgets();
        // The pipe saw the start of binary data before it was known as that.
        let is_hidden = picture.is_some()
            || self.streams.unfiltered.as_ref().is_some_and(Unfiltered::is_binary);
        let stdout =
            if is_hidden { String::new() } else { self.text(Stream::Stdout, stdout_chars) };
        let stderr = self.text(Stream::Stderr, stderr_chars);
        let mut reply = Reply { content: Vec::from_iter(picture), ..Reply::default() };
        reply.is_error = self.ending.as_ref().is_some_and(|end| self.transcript.is_failure(end));
        let applies = |advice: &&Advice| {
            let shows = |signs: &[&str]| {
                signs
                    .iter()
                    .any(|sign| stderr.contains(sign) || (reply.is_error && stdout.contains(sign)))
            };
            match advice.occasion {
                Occasion::Failure => reply.is_error,
                Occasion::Signs(signs) => shows(signs),
                Occasion::FailureOrSigns(signs) => reply.is_error || shows(signs),
                Occasion::Question => {
                    matches!(self.ending, Some(Ending::Exited(_)))
                        && was_asked(&stdout, &stderr, reply.is_error)
                }
            }
        };
        let advice = self.transcript.advice.iter().filter(applies);
        let mut notes: Vec<_> = advice.map(|advice| format!("[{}]", advice.text)).collect();
        notes.extend(self.pipe_note());
        notes.extend(self.transcript.file_notes.get().into_iter().flatten().cloned());
        notes.extend(self.status());
        reply.is_error |= self.streams.has_pipe_failed();
        match (&self.transcript.output_schema, self.ending) {
            _ if reply.is_error => {}
            (Some(schema), Some(Ending::Exited(_))) => match self.typed_result(schema) {
                Ok(result) => reply.structured = Some(typed::envelope(result, &stderr)),
                Err(why) => {
                    reply.is_error = true;
                    notes.push(format!("[the command ran, but {why}]"));
                }
            },
            // Clients reject a success that lacks the declared result.
            (Some(_), None) => reply.is_error = self.is_first,
            // Some clients show a model nothing else.
            (None, Some(Ending::Exited(0)))
                if stderr.is_empty() && stdout_chars.is_none() && notes.is_empty() =>
            {
                reply.structured = self.object(&stdout);
            }
            _ => {}
        }
        let stderr = (!stderr.is_empty()).then(|| format!("[stderr]\n{stderr}"));
        let mut text = stdout;
        for part in stderr.into_iter().chain(notes) {
            append_line(&mut text, &part);
        }
        // Model APIs refuse a block that holds nothing but white space.
        if text.trim().is_empty() && reply.content.is_empty() {
            text += if text.is_empty() { "[no output]" } else { "[only white space]" };
        }
        if text.is_empty() { reply } else { reply.with_text(text) }
    }

    /// How many characters each stream is cut to, if it must be. What one leaves goes to the other.
    fn budgets(&self) -> [Option<usize>; 2] {
        let most = self.outputs.max_chars;
        let [out, err] = Stream::BOTH.map(|stream| match self.streams[stream].binary_type() {
            Some(_) => 0,
            None => excerpt::count(&self.streams[stream].spool, self.start(stream), most),
        });
        if out.saturating_add(err) <= most {
            return [None; 2];
        }
        let room = self.outputs.room();
        let for_stderr = err.min(room.saturating_sub(out).max(room / 3));
        [(out, room - for_stderr), (err, for_stderr)]
            .map(|(has, gets)| (has > gets).then_some(gets))
    }

    fn start(&self, stream: Stream) -> u64 {
        self.streams.shown.unwrap_or_default()[stream as usize]
            .min(self.streams[stream].spool.len())
    }

    fn text(&self, stream: Stream, budget: Option<usize>) -> String {
        let capture = &self.streams[stream];
        let (spool, name) = (&capture.spool, stream.name());
        if let Some(kind) = capture.binary_type() {
            let how = self.call_with(&format!(r#""stream": "{name}""#));
            let why = self
                .picture()
                .and_then(Result::err)
                .filter(|_| stream == Stream::Stdout)
                .map(|why| format!(", since {why}"))
                .unwrap_or_default();
            return format!(
                "[{} bytes of binary data ({kind}), not shown{why}. As base64: {how}]",
                spool.len()
            );
        }
        let mut text = match budget {
            None => {
                String::from_utf8_lossy(&spool.read(self.start(stream), usize::MAX)).into_owned()
            }
            Some(chars) => {
                let (mut text, cut, tail) = excerpt::ends(spool, self.start(stream), chars);
                let how =
                    self.call_with(&format!(r#""stream": "{name}", "offset": {}"#, cut.start));
                let (size, whole) = (cut.end - cut.start, spool.len());
                let note =
                    format!("[{size} of {whole} bytes cut here. To read or search them: {how}]");
                append_line(&mut text, &note);
                append_line(&mut text, &tail);
                text
            }
        };
        let open_line = capture.open_line();
        if open_line.len() <= MAX_OPEN_LINE_BYTES {
            text += &String::from_utf8_lossy(&open_line);
        }
        text
    }

    /// Stdout as a picture, or why it cannot be sent as one; `None` if it is none.
    #[cfg(feature = "pictures")]
    fn picture(&self) -> Option<Result<Content, String>> {
        let stdout = &self.streams[Stream::Stdout];
        let kind = stdout
            .binary_type()
            .filter(|kind| sniff::PICTURES.contains(kind) && self.ending.is_some())?;
        let Some(bytes) = self.whole_stdout(super::picture::MAX_BYTES) else {
            return Some(Err(format!(
                "clients take a picture of up to {} bytes",
                super::picture::MAX_BYTES
            )));
        };
        Some(
            super::picture::fault(&bytes, kind)
                .map_or(Ok(Content::Image { bytes, mime_type: kind.to_owned() }), Err),
        )
    }

    #[cfg(not(feature = "pictures"))]
    fn picture(&self) -> Option<Result<Content, String>> {
        None
    }

    fn whole_stdout(&self, most: u64) -> Option<Vec<u8>> {
        let spool = &self.streams[Stream::Stdout].spool;
        (spool.len() <= most && spool.gap().is_empty()).then(|| spool.read(0, usize::MAX))
    }

    fn object(&self, stdout: &str) -> Option<serde_json::Map<String, Value>> {
        if !self.is_first {
            return None;
        }
        match self.outputs.redactor.value(exact_json(stdout)?) {
            Value::Object(members) => Some(members),
            _ => None,
        }
    }

    fn typed_result(&self, schema: &Value) -> Result<Value, Error> {
        let bytes = self.whole_stdout(MAX_TYPED_BYTES);
        let bytes = bytes
            .ok_or_else(|| Error::new("its output is too large to return as data; ask for less"))?;
        typed::read(&String::from_utf8_lossy(&bytes), schema, &self.outputs.redactor)
    }

    /// Says that the pipe failed, or left nothing, and how to read what went into it.
    fn pipe_note(&self) -> Option<String> {
        let unfiltered = self.streams.unfiltered.as_ref()?;
        let lines = match unfiltered.lines() {
            1 => "1 line".to_owned(),
            count => format!("{count} lines"),
        };
        let has_output = self.streams[Stream::Stdout].spool.len() > 0;
        let what = match (&unfiltered.failure, self.ending) {
            (Some(why), _) => format!(
                "the program ran, but its pipe failed: {}",
                self.outputs.redactor.text(&why.to_string())
            ),
            (None, Some(_)) => format!("the pipe left nothing of {lines}"),
            (None, None) if has_output || unfiltered.lines() == 0 => return None,
            (None, None) => format!("the pipe has passed on nothing of {lines} so far"),
        };
        let handle = self.outputs.store.keep(&unfiltered.transcript);
        if self.ending.is_some() {
            unfiltered.transcript.settle();
        }
        Some(format!(
            r#"[{what}. To read stdout unfiltered: {} {{"handle": "{handle}"}}]"#,
            self.tool
        ))
    }

    fn status(&self) -> Option<String> {
        match self.ending {
            None => Some(format!(
                "[still running; do not start it again. To wait for its end: {}. Add \"search\" to wait for a line with that text, or send \"stop\": true to end it]",
                self.call_with(r#""wait": 30"#)
            )),
            Some(ending @ Ending::Exited(0))
                if self.is_first && !self.transcript.is_failure(ending) =>
            {
                None
            }
            Some(ending) => Some(format!("[{ending}]")),
        }
    }

    /// The call that reads this transcript, which is kept from now on.
    fn call_with(&self, arguments: &str) -> String {
        let handle = self.outputs.store.keep(self.transcript);
        format!(r#"{} {{"handle": "{handle}", {arguments}}}"#, self.tool)
    }
}

/// Appends `line` to `text`, on a line of its own.
pub(super) fn append_line(text: &mut String, line: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(line);
}
