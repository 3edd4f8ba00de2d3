//! What the reader writes to the program's output: lines of JSON, each behind a marker.

use std::path::PathBuf;

use serde::Deserialize;

use super::inputs::Inputs;
use super::{reported_command, tidy};
use crate::discover::cache::digest;
use crate::model::{Command, Note, Origin};
use crate::process::Answer;
use crate::secrets::parser::defaults::PrivateDefaults;
use crate::text::clean;
use crate::{Error, frameworks};

const MARKER: &[u8] = b"\x1ecli2mcp-report:";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Read(Box<Report>),
    Failed(String),
}

/// One parser, with all the commands that it holds.
#[derive(Debug, Deserialize)]
pub(super) struct Report {
    pub framework: String,
    /// The words that the program was run with.
    pub args: Vec<String>,
    /// How many of them were used up before this parser was reached.
    pub words_before: usize,
    #[serde(deserialize_with = "reported_command::command")]
    pub root: Command,
    pub gaps: Vec<GapAt>,
    pub notes: Vec<Note>,
    pub files: Vec<PathBuf>,
    inputs: Inputs,
}

impl Report {
    /// A hash of what it says of the parser.
    pub fn digest(&self) -> u64 {
        digest(&format!("{:?}", (&self.root, &self.gaps)))
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct GapAt {
    pub path: Vec<String>,
    pub gap: Gap,
}

/// Something that a command's parser object does not hold.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Gap {
    /// Its parser is built, or started, only when the command is named.
    Deferred,
    /// It may get further parameters when it is named.
    Stub,
    /// Only these usage lines name its positionals.
    Usage(String),
    /// Its first positional may name a command that has a parser of its own.
    Dispatch { names: Vec<String>, help: String },
    /// Only its help names its positionals and commands.
    Page {
        /// The reader leaves this out if it is what the process printed.
        text: Option<String>,
        /// Its options end at the first plain word, so they may precede a command's name.
        stops_at_command: bool,
    },
}

/// Whether a reader has reported a parser, without reading what it said.
pub(super) fn is_in(answer: &Answer) -> bool {
    let mut messages =
        answer.stdout.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(MARKER));
    messages.any(|json| json.starts_with(br#"{"read""#))
}

/// The reports in `answer`, at least one, ready to be shown.
pub(super) fn parse(answer: &Answer) -> Result<Vec<Report>, Error> {
    let mut printed_len = 0;
    let mut reports = Vec::new();
    for line in answer.stdout.split_inclusive(|&byte| byte == b'\n') {
        let Some(json) = line.strip_prefix(MARKER) else {
            printed_len += if reports.is_empty() { line.len() } else { 0 };
            continue;
        };
        match serde_json::from_slice(json) {
            Ok(Message::Read(report)) => reports.push(*report),
            Ok(Message::Failed(reason)) => {
                return Err(Error::new(format!("reading it failed: {reason}")));
            }
            Err(_) if !reports.is_empty() => break,
            Err(error) => return Err(Error::new(format!("its description is malformed: {error}"))),
        }
    }
    // They come from one process, so the last has seen all that the others have.
    let last = reports.last().ok_or_else(|| Error::new(why_none(answer)))?;
    let doubtful = last.inputs.doubtful_defaults(reports.iter().map(|it| &it.root), &last.files);
    let private = PrivateDefaults::new(&last.inputs.variables, doubtful);
    Ok(reports.into_iter().map(|it| it.finished(&answer.stdout[..printed_len], &private)).collect())
}

fn why_none(answer: &Answer) -> String {
    let readable: Vec<_> =
        frameworks::ALL.iter().filter(|it| !it.reader.is_empty()).map(|it| it.name).collect();
    let none = format!("no {} parser answered `--help`", readable.join(" or "));
    match answer.code {
        _ if answer.timed_out => format!("{none} in time"),
        Some(code) if code != 0 => format!("{none}, and it exited with status {code}"),
        _ => none,
    }
}

impl Report {
    fn finished(mut self, printed: &[u8], private: &PrivateDefaults) -> Self {
        let origin = Origin::Parser(self.framework.clone());
        self.root.visit_mut(&mut |_, command| {
            private.withhold(command);
            tidy::tidy(command);
            command.origins = vec![origin.clone()];
        });
        for note in &mut self.notes {
            private.scrub(&mut note.message);
        }
        for at in &mut self.gaps {
            if let Gap::Page { text, .. } = &mut at.gap {
                let bytes = text.as_ref().map_or(printed, String::as_bytes);
                private.scrub(text.insert(clean(bytes)));
            }
        }
        self
    }
}
