//! Matching with regex-lite, so that an app that only derives stays small.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_lite::{Regex, RegexBuilder};

use super::super::flow::{Halt, Limits};
use super::matcher::Engine;
use super::pattern::Pattern;
use crate::text::CharBoundary;

pub(super) struct SmallEngine {
    first: Regex,
    /// Matches all of a text but one character at each end, which anchors need to see.
    whole: Regex,
    /// The engine is slow, so it gets only the lines that hold one of these.
    needles: Vec<Finder<'static>>,
}

/// A line with a character for each byte, since the engine reads only characters.
pub(super) struct Widened {
    /// It starts and ends with a line end.
    text: String,
    /// Which of the line's bytes take two here.
    wide: Vec<u32>,
}

impl Widened {
    fn line(&self) -> &str {
        &self.text[1..self.text.len() - 1]
    }

    /// Where the line's byte `at` is in `line()`.
    fn offset(&self, at: usize) -> usize {
        at + self.wide.partition_point(|&wide| (wide as usize) < at)
    }

    /// The reverse, for an offset at or after the byte `from`.
    fn byte(&self, from: usize, offset: usize) -> usize {
        from + self.line()[self.offset(from)..offset].chars().count()
    }
}

impl Engine for SmallEngine {
    type Text<'a> = Widened;

    fn new(regex: &str, pattern: &Pattern) -> Option<Self> {
        let build = |regex: &str| RegexBuilder::new(regex).nest_limit(250).build().ok();
        let needles = pattern.body.needles();
        Some(Self {
            first: build(regex)?,
            whole: build(&format!(r"\A(?s:.)(?:{regex})(?s:.)\z"))?,
            needles: needles.iter().map(|needle| Finder::new(needle).into_owned()).collect(),
        })
    }

    fn is_match(&self, line: &[u8]) -> bool {
        let lower = line.to_ascii_lowercase();
        self.needles.iter().any(|needle| needle.find(&lower).is_some())
            && self.first.is_match(Self::text(line).line())
    }

    fn text(line: &[u8]) -> Widened {
        let text = b"\n".iter().chain(line).chain(b"\n").map(|&byte| char::from(byte)).collect();
        let wide = (0..).zip(line).filter(|(_, byte)| !byte.is_ascii()).map(|(at, _)| at).collect();
        Widened { text, wide }
    }

    fn find(&self, text: &Widened, from: usize) -> Option<Range<usize>> {
        let groups = self.first.captures_at(text.line(), text.offset(from))?;
        let body = groups.get(groups.len() - 1)?;
        Some(text.byte(from, body.start())..text.byte(from, body.end()))
    }

    /// The engine has no way to ask for this, so each end is tried.
    fn longest(&self, text: &Widened, found: Range<usize>, limits: &Limits) -> Result<usize, Halt> {
        let start = text.text.boundary_before(text.offset(found.start));
        let length = text.line().len() - text.wide.len();
        for end in (found.end + 1..=length).rev() {
            limits.go_on()?;
            if self
                .whole
                .is_match(&text.text[start..text.text.boundary_after(text.offset(end) + 2)])
            {
                return Ok(end);
            }
        }
        Ok(found.end)
    }
}
