//! `sort`.

mod key;
mod number;
mod version;

use std::cmp::Ordering;

use super::arguments::{Arguments, Known};
use super::flow::{Halt, Input, Limits, Output, Stage, lines};
use crate::refusal::Refusal;
use key::{Key, Order};

const KNOWN: &[Known] = &[
    ("-r --reverse", 0),
    ("-n --numeric-sort --sort=numeric", 0),
    ("-h --human-numeric-sort --sort=human-numeric", 0),
    ("-V --version-sort --sort=version", 0),
    ("-f --ignore-case", 0),
    ("-b --ignore-leading-blanks", 0),
    ("-u --unique", 0),
    ("-s --stable", 0),
    ("-k --key", 1),
    ("-t --field-separator", 1),
];

/// The most lines that are sorted in one go, which nothing can interrupt.
const BATCH_LINES: usize = 1 << 15;
/// How many times as long as its line a key can be when spelled, as a version such as `1.1.1` is.
const MAX_KEY_GROWTH: usize = 5;

pub(super) struct Sort {
    /// None if whole lines go by their bytes.
    keys: Vec<Key>,
    separator: Option<u8>,
    is_unique: bool,
    /// Lines with equal keys keep their order, instead of going by their bytes.
    is_stable: bool,
    is_reversed: bool,
}

/// Where a line is in the text, with its keys spelled after it. What a pipe may hold fits a `u32`.
struct Line {
    /// Its first bytes to compare, which settle most comparisons without a look at the text.
    rank: u64,
    start: u32,
    end: u32,
    keys_end: u32,
}

impl Line {
    fn of<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.start as usize..self.end as usize]
    }

    fn keys<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.end as usize..self.keys_end as usize]
    }
}

impl Sort {
    pub fn parse(words: &[String]) -> Result<Self, Refusal> {
        let arguments = Arguments::read("sort", KNOWN, None, words)?;
        arguments.no_files()?;
        let letters: String = arguments.options.iter().map(|(name, _)| &name[1..]).collect();
        let letters = letters.replace(['u', 's', 'k', 't'], "");
        let order = Order::new(&letters, &letters)
            .ok_or_else(|| arguments.refusal("more than one of -n, -h and -V"))?;
        let key = |text| {
            let wanted = "a key such as 2, 2,2n or 1.3,1.5r, with letters from bfhnrV";
            Key::parse(text, order).ok_or_else(|| arguments.bad_value("-k", text, wanted))
        };
        let mut keys = arguments.values("-k").map(key).collect::<Result<Vec<_>, _>>()?;
        if keys.is_empty() && !order.is_plain() {
            keys.push(Key::whole_line(order));
        }
        let separator =
            arguments.values("-t").try_fold(None, |earlier, text| match *text.as_bytes() {
                [byte] if earlier.is_none_or(|it| it == byte) => Ok(Some(byte)),
                _ => Err(arguments
                    .bad_value("-t", text, "one byte")
                    .hint("For a tab, put the character itself in quotes.")),
            })?;
        let is_unique = arguments.has("-u");
        let is_stable = !keys.is_empty() && (is_unique || arguments.has("-s"));
        Ok(Self { keys, separator, is_unique, is_stable, is_reversed: arguments.has("-r") })
    }

    /// Appends `line` and its keys to `text`. `claim` is asked for room before the text grows.
    fn add(
        &self,
        line: &[u8],
        text: &mut Vec<u8>,
        mut claim: impl FnMut(usize) -> Result<(), Halt>,
    ) -> Result<Line, Halt> {
        let (start, end) = (text.len(), text.len() + line.len());
        claim(end)?;
        text.extend_from_slice(line);
        for key in &self.keys {
            claim(text.len() + line.len().saturating_mul(MAX_KEY_GROWTH))?;
            key.spell(line, self.separator, text);
        }
        let (compared, mut first) =
            (if self.keys.is_empty() { line } else { &text[end..] }, [0; 8]);
        first.iter_mut().zip(compared).for_each(|(to, from)| *to = *from);
        let rank = u64::from_be_bytes(first);
        let rank = if self.keys.is_empty() && self.is_reversed { !rank } else { rank };
        Ok(Line { rank, start: start as u32, end: end as u32, keys_end: text.len() as u32 })
    }

    fn compare(&self, text: &[u8], left: &Line, right: &Line) -> Ordering {
        let by_keys = || left.keys(text).cmp(right.keys(text));
        left.rank.cmp(&right.rank).then_with(by_keys).then_with(|| match self.is_reversed {
            _ if self.is_stable => left.start.cmp(&right.start),
            true => right.of(text).cmp(left.of(text)),
            false => left.of(text).cmp(right.of(text)),
        })
    }

    /// Hands over the lines in order, a batch at a time, so that a `head` spares most of the work.
    fn in_order<'a>(
        &self,
        text: &[u8],
        lines: &'a mut [Line],
        limits: &Limits,
        take: &mut impl FnMut(&'a Line) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        limits.go_on()?;
        let compare = |left: &Line, right: &Line| self.compare(text, left, right);
        if lines.len() <= BATCH_LINES {
            lines.sort_unstable_by(compare);
            return lines.iter().try_for_each(take);
        }
        let middle = lines.len() / 2;
        lines.select_nth_unstable_by(middle, compare);
        let (low, high) = lines.split_at_mut(middle);
        self.in_order(text, low, limits, take)?;
        self.in_order(text, high, limits, take)
    }
}

impl Stage for Sort {
    fn run(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        let (mut text, mut all, mut claim) = (Vec::new(), Vec::new(), input.claim());
        while let Some(block) = input.block()? {
            for line in lines(&block) {
                input.limits.go_on()?;
                let places = all.len() * size_of::<Line>();
                all.push(self.add(line, &mut text, |size| claim.resize(size + places))?);
            }
        }
        let mut previous = None;
        self.in_order(&text, &mut all, &input.limits, &mut |line| {
            let compared = if self.keys.is_empty() { line.of(&text) } else { line.keys(&text) };
            if self.is_unique && previous.replace(compared) == Some(compared) {
                return Ok(());
            }
            output.line(line.of(&text))
        })
    }
}
