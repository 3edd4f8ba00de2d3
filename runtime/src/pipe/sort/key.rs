//! The part of a line that is compared, and how.

use std::cmp::Ordering;

use super::super::arguments::whole_number;
use super::number::{Number, is_blank};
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

    pub fn compare(&self, left: &[u8], right: &[u8], separator: Option<u8>) -> Ordering {
        let (left, right) = (self.of(left, separator), self.of(right, separator));
        let folds = self.order.folds_case;
        let order = match self.order.kind {
            Kind::Bytes if folds => left
                .iter()
                .map(u8::to_ascii_uppercase)
                .cmp(right.iter().map(u8::to_ascii_uppercase)),
            Kind::Bytes => left.cmp(right),
            Kind::Number => Number::at(left).compare(&Number::at(right)),
            Kind::Size => {
                let (left, right) = (Number::at(left), Number::at(right));
                left.magnitude(folds)
                    .cmp(&right.magnitude(folds))
                    .then_with(|| left.compare(&right))
            }
            Kind::Version if folds => {
                version::compare(&left.to_ascii_uppercase(), &right.to_ascii_uppercase())
            }
            Kind::Version => version::compare(left, right),
        };
        if self.order.is_reversed { order.reverse() } else { order }
    }

    /// A line of a lower rank comes first. Equal ranks say nothing.
    pub fn rank(&self, line: &[u8], separator: Option<u8>) -> u64 {
        let key = self.of(line, separator);
        let rank = match self.order.kind {
            Kind::Bytes => {
                let (mut start, size) = ([0; 8], key.len().min(8));
                start[..size].copy_from_slice(&key[..size]);
                if self.order.folds_case {
                    start.make_ascii_uppercase();
                }
                u64::from_be_bytes(start)
            }
            Kind::Number => Number::at(key).rank(),
            Kind::Size => {
                let number = Number::at(key);
                ((number.magnitude(self.order.folds_case) + 16) as u64) << 56 | number.rank() >> 8
            }
            Kind::Version => 0,
        };
        if self.order.is_reversed { !rank } else { rank }
    }

    fn of<'a>(&self, line: &'a [u8], separator: Option<u8>) -> &'a [u8] {
        let run = |from: usize, is_in: &dyn Fn(u8) -> bool| {
            from + line[from..].iter().take_while(|&&byte| is_in(byte)).count()
        };
        // Without a separator, a field has the blanks that come before it.
        let field_end = |from| match separator {
            Some(separator) => run(from, &|byte| byte != separator),
            None => run(run(from, &is_blank), &|byte| !is_blank(byte)),
        };
        let locate = |(fields, bytes): Position, skips_blanks: bool| {
            let mut at = 0;
            for _ in 0..fields.min(line.len()) {
                at = line.len().min(field_end(at) + usize::from(separator.is_some()));
            }
            line.len().min(if skips_blanks { run(at, &is_blank) } else { at }.saturating_add(bytes))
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
