//! A pipe's stages: found by name, checked, and started.

use std::sync::Arc;
use std::thread;

use tokio::sync::mpsc::{Receiver, Sender};

use super::ends::{End, Ends};
use super::flow::{self, Halt, Input, Limits, Output, Piece, Stage};
use super::grep::Grep;
use super::sort::Sort;
use super::uniq::Uniq;
use super::wc::Wc;
use super::words;
use crate::Error;
use crate::refusal::Refusal;
use crate::text::quoted;

/// What a model reads about the parameter. It is repeated in every tool.
pub(crate) const DESCRIPTION: &str = if cfg!(feature = "jq") {
    "Filter stdout with grep, head, tail, wc, sort, uniq, jq; join by |"
} else {
    "Filter stdout with grep, head, tail, wc, sort, uniq; join by |"
};

const MAX_TEXT_BYTES: usize = 8 << 10;
/// Each takes a thread, and jq a process.
const MAX_STAGES: usize = 10;

/// The stages of a `pipe`, checked.
pub(crate) struct Pipe {
    stages: Vec<(String, Box<dyn Stage>)>,
}

/// A pipe at work.
pub(crate) struct Flowing {
    /// Dropping it ends the input. It closes when no more is wanted.
    pub input: Sender<Piece>,
    /// A failure comes last.
    pub output: Receiver<Piece>,
    pub stopper: Stopper,
}

/// Stops every stage when it is dropped.
pub(crate) struct Stopper(Arc<Limits>);

impl Drop for Stopper {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Pipe {
    /// A refusal's cause lacks its subject, which is the parameter's name.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Refusal::invalid(format!("is longer than {MAX_TEXT_BYTES} bytes.")));
        }
        let lines = words::split(text)?;
        if lines.len() > MAX_STAGES {
            return Err(Refusal::invalid(format!("has more than {MAX_STAGES} filters.")));
        }
        let stages = lines.iter().enumerate().map(|(index, line)| {
            Ok((line[0].clone(), stage(&line[0], &line[1..], index + 1 == lines.len())?))
        });
        Ok(Self { stages: stages.collect::<Result<_, _>>()? })
    }

    /// Callers send an empty text for a parameter that they do not need.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Gives each stage a thread, so that none can hold up the server.
    pub fn start(self) -> Result<Flowing, Error> {
        let stopper = Stopper(Arc::default());
        let (input, mut output) = flow::link();
        for (name, stage) in self.stages {
            let (sender, receiver) = flow::link();
            let from = Input::new(std::mem::replace(&mut output, receiver), &stopper.0);
            let mut to = Output::new(sender);
            let work = move || {
                let run = std::panic::AssertUnwindSafe(|| stage.run(from, &mut to));
                // Otherwise a panic would pass for the end of the text.
                let outcome = std::panic::catch_unwind(run)
                    .unwrap_or_else(|_| Err(Halt::Failed("a fault in the server".into())));
                to.close(&name, outcome);
            };
            thread::Builder::new()
                .spawn(work)
                .map_err(|error| Error::new(format!("it could not start: {error}")))?;
        }
        Ok(Flowing { input, output, stopper })
    }
}

#[cfg_attr(not(feature = "jq"), expect(unused_variables))]
fn stage(name: &str, words: &[String], is_last: bool) -> Result<Box<dyn Stage>, Refusal> {
    let after = |option: &str| [&[option.to_owned()], words].concat();
    Ok(match name {
        "grep" => Box::new(Grep::parse(words)?),
        "egrep" => Box::new(Grep::parse(&after("-E"))?),
        "fgrep" => Box::new(Grep::parse(&after("-F"))?),
        "head" => Box::new(Ends::parse(End::Head, words)?),
        "tail" => Box::new(Ends::parse(End::Tail, words)?),
        "wc" => Box::new(Wc::parse(words)?),
        "sort" => Box::new(Sort::parse(words)?),
        "uniq" => Box::new(Uniq::parse(words)?),
        #[cfg(feature = "jq")]
        "jq" => Box::new(super::jq::Jq::parse(words, is_last)?),
        #[cfg(not(feature = "jq"))]
        "jq" => {
            return Err(Refusal::invalid("has jq, which this server was built without.")
                .hint("Use grep, head, tail, wc, sort or uniq."));
        }
        _ => {
            let jq = if cfg!(feature = "jq") { ", jq" } else { "" };
            return Err(Refusal::invalid(format!("has no filter {}.", quoted(name)))
                .hint(format!("It is no shell, and has only grep, head, tail, wc, sort, uniq{jq}."))
                .hint("Quote a `|` that belongs to a pattern or an expression."));
        }
    })
}
