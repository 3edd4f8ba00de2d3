//! `head` and `tail`.

use std::collections::VecDeque;

use super::arguments::{Arguments, Known, whole_number};
use super::flow::{Halt, Input, Output, PIECE_BYTES, Stage};
use crate::refusal::Refusal;

const KNOWN: &[Known] = &[("-n --lines", 1), ("-c --bytes", 1), ("-q --quiet --silent", 0)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Head,
    Tail,
}

/// Cuts the text in two, and keeps one part.
pub(super) struct Ends {
    kept: End,
    /// The end from which the cut is counted.
    from: End,
    count: u64,
    in_lines: bool,
}

impl Ends {
    pub fn parse(kept: End, words: &[String]) -> Result<Self, Refusal> {
        let stage = if kept == End::Head { "head" } else { "tail" };
        let mut arguments = Arguments::read(stage, KNOWN, Some("-n"), words)?;
        if let (End::Tail, [word]) = (kept, words)
            && word.starts_with('+')
        {
            arguments.options.push(("-n", std::mem::take(&mut arguments.operands)));
        }
        arguments.no_files()?;
        let mut ends = Self { kept, from: kept, count: 10, in_lines: true };
        for (name, values) in &arguments.options {
            let [value] = &values[..] else { continue };
            let count = size(value.strip_prefix(['+', '-']).unwrap_or(value))
                .ok_or_else(|| arguments.bad_value(name, value, "a number"))?;
            (ends.from, ends.count) = match (kept, value.as_bytes()[0]) {
                (End::Head, b'-') => (End::Tail, count),
                (End::Tail, b'+') => (End::Head, count.saturating_sub(1)),
                _ => (kept, count),
            };
            ends.in_lines = *name == "-n";
        }
        Ok(ends)
    }

    fn units(&self, bytes: &[u8]) -> u64 {
        (if self.in_lines { memchr::memchr_iter(b'\n', bytes).count() } else { bytes.len() }) as u64
    }

    /// Splits `bytes` after `left` units, and takes those that it has from `left`.
    fn split<'a>(&self, bytes: &'a [u8], left: &mut u64) -> (&'a [u8], &'a [u8]) {
        let (wanted, units) = (*left, self.units(bytes));
        *left = wanted.saturating_sub(units);
        bytes.split_at(match wanted as usize {
            _ if wanted > units => bytes.len(),
            count @ 1.. if self.in_lines => {
                memchr::memchr_iter(b'\n', bytes).nth(count - 1).map_or(0, |end| end + 1)
            }
            count => count,
        })
    }

    fn write(&self, (head, tail): (&[u8], &[u8]), output: &mut Output) -> Result<(), Halt> {
        output.write(if self.kept == End::Head { head } else { tail })
    }

    fn cut_from_start(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        let mut left = self.count;
        while (left > 0 || self.kept == End::Tail)
            && let Some(piece) = input.piece()?
        {
            self.write(self.split(&piece, &mut left), output)?;
            output.flush()?;
        }
        Ok(())
    }

    /// Holds only the pieces that may yet lie after the cut.
    fn cut_from_end(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        let (mut held, mut claim) = (VecDeque::<(Vec<u8>, u64)>::new(), input.claim());
        let (mut units, mut bytes) = (0, 0);
        while let Some(mut piece) = input.piece()? {
            let more = self.units(&piece);
            (units, bytes) = (units + more, bytes + piece.len());
            match held.back_mut().filter(|(last, _)| last.len() < PIECE_BYTES) {
                Some((last, its_units)) => {
                    last.append(&mut piece);
                    *its_units += more;
                }
                None => held.push_back((piece, more)),
            }
            while let Some((first, its_units)) = held.front()
                && units - its_units > self.count
            {
                self.write((first, &[]), output)?;
                (units, bytes) = (units - its_units, bytes - first.len());
                held.pop_front();
            }
            claim.resize(bytes)?;
            output.flush()?;
        }
        let is_open = self.in_lines && held.back().is_some_and(|(last, _)| !last.ends_with(b"\n"));
        let mut left = (units + u64::from(is_open)).saturating_sub(self.count);
        held.iter().try_for_each(|(piece, _)| self.write(self.split(piece, &mut left), output))
    }
}

impl Stage for Ends {
    fn run(&self, input: Input, output: &mut Output) -> Result<(), Halt> {
        match self.from {
            End::Head => self.cut_from_start(input, output),
            End::Tail => self.cut_from_end(input, output),
        }
    }
}

/// A number such as `5`, `2K` or `1MB`.
fn size(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..] {
        "" => 1,
        "k" | "K" | "KiB" => 1 << 10,
        "m" | "M" | "MiB" => 1 << 20,
        "kB" | "KB" => 1000,
        "MB" => 1_000_000,
        _ => return None,
    };
    Some(whole_number(digits)?.saturating_mul(unit))
}
