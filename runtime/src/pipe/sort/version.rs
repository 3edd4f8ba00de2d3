//! The order of `sort -V`.

use std::cmp::Ordering;

use super::number::{split_digits, split_run};

pub(super) fn compare(left: &[u8], right: &[u8]) -> Ordering {
    let class = |name: &[u8]| match name {
        b"" => 0,
        b"." => 1,
        b".." => 2,
        [b'.', ..] => 3,
        _ => 4,
    };
    class(left)
        .cmp(&class(right))
        .then_with(|| compare_runs(stem(left), stem(right)))
        .then_with(|| compare_runs(left, right))
}

/// `name` without endings such as `.tar.gz`.
fn stem(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&it| !it.is_ascii_alphanumeric() && it != b'~')
        && matches!(name[dot..], [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'~', ..])
    {
        name = &name[..dot];
    }
    name
}

/// Text and numbers by turns.
fn compare_runs<'a>(mut left: &'a [u8], mut right: &'a [u8]) -> Ordering {
    while !left.is_empty() || !right.is_empty() {
        let [(left_text, left_rest), (right_text, right_rest)] =
            [left, right].map(|it| split_run(it, |byte| !byte.is_ascii_digit()));
        let [(left_number, left_rest), (right_number, right_rest)] =
            [left_rest, right_rest].map(split_digits);
        let order = weights(left_text).cmp(weights(right_text)).then_with(|| {
            (left_number.len(), left_number).cmp(&(right_number.len(), right_number))
        });
        if order.is_ne() {
            return order;
        }
        (left, right) = (left_rest, right_rest);
    }
    Ordering::Equal
}

/// A tilde comes before even the end of the text, and letters before all else.
fn weights(text: &[u8]) -> impl Iterator<Item = i16> {
    let weight = |&byte: &u8| match byte {
        b'~' => -1,
        _ if byte.is_ascii_alphabetic() => i16::from(byte),
        _ => i16::from(byte) + 256,
    };
    text.iter().map(weight).chain([0])
}
