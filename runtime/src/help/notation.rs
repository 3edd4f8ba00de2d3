//! The habits of a hand-written page, which are all that shows how its parser reads a line.

use super::option_head::Head;
use crate::model::{DoubleDash, LongValue, Syntax};

/// How often the entries of a page use each notation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    /// How many options the page lists.
    pub options: usize,
    /// `--name=VALUE`
    pub plain_equals: usize,
    /// `--name=<value>` and `-name=value`
    pub other_equals: usize,
    /// `--name VALUE`
    pub separate: usize,
    /// `-n, --name`
    pub pairs: usize,
    /// `-name`
    pub single_dash: usize,
    /// `--[no-]name`
    pub negatable: usize,
    /// Some entry has a placeholder, so one that has none is a switch.
    pub shows_values: bool,
}

impl Notation {
    pub(super) fn count(&mut self, head: &Head) {
        let has_long = head.flags.iter().any(|flag| flag.starts_with("--"));
        let is_single_dash = !has_long && head.flags.iter().all(|flag| flag.len() > 2);
        self.shows_values |= !head.values.is_empty();
        self.single_dash += usize::from(is_single_dash);
        self.pairs += usize::from(has_long && head.flags.iter().any(|flag| flag.len() == 2));
        self.negatable += usize::from(!head.negations.is_empty());
        let Some(value) =
            head.values.first().filter(|_| (has_long || is_single_dash) && !head.optional)
        else {
            return;
        };
        match (head.equals, has_long && !value.starts_with('<')) {
            (true, true) => self.plain_equals += 1,
            (true, false) => self.other_equals += 1,
            (false, _) => self.separate += 1,
        }
    }

    /// The little that `page` shows of a parser which is of no known kind.
    pub fn implied_syntax(&self, page: &str) -> Syntax {
        let mut syntax = Syntax::default();
        if self.plain_equals + self.other_equals > self.separate {
            syntax.long_value = LongValue::Equals;
        }
        // A parser that documents `--` reads word by word, and so takes any word as a value.
        if page.lines().any(|line| line.trim_start().starts_with("--  ")) {
            (syntax.double_dash, syntax.takes_dashed_value) = (DoubleDash::EndsOptions, true);
        }
        syntax
    }
}
