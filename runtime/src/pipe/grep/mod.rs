//! `grep`.

mod byte_set;
#[cfg(feature = "wrap")]
mod fast_engine;
mod matcher;
mod pattern;
#[cfg(any(test, not(feature = "wrap")))]
mod small_engine;
mod syntax;

use std::collections::VecDeque;

use super::arguments::{Arguments, Known};
use super::flow::{Halt, Input, Output, Stage, lines};
use crate::refusal::Refusal;
use crate::text::quoted;
#[cfg(feature = "wrap")]
use fast_engine::FastEngine as UsualEngine;
use matcher::Matcher;
use pattern::{Extent, Pattern};
#[cfg(not(feature = "wrap"))]
use small_engine::SmallEngine as UsualEngine;
use syntax::Dialect;

const KNOWN: &[Known] = &[
    ("-i --ignore-case", 0),
    ("-v --invert-match", 0),
    ("-G --basic-regexp", 0),
    ("-E --extended-regexp", 0),
    ("-F --fixed-strings", 0),
    ("-P --perl-regexp", 0),
    ("-w --word-regexp", 0),
    ("-x --line-regexp", 0),
    ("-c --count", 0),
    ("-n --line-number", 0),
    ("-o --only-matching", 0),
    ("-a --text", 0),
    ("-e --regexp", 1),
    ("-m --max-count", 1),
    ("-A --after-context", 1),
    ("-B --before-context", 1),
    ("-C --context", 1),
    ("--no-group-separator", 0),
    // None of these changes what comes back.
    ("-h --no-filename -s --no-messages --line-buffered", 0),
    ("--color --colour --color=never --color=auto --color=always", 0),
];

pub(super) struct Grep {
    matcher: Matcher<UsualEngine>,
    is_inverted: bool,
    counts: bool,
    numbers_lines: bool,
    only_matches: bool,
    takes_nul: bool,
    most: u64,
    before: u64,
    after: u64,
    separates_groups: bool,
}

impl Grep {
    pub fn parse(words: &[String]) -> Result<Self, Refusal> {
        let mut arguments = Arguments::read("grep", KNOWN, Some("-C"), words)?;
        let matcher = matcher(&mut arguments)?;
        arguments.no_files()?;
        let around = arguments.number("-C")?;
        let (before, after) =
            (arguments.number("-B")?.or(around), arguments.number("-A")?.or(around));
        let has_context = before.or(after).is_some();
        if has_context && arguments.has("-o") {
            return Err(arguments
                .refusal("-o, which prints no context")
                .hint("Drop -o, or -A, -B and -C."));
        }
        Ok(Self {
            matcher,
            is_inverted: arguments.has("-v"),
            counts: arguments.has("-c"),
            numbers_lines: arguments.has("-n"),
            only_matches: arguments.has("-o"),
            takes_nul: arguments.has("-a"),
            most: arguments.number("-m")?.unwrap_or(u64::MAX),
            before: before.filter(|_| !arguments.has("-c")).unwrap_or(0),
            after: after.filter(|_| !arguments.has("-c")).unwrap_or(0),
            separates_groups: has_context && !arguments.has("--no-group-separator"),
        })
    }

    fn write(&self, number: u64, mark: char, text: &[u8], to: &mut Output) -> Result<(), Halt> {
        if self.numbers_lines {
            to.write(format!("{number}{mark}").as_bytes())?;
        }
        to.line(text)
    }
}

fn matcher(arguments: &mut Arguments) -> Result<Matcher<UsualEngine>, Refusal> {
    let mut texts: Vec<_> = arguments.values("-e").map(str::to_owned).collect();
    if texts.is_empty() {
        if arguments.operands.is_empty() {
            return Err(arguments
                .refusal("no pattern")
                .hint("Put -e before one that starts with -."));
        }
        texts.push(arguments.operands.remove(0));
    }
    let dialects = [
        ("-G", Dialect::Basic),
        ("-E", Dialect::Extended),
        ("-F", Dialect::Fixed),
        ("-P", Dialect::Perl),
    ];
    let mut dialects = dialects.into_iter().filter(|(name, _)| arguments.has(name));
    let dialect = dialects.next().map_or(Dialect::Basic, |(_, dialect)| dialect);
    if dialects.next().is_some() {
        return Err(arguments.refusal("more than one of -G, -E, -F and -P"));
    }
    let extent = match (arguments.has("-x"), arguments.has("-w")) {
        (true, _) => Extent::Line,
        (_, true) => Extent::Word,
        _ => Extent::Any,
    };
    let text = texts.join("\n");
    syntax::parse(&text, dialect, arguments.has("-i"))
        .and_then(|pattern: Pattern| Matcher::new(&pattern.within(extent)?))
        .map_err(|why| arguments.refusal(format!("the pattern {}, which {why}", quoted(&text))))
}

impl Stage for Grep {
    fn run(&self, mut input: Input, output: &mut Output) -> Result<(), Halt> {
        if self.most == 0 {
            return Ok(());
        }
        let (mut earlier, mut earlier_bytes) = (VecDeque::<Vec<u8>>::new(), 0);
        let (mut number, mut selected, mut last_written, mut owed) = (0, 0, 0, 0);
        let mut claim = input.claim();
        let held = |line: &[u8]| line.len() + 2 * size_of::<Vec<u8>>();
        'input: while let Some(block) = input.block()? {
            let has_nul = !self.takes_nul && memchr::memchr(0, &block).is_some();
            for line in lines(&block) {
                input.limits.go_on()?;
                number += 1;
                if has_nul && line.contains(&0) {
                    return Err(Halt::Failed(format!("line {number} has a NUL byte; add -a")));
                }
                if selected < self.most && self.matcher.is_match(line)? != self.is_inverted {
                    selected += 1;
                    let first = number - earlier.len() as u64;
                    if self.separates_groups && last_written > 0 && first > last_written + 1 {
                        output.line(b"--")?;
                    }
                    for (number, line) in (first..).zip(earlier.drain(..)) {
                        self.write(number, '-', &line, output)?;
                    }
                    if !self.counts {
                        last_written = number;
                        match self.only_matches {
                            true => self.matcher.each_match(line, &input.limits, |text| {
                                self.write(number, ':', text, output)
                            })?,
                            false => self.write(number, ':', line, output)?,
                        }
                    }
                    (earlier_bytes, owed) = (0, self.after);
                } else if owed > 0 {
                    self.write(number, '-', line, output)?;
                    (last_written, owed) = (number, owed - 1);
                } else if self.before > 0 {
                    if earlier.len() as u64 == self.before {
                        earlier_bytes -= earlier.pop_front().map_or(0, |line| held(&line));
                    }
                    earlier_bytes += held(line);
                    claim.resize(earlier_bytes)?;
                    earlier.push_back(line.to_vec());
                }
                if selected == self.most && owed == 0 {
                    break 'input;
                }
            }
            output.flush()?;
        }
        if self.counts { output.line(selected.to_string().as_bytes()) } else { Ok(()) }
    }
}
