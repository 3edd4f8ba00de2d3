//! Finds a pattern's matches in a line, with either engine.

use std::ops::Range;

use super::super::flow::{Halt, Limits};
use super::pattern::{Node, Pattern};
use crate::Error;

const MAX_PATTERN_SIZE: usize = 10_000;
/// A search cannot be interrupted, and at worst takes the line's length times the pattern's size.
const MAX_STEPS: usize = 1 << 30;

pub(super) trait Engine: Sized {
    /// What it searches.
    type Text<'a>;

    /// `regex` is `pattern` in the engines' syntax. With a context, its one group is the body.
    fn new(regex: &str, pattern: &Pattern) -> Option<Self>;

    fn is_match(&self, line: &[u8]) -> bool;

    fn text(line: &[u8]) -> Self::Text<'_>;

    /// The body of the first match from the byte `from`, as Perl would choose it.
    fn find(&self, text: &Self::Text<'_>, from: usize) -> Option<Range<usize>>;

    /// The end of the longest match that starts where `found` does.
    fn longest(
        &self,
        text: &Self::Text<'_>,
        found: Range<usize>,
        limits: &Limits,
    ) -> Result<usize, Halt>;
}

pub(super) struct Matcher<E> {
    engine: E,
    size: usize,
    look_back: usize,
    seeks_longer: bool,
}

impl<E: Engine> Matcher<E> {
    pub fn new(pattern: &Pattern) -> Result<Self, Error> {
        let Pattern { body, context, look_back, takes_longest } = pattern;
        let size =
            context.iter().flatten().map(Node::size).fold(body.size(), usize::saturating_add);
        let regex = match context {
            Some([before, after]) => format!("{before}({body}){after}"),
            None => body.to_string(),
        };
        let engine = (size <= MAX_PATTERN_SIZE).then(|| E::new(&regex, pattern)).flatten();
        let engine = engine.ok_or_else(|| Error::new("is too large; lower its counts"))?;
        Ok(Self {
            engine,
            size,
            look_back: *look_back,
            seeks_longer: *takes_longest && body.has_choice(),
        })
    }

    pub fn is_match(&self, line: &[u8]) -> Result<bool, Halt> {
        if line.len().saturating_mul(self.size) > MAX_STEPS {
            let why = format!("a line of {} bytes is too long for this pattern", line.len());
            return Err(Halt::Failed(why));
        }
        Ok(self.engine.is_match(line))
    }

    /// Hands over each match that is not empty.
    pub fn each_match(
        &self,
        line: &[u8],
        limits: &Limits,
        mut take: impl FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (text, mut from) = (E::text(line), 0);
        while from < line.len()
            && let Some(mut found) = self.engine.find(&text, from.saturating_sub(self.look_back))
        {
            limits.go_on()?;
            if self.seeks_longer {
                found.end = self.engine.longest(&text, found.clone(), limits)?;
            }
            from = found.end.max(found.start + 1);
            if !found.is_empty() {
                take(&line[found])?;
            }
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "wrap"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::fast_engine::FastEngine;
    use super::super::small_engine::SmallEngine;
    use super::super::syntax::{Dialect, parse};
    use super::*;

    fn matches<E: Engine>(pattern: &Pattern, line: &str) -> (bool, Vec<Vec<u8>>) {
        let (matcher, mut found) = (Matcher::<E>::new(pattern).unwrap(), Vec::new());
        let take = |text: &[u8]| {
            found.push(text.to_vec());
            Ok(())
        };
        matcher.each_match(line.as_bytes(), &Limits::default(), take).unwrap();
        (matcher.is_match(line.as_bytes()).unwrap(), found)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, ..Default::default() })]

        /// The end-to-end tests compare the fast engine with GNU grep.
        #[test]
        fn the_engines_agree(
            text in r"(([abAé .]|\[\^a\]|\((a|ab|b|\\b)\|(ab|é|ba|\$)\))[*+?]?|[|^$]|\\[b<>K]){1,5}",
            line in "[abAé ]{0,12}",
            is_perl: bool,
            ignores_case: bool,
        ) {
            let dialect = if is_perl { Dialect::Perl } else { Dialect::Extended };
            let pattern = parse(&text, dialect, ignores_case);
            prop_assume!(pattern.is_ok());
            let pattern = pattern.unwrap();
            prop_assert_eq!(matches::<SmallEngine>(&pattern, &line), matches::<FastEngine>(&pattern, &line));
        }
    }
}
