//! Matching with the regex crate's engine, which the wrapper links anyway.

use std::ops::Range;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};

use super::super::flow::{Halt, Limits};
use super::matcher::Engine;
use super::pattern::Pattern;

pub(super) struct FastEngine {
    first: Regex,
    /// Goes on past a match for as long as another is possible. Few calls need it.
    longest: std::sync::OnceLock<Option<Regex>>,
    regex: String,
}

fn build(regex: &str, kind: MatchKind) -> Option<Regex> {
    Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(Regex::config().match_kind(kind).utf8_empty(false))
        .build(regex)
        .ok()
}

impl Engine for FastEngine {
    type Text<'a> = &'a [u8];

    fn new(regex: &str, _: &Pattern) -> Option<Self> {
        let first = build(regex, MatchKind::LeftmostFirst)?;
        Some(Self { first, longest: Default::default(), regex: regex.to_owned() })
    }

    fn is_match(&self, line: &[u8]) -> bool {
        self.first.is_match(line)
    }

    fn text(line: &[u8]) -> &[u8] {
        line
    }

    fn find(&self, line: &&[u8], from: usize) -> Option<Range<usize>> {
        let mut slots = [None; 4];
        let slots = &mut slots[..self.first.captures_len() * 2];
        self.first.search_slots(&Input::new(line).range(from..), slots)?;
        let [start, end] = *slots.last_chunk()?;
        Some(start?.get()..end?.get())
    }

    fn longest(&self, line: &&[u8], found: Range<usize>, _: &Limits) -> Result<usize, Halt> {
        let regex = self.longest.get_or_init(|| build(&self.regex, MatchKind::All));
        let regex =
            regex.as_ref().ok_or_else(|| Halt::Failed("the pattern is too large".into()))?;
        let rest = Input::new(line).range(found.start..).anchored(Anchored::Yes);
        Ok(regex.search_half(&rest).map_or(found.end, |end| end.offset()))
    }
}
