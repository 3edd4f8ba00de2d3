//! The bytes that one place in a pattern accepts.

use std::fmt;

#[derive(Clone, Copy, Default)]
pub(super) struct ByteSet([u128; 2]);

impl ByteSet {
    pub fn of(is_in: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        for byte in (0..=u8::MAX).filter(|&byte| is_in(byte)) {
            set.0[usize::from(byte >> 7)] |= 1 << (byte & 127);
        }
        set
    }

    /// The class that `[:name:]` stands for.
    pub fn named(name: &[u8]) -> Option<Self> {
        let is_in: fn(&u8) -> bool = match name {
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"blank" => |byte| matches!(byte, b' ' | b'\t'),
            b"cntrl" => u8::is_ascii_control,
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"lower" => u8::is_ascii_lowercase,
            b"print" => |byte| matches!(byte, b' '..=b'~'),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
            b"upper" => u8::is_ascii_uppercase,
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return None,
        };
        Some(Self::of(|byte| is_in(&byte)))
    }

    pub fn has(self, byte: u8) -> bool {
        self.0[usize::from(byte >> 7)] >> (byte & 127) & 1 == 1
    }

    pub fn union(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn inverse(self) -> Self {
        Self(self.0.map(|half| !half))
    }

    pub fn in_both_cases(self) -> Self {
        Self::of(|byte| self.has(byte.to_ascii_lowercase()) || self.has(byte.to_ascii_uppercase()))
    }

    /// The byte that it holds, if that is all.
    pub fn only(self) -> Option<u8> {
        let mut bytes = (0..=u8::MAX).filter(|&byte| self.has(byte));
        bytes.next().filter(|_| bytes.next().is_none())
    }

    /// The same in lower case, where a letter's two cases count as one.
    #[cfg(any(test, not(feature = "wrap")))]
    pub fn letter(self) -> Option<u8> {
        let mut letters =
            (0..=u8::MAX).filter(|&it| self.has(it)).map(|it| it.to_ascii_lowercase());
        letters.next().filter(|&first| letters.all(|letter| letter == first))
    }
}

/// As a class of the engines' syntax.
impl fmt::Display for ByteSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: Vec<_> = (0..=u8::MAX).filter(|&byte| self.has(byte)).collect();
        if bytes.is_empty() {
            return out.write_str(r"(?:\b\B)");
        }
        out.write_str("[")?;
        for run in bytes.chunk_by(|byte, next| byte + 1 == *next) {
            write!(out, r"\x{:02x}-\x{:02x}", run[0], run[run.len() - 1])?;
        }
        out.write_str("]")
    }
}
