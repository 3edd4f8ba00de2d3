//! `wc`.

use super::arguments::{Arguments, Known};
use super::flow::{Halt, Input, Output, Stage};
use crate::refusal::Refusal;

/// In the order in which they are printed.
const KNOWN: &[Known] =
    &[("-l --lines", 0), ("-w --words", 0), ("-m --chars", 0), ("-c --bytes", 0)];

pub(super) struct Wc {
    shown: [bool; 4],
}

impl Wc {
    pub fn parse(words: &[String]) -> Result<Self, Refusal> {
        let arguments = Arguments::read("wc", KNOWN, None, words)?;
        arguments.no_files()?;
        let asked = ["-l", "-w", "-m", "-c"].map(|name| arguments.has(name));
        Ok(Self { shown: if asked.contains(&true) { asked } else { [true, true, false, true] } })
    }
}

impl Stage for Wc {
    fn run(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        let (mut lines, mut words, mut bytes, mut in_word) = (0, 0, 0, false);
        let [_, counts_words, ..] = self.shown;
        while let Some(piece) = input.piece()? {
            lines += memchr::memchr_iter(b'\n', &piece).count() as u64;
            bytes += piece.len() as u64;
            if counts_words {
                for byte in piece {
                    let is_letter = !matches!(byte, b' ' | b'\t'..=b'\r');
                    words += u64::from(is_letter & !in_word);
                    in_word = is_letter;
                }
            }
        }
        let width = if self.shown.iter().filter(|shown| **shown).count() > 1 { 7 } else { 1 };
        // In the C locale a character is a byte.
        let counts = [lines, words, bytes, bytes].into_iter().zip(self.shown);
        let counts: Vec<_> = counts
            .filter(|(_, shown)| *shown)
            .map(|(count, _)| format!("{count:width$}"))
            .collect();
        output.line(counts.join(" ").as_bytes())
    }
}
