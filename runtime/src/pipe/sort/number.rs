//! The number that a key starts with, spelled digit by digit so that none is too long.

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

/// A key that starts with no number counts as zero. A unit counts for more than the digits, so 1M
/// comes after 2000K.
pub(super) fn spell(key: &[u8], has_unit: bool, out: &mut Vec<u8>) {
    const ZERO: u8 = 0x80;
    let key = split_run(key, is_blank).1;
    let (is_negative, key) = key.strip_prefix(b"-").map_or((false, key), |rest| (true, rest));
    let (whole, rest) = split_digits(key);
    let (mut fraction, rest) = match rest.strip_prefix(b".") {
        Some(rest) => split_run(rest, |byte| byte.is_ascii_digit()),
        None => (&[][..], rest),
    };
    while let Some(shorter) = fraction.strip_suffix(b"0") {
        fraction = shorter;
    }
    if whole.is_empty() && fraction.is_empty() {
        return out.push(ZERO);
    }
    let unit =
        rest.first().filter(|_| has_unit).map(|&unit| if unit == b'k' { b'K' } else { unit });
    let power = b"KMGTPEZYRQ".iter().position(|&it| Some(it) == unit).map_or(0, |at| at + 1);
    let start = out.len();
    out.push(ZERO + 1 + power as u8);
    spell_whole(whole, out);
    out.extend_from_slice(fraction);
    out.push(0);
    if is_negative {
        reverse(&mut out[start..]);
    }
}

/// The count of digits comes first, since the longer number is the larger.
pub(super) fn spell_whole(digits: &[u8], out: &mut Vec<u8>) {
    match u8::try_from(digits.len()) {
        Ok(count) if count < u8::MAX => out.push(count),
        _ => out.extend([u8::MAX].into_iter().chain(digits.len().to_be_bytes())),
    }
    out.extend_from_slice(digits);
}

/// Makes a spelling sort the other way.
pub(super) fn reverse(spelling: &mut [u8]) {
    spelling.iter_mut().for_each(|byte| *byte = !*byte);
}
