//! `uniq`.

use super::arguments::{Arguments, Known};
use super::flow::{Halt, Input, Output, Stage, lines};
use crate::refusal::Refusal;

const KNOWN: &[Known] =
    &[("-c --count", 0), ("-d --repeated", 0), ("-u --unique", 0), ("-i --ignore-case", 0)];

pub(super) struct Uniq {
    counts: bool,
    drops_single: bool,
    drops_repeated: bool,
    ignores_case: bool,
}

impl Uniq {
    pub fn parse(words: &[String]) -> Result<Self, Refusal> {
        let arguments = Arguments::read("uniq", KNOWN, None, words)?;
        arguments.no_files()?;
        let [counts, drops_single, drops_repeated, ignores_case] =
            ["-c", "-d", "-u", "-i"].map(|name| arguments.has(name));
        Ok(Self { counts, drops_single, drops_repeated, ignores_case })
    }

    /// Without options that need its length, a run is written as soon as it starts.
    fn waits_for_end(&self) -> bool {
        self.counts || self.drops_single || self.drops_repeated
    }

    fn end_run(&self, line: &[u8], length: u64, output: &mut Output) -> Result<(), Halt> {
        let is_dropped = if length == 1 { self.drops_single } else { self.drops_repeated };
        if length == 0 || is_dropped || !self.waits_for_end() {
            return Ok(());
        }
        if self.counts {
            output.write(format!("{length:7} ").as_bytes())?;
        }
        output.line(line)
    }
}

impl Stage for Uniq {
    fn run(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        let (mut first, mut length, mut claim) = (Vec::new(), 0, input.claim());
        while let Some(block) = input.block()? {
            for line in lines(&block) {
                let is_same = if self.ignores_case {
                    line.eq_ignore_ascii_case(&first)
                } else {
                    line == first
                };
                if length > 0 && is_same {
                    length += 1;
                    continue;
                }
                self.end_run(&first, length, output)?;
                if line.len() > first.capacity() {
                    claim.resize(line.len())?;
                }
                line.clone_into(&mut first);
                length = 1;
                if !self.waits_for_end() {
                    output.line(line)?;
                }
            }
            output.flush()?;
        }
        self.end_run(&first, length, output)
    }
}
