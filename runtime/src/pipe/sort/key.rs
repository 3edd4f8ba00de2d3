//! The part of a line that is compared, and how.

use std::borrow::Cow;

use super::super::arguments::whole_number;
use super::number::{self, is_blank, split_run};
use super::version;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bytes,
    Number,
    /// A number with a unit, such as `2K`.
    Size,
    Version,
}

#[derive(Clone, Copy)]
pub(super) struct Order {
    kind: Kind,
    folds_case: bool,
    is_reversed: bool,
    /// For the start and for the end.
    skips_blanks: [bool; 2],
}

impl Order {
    /// From the letters after a key's start and after its end, unless they are unknown or clash.
    pub fn new(start: &str, end: &str) -> Option<Self> {
        let letters = [start, end].concat();
        let kinds = [('n', Kind::Number), ('h', Kind::Size), ('V', Kind::Version)];
        let mut kinds = kinds.into_iter().filter(|(letter, _)| letters.contains(*letter));
        let order = Self {
            kind: kinds.next().map_or(Kind::Bytes, |(_, kind)| kind),
            folds_case: letters.contains('f'),
            is_reversed: letters.contains('r'),
            skips_blanks: [start.contains('b'), end.contains('b')],
        };
        (kinds.next().is_none() && letters.chars().all(|it| "bfhnrV".contains(it))).then_some(order)
    }

    /// Whether it goes by bytes alone, in one direction or the other.
    pub fn is_plain(self) -> bool {
        self.kind == Kind::Bytes && !self.folds_case && !self.skips_blanks[0]
    }
}

/// A number of fields to pass, and then of bytes.
type Position = (usize, usize);

pub(super) struct Key {
    start: Position,
    /// With no bytes, it is the end of the field.
    end: Option<Position>,
    order: Order,
}

impl Key {
    pub fn whole_line(order: Order) -> Self {
        Self { start: (0, 0), end: None, order }
    }

    /// `2.3b,4n`. One with no letters of its own has the `general` order.
    pub fn parse(text: &str, general: Order) -> Option<Self> {
        let (start, end) = text.split_once(',').map_or((text, None), |(a, b)| (a, Some(b)));
        let ((field, byte), start_letters) = position(start, "1")?;
        let (end, end_letters) = match end {
            Some(end) => position(end, "0").map(|(end, letters)| (Some(end), letters))?,
            None => (None, ""),
        };
        let has_letters = !start_letters.is_empty() || !end_letters.is_empty();
        let order = if has_letters { Order::new(start_letters, end_letters)? } else { general };
        Some(Self { start: (field, byte.checked_sub(1)?), end, order })
    }

    /// Appends the key of `line`, spelled so that bytes compare as keys do. No spelling is the start
    /// of another, so several keys can follow each other.
    pub fn spell(&self, line: &[u8], separator: Option<u8>, out: &mut Vec<u8>) {
        let (key, start) = (self.of(line, separator), out.len());
        let key: Cow<'_, [u8]> =
            if self.order.folds_case { key.to_ascii_uppercase().into() } else { key.into() };
        match self.order.kind {
            Kind::Bytes => {
                for &byte in key.iter() {
                    // Zero is kept for the end.
                    if byte <= 1 { out.extend([1, byte]) } else { out.push(byte) }
                }
                out.push(0);
            }
            Kind::Number => number::spell(&key, false, out),
            Kind::Size => number::spell(&key, true, out),
            Kind::Version => version::spell(&key, out),
        }
        if self.order.is_reversed {
            number::reverse(&mut out[start..]);
        }
    }

    fn of<'a>(&self, line: &'a [u8], separator: Option<u8>) -> &'a [u8] {
        fn run(line: &[u8], from: usize, is_in: impl Fn(u8) -> bool) -> usize {
            from + split_run(&line[from..], is_in).0.len()
        }
        // Without a separator, a field has the blanks that come before it.
        let field_end = |from| match separator {
            Some(separator) => run(line, from, |byte| byte != separator),
            None => run(line, run(line, from, is_blank), |byte| !is_blank(byte)),
        };
        let locate = |(fields, bytes): Position, skips_blanks: bool| {
            let mut at = 0;
            for _ in 0..fields.min(line.len()) {
                at = line.len().min(field_end(at) + usize::from(separator.is_some()));
            }
            line.len()
                .min(if skips_blanks { run(line, at, is_blank) } else { at }.saturating_add(bytes))
        };
        let start = locate(self.start, self.order.skips_blanks[0]);
        let end = match self.end {
            None => line.len(),
            Some(end @ (_, 0)) => field_end(locate(end, false)),
            Some(end) => locate(end, self.order.skips_blanks[1]),
        };
        &line[start..end.max(start)]
    }
}

/// `2.3b` as a position and its letters.
fn position<'a>(text: &'a str, usual_byte: &str) -> Option<(Position, &'a str)> {
    let numbers = text.trim_end_matches(char::is_alphabetic);
    let (field, byte) = numbers.split_once('.').unwrap_or((numbers, usual_byte));
    let number = |text| whole_number(text).map(|it| usize::try_from(it).unwrap_or(usize::MAX));
    Some(((number(field)?.checked_sub(1)?, number(byte)?), &text[numbers.len()..]))
}
