//! What the reader writes to the program's output: lines of JSON, each behind a marker.

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::{reported_command, tidy};
use crate::Error;
use crate::discover::cache::json_digest;
use crate::help::has_any;
use crate::model::{Command, Note, Origin};
use crate::process::Answer;
use crate::secrets::parser::defaults::PrivateDefaults;
use crate::text::clean;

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
    /// The parser hands the words that it does not know to other code.
    #[serde(default)]
    pub leaves_words: bool,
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
        json_digest(&(&self.root, &self.gaps))
    }

    /// A hash for the root, under the empty name, and one for each command at the top. Each takes in
    /// the root and the names of those commands, but no other's details.
    pub fn branch_digests(&mut self) -> BTreeMap<String, u64> {
        let mut gaps: BTreeMap<&str, Vec<&GapAt>> = BTreeMap::new();
        for gap in &self.gaps {
            gaps.entry(gap.path.first().map_or("", String::as_str)).or_default().push(gap);
        }
        let branches = mem::take(&mut self.root.subcommands);
        let names: Vec<_> = branches.iter().map(|branch| &branch.name).collect();
        let root = json_digest(&(&self.root, names, gaps.get("")));
        let of_branch =
            |it: &Command| (it.name.clone(), json_digest(&(root, it, gaps.get(it.name.as_str()))));
        let digests = branches.iter().map(of_branch).chain([(String::new(), root)]).collect();
        self.root.subcommands = branches;
        digests
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct GapAt {
    pub path: Vec<String>,
    pub gap: Gap,
}

/// Something that a command's parser object does not hold.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Gap {
    /// Its parser is built, or started, only when the command is named.
    Deferred,
    /// It belongs to a program too large to read whole, and is reported when that is asked for.
    Part,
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
    messages(answer).any(|json| json.starts_with(br#"{"read""#))
}

/// Whether the program tried to write, as some do to their settings, while it was being read.
pub(super) fn was_denied(answer: &Answer) -> bool {
    let denials = ["PermissionError", "EACCES", "Read-only file system"];
    messages(answer).any(|json| has_any(&String::from_utf8_lossy(json), &denials))
}

fn messages(answer: &Answer) -> impl Iterator<Item = &[u8]> {
    answer.stdout.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(MARKER))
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
    let none = "no known kind of parser answered `--help`".to_owned();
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
