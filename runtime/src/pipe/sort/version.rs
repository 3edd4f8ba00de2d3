//! The order of `sort -V`.

use super::number::{spell_whole, split_digits, split_run};

/// A tilde comes before even the end of a text, and letters before all else.
const TILDE: u8 = 0;
const END: u8 = 1;

pub(super) fn spell(name: &[u8], out: &mut Vec<u8>) {
    out.push(match name {
        b"" => 0,
        b"." => 1,
        b".." => 2,
        [b'.', ..] => 3,
        _ => 4,
    });
    spell_runs(stem(name), out);
    spell_runs(name, out);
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
fn spell_runs(mut name: &[u8], out: &mut Vec<u8>) {
    loop {
        let (text, rest) = split_run(name, |byte| !byte.is_ascii_digit());
        for &byte in text {
            match byte {
                b'~' => out.push(TILDE),
                _ if byte.is_ascii_alphabetic() => out.push(byte),
                _ => out.extend([u8::MAX, byte]),
            }
        }
        out.push(END);
        let (digits, rest) = split_digits(rest);
        spell_whole(digits, out);
        if rest.is_empty() {
            return out.push(END);
        }
        name = rest;
    }
}
