//! The number that a key starts with, compared digit by digit so that none is too long.

use std::cmp::Ordering;

/// A key that starts with no number counts as zero.
pub(super) struct Number<'a> {
    sign: i8,
    /// Without leading zeros.
    whole: &'a [u8],
    /// Without trailing zeros.
    fraction: &'a [u8],
    unit: u8,
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Splits `text` after the bytes at its start that are `wanted`.
pub(super) fn split_run(text: &[u8], wanted: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count())
}

/// Splits `text` after its first digits, and drops the zeros that lead them.
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    split_run(split_run(text, |byte| byte == b'0').1, |byte| byte.is_ascii_digit())
}

impl<'a> Number<'a> {
    pub fn at(key: &'a [u8]) -> Self {
        let key = split_run(key, is_blank).1;
        let (sign, key) = key.strip_prefix(b"-").map_or((1, key), |rest| (-1, rest));
        let (whole, rest) = split_digits(key);
        let (mut fraction, rest) = match rest.strip_prefix(b".") {
            Some(rest) => split_run(rest, |byte| byte.is_ascii_digit()),
            None => (&[][..], rest),
        };
        while let Some(shorter) = fraction.strip_suffix(b"0") {
            fraction = shorter;
        }
        let sign = if whole.is_empty() && fraction.is_empty() { 0 } else { sign };
        Self { sign, whole, fraction, unit: rest.first().copied().unwrap_or(0) }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let size = |it: &Self| (it.whole.len(), it.whole, it.fraction);
        self.sign.cmp(&other.sign).then_with(|| match self.sign {
            ..0 => size(other).cmp(&size(self)),
            _ => size(self).cmp(&size(other)),
        })
    }

    /// The power of its unit, with its sign. `sort -h` puts 1M after 2000K.
    pub fn magnitude(&self, folds_case: bool) -> i8 {
        let folds = folds_case || self.unit == b'k';
        let unit = if folds { self.unit.to_ascii_uppercase() } else { self.unit };
        b"KMGTPEZYRQ".iter().position(|&it| it == unit).map_or(0, |at| self.sign * (at as i8 + 1))
    }

    /// Never lower for a larger number.
    pub fn rank(&self) -> u64 {
        const DIGITS: usize = 16;
        const MOST_PLACES: usize = 63;
        let digits = self.whole.iter().chain(self.fraction).chain(std::iter::repeat(&b'0'));
        let size = match self.whole.len() {
            MOST_PLACES.. => (MOST_PLACES as i64) << 56,
            places => {
                let start = digits.take(DIGITS).fold(0, |sum, it| sum * 10 + i64::from(it - b'0'));
                (places as i64) << 56 | start
            }
        };
        (size * i64::from(self.sign)).cast_unsigned() ^ (1 << 63)
    }
}
