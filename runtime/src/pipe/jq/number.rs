//! Numbers as jq spells them.

use std::cmp::Ordering;
use std::fmt;

/// A number as it was written: `digits` times ten to the `exponent`.
#[derive(Clone)]
pub(super) struct Literal {
    pub float: f64,
    /// Without leading zeros, so none for zero.
    digits: Box<str>,
    exponent: i32,
}

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        digits.bytes().all(|byte| byte.is_ascii_digit()).then_some(())?;
        Some(Self {
            float: text.parse().ok()?,
            digits: digits.trim_start_matches('0').into(),
            exponent: exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?,
        })
    }

    /// How many digits come before the point.
    fn places(&self) -> i64 {
        self.digits.len().max(1) as i64 + i64::from(self.exponent)
    }

    /// Tells apart two that round to one float, such as large ids.
    pub fn compare(&self, other: &Self) -> Ordering {
        fn size(it: &Literal) -> Option<(i64, &str)> {
            (!it.digits.is_empty()).then(|| (it.places(), it.digits.trim_end_matches('0')))
        }
        let by_size = || match self.float.is_sign_negative() {
            true => size(other).cmp(&size(self)),
            false => size(self).cmp(&size(other)),
        };
        self.float.partial_cmp(&other.float).filter(|order| order.is_ne()).unwrap_or_else(by_size)
    }

    pub fn negated(&self) -> Self {
        Self { float: if self.digits.is_empty() { 0.0 } else { -self.float }, ..self.clone() }
    }
}

/// `1.10` stays, while `1e3` becomes `1E+3`.
impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.float.is_sign_negative() { "-" } else { "" };
        let (digits, places) =
            (if self.digits.is_empty() { "0" } else { &self.digits }, self.places());
        if self.exponent <= 0 && places > -6 {
            write!(out, "{sign}{}", with_point(digits, places))
        } else {
            write!(out, "{sign}{}E{:+}", with_point(digits, 1), places - 1)
        }
    }
}

/// A computed number, in the fewest digits that give it back.
pub(super) fn spell(float: f64) -> String {
    if float.is_nan() {
        return "null".into();
    }
    let sign = if float.is_sign_negative() { "-" } else { "" };
    if float.fract() == 0.0 && float.abs() < 1e15 {
        return format!("{sign}{}", float.abs() as u64);
    }
    let shortest = format!("{:e}", float.abs().min(f64::MAX));
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or_default();
    let (digits, exponent) =
        (mantissa.replace('.', ""), exponent.parse::<i64>().unwrap_or_default());
    if exponent < -4 || exponent >= digits.len() as i64 + 15 {
        format!("{sign}{mantissa}e{exponent:+03}")
    } else {
        format!("{sign}{}", with_point(&digits, exponent + 1))
    }
}

fn with_point(digits: &str, places: i64) -> String {
    match places.unsigned_abs() as usize {
        zeros if places <= 0 => format!("0.{}{digits}", "0".repeat(zeros)),
        places if places >= digits.len() => format!("{digits:0<places$}"),
        places => format!("{}.{}", &digits[..places], &digits[places..]),
    }
}
