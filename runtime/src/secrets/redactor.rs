//! Masking secrets, in whole texts and in streams.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;

use super::mask::MASK;

/// A line of a longer secret is masked alone too, unless it is as short as `}`.
const MIN_LINE_BYTES: usize = 8;

/// Masks some known secrets, also where JSON, a URL, a shell or base64 has spelled them.
pub struct Redactor {
    patterns: Vec<Vec<u8>>,
    mask: &'static str,
}

/// How far the masking of one stream has come.
#[derive(Clone, Default)]
pub(crate) struct Masking {
    /// The end of the stream so far, which may turn out to start a secret.
    held: Vec<u8>,
    /// How many of those bytes a mask already stands for, since secrets can overlap.
    covered: usize,
}

impl Default for Redactor {
    fn default() -> Self {
        Self { patterns: Vec::new(), mask: MASK }
    }
}

impl Redactor {
    /// A redactor for these values.
    pub fn new(secrets: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let mut patterns = Vec::new();
        for secret in secrets.into_iter().map(Into::into) {
            let text = String::from_utf8_lossy(&secret).into_owned();
            let lines = text.lines().map(str::trim).filter(|line| line.len() >= MIN_LINE_BYTES);
            let plain = lines.chain([text.trim()]).map(str::to_owned);
            // Output is cleaned before it is masked.
            let spellings = plain
                .chain([crate::text::clean(&secret)])
                .chain(encodings(&text))
                .chain(in_base64(&secret));
            patterns.extend(spellings.map(String::into_bytes).chain([secret]));
        }
        patterns.retain(|pattern| !pattern.trim_ascii().is_empty());
        patterns.sort();
        patterns.dedup();
        Self { patterns, mask: MASK }
    }

    /// The secrets that an HTTP header's value may be: all of it, and what follows a scheme such as
    /// `Bearer`. Those under 8 bytes are left out, since they would match ordinary words.
    pub fn secrets_in_header(value: &str) -> impl Iterator<Item = String> {
        let parts = [value].into_iter().chain(value.split_once(' ').map(|(_, rest)| rest));
        parts.filter(|part| part.len() >= MIN_LINE_BYTES).map(String::from)
    }

    /// Writes `mask` in place of `[redacted]`, for a program whose users expect another.
    #[must_use]
    pub fn with_mask(self, mask: &'static str) -> Self {
        Self { mask, ..self }
    }

    pub(super) fn mask(&self) -> &'static str {
        self.mask
    }

    /// `text` without the secrets.
    pub fn text(&self, text: &str) -> String {
        let mut masked = Vec::new();
        self.push(&mut Masking::default(), text.as_bytes(), true, &mut masked);
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// Masks the strings and keys of `value`, in which JSON's escapes may have hidden a secret.
    pub(crate) fn value(&self, value: Value) -> Value {
        match value {
            _ if self.patterns.is_empty() => value,
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(members) => {
                members.into_iter().map(|(key, item)| (self.text(&key), self.value(item))).collect()
            }
            scalar => {
                let (plain, masked) = (scalar.to_string(), self.text(&scalar.to_string()));
                if plain == masked { scalar } else { masked.into() }
            }
        }
    }

    /// Appends to `masked` as much of the stream as is certain; with `last`, all of it.
    pub(crate) fn push(&self, state: &mut Masking, bytes: &[u8], last: bool, masked: &mut Vec<u8>) {
        if self.patterns.is_empty() {
            return masked.extend_from_slice(bytes);
        }
        state.held.extend_from_slice(bytes);
        let mut at = 0;
        'stream: while let rest @ [byte, ..] = &state.held[at..] {
            let mut longest = 0;
            for pattern in self.patterns.iter().filter(|pattern| pattern[0] == *byte) {
                if rest.starts_with(pattern) {
                    longest = longest.max(pattern.len());
                } else if !last && pattern.starts_with(rest) {
                    break 'stream;
                }
            }
            if state.covered == 0 {
                masked.extend_from_slice(if longest > 0 {
                    self.mask.as_bytes()
                } else {
                    &rest[..1]
                });
            }
            state.covered = state.covered.max(longest).saturating_sub(1);
            at += 1;
        }
        state.held.drain(..at);
    }
}

/// The characters that `secret` alone decides in base64, wherever it stands in the encoded bytes.
fn in_base64(secret: &[u8]) -> Vec<String> {
    let mut spellings = Vec::new();
    for offset in (0..3).filter(|_| secret.len() >= MIN_LINE_BYTES) {
        let bytes = [&[0; 2][..offset], secret].concat();
        let own = (offset * 8).div_ceil(6)..bytes.len() * 8 / 6;
        let alphabets = [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD];
        spellings.extend(alphabets.map(|alphabet| alphabet.encode(&bytes)[own.clone()].to_owned()));
    }
    spellings
}

/// `secret` as common JSON writers, URLs and shells spell it.
fn encodings(secret: &str) -> Vec<String> {
    let json = Value::from(secret).to_string();
    let json = &json[1..json.len() - 1];
    let escaping = |needs_escape: fn(char) -> bool, upper: bool| {
        json.chars().fold(String::new(), |mut text, c| {
            if !needs_escape(c) {
                text.push(c);
                return text;
            }
            for unit in c.encode_utf16(&mut [0; 2]) {
                if upper { write!(text, "\\u{unit:04X}") } else { write!(text, "\\u{unit:04x}") }
                    .ok();
            }
            text
        })
    };
    let in_url = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).into()
        }
        _ => format!("%{byte:02X}"),
    };
    let ascii = escaping(|c| !c.is_ascii(), false);
    vec![
        json.to_owned(),
        ascii.replace('/', r"\/"),
        ascii,
        escaping(|c| !c.is_ascii(), true),
        escaping(|c| "<>&".contains(c), false),
        secret.bytes().map(in_url).collect(),
        secret.replace('\'', r"'\''"),
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn redactor(secrets: &[&str]) -> Redactor {
        Redactor::new(secrets.iter().map(|secret| secret.as_bytes().to_vec()))
    }

    #[test]
    fn overlapping_secrets_leave_nothing_of_either() {
        assert_eq!(redactor(&["abcd", "cdef", ""]).text("<abcdef> abc"), "<[redacted]> abc");
    }

    #[test]
    fn escaped_spellings_are_masked() {
        let redactor = redactor(&["p\"\u{e9}/<"]);
        for spelling in [r#"p\"\u00e9/<"#, r#"p\"\u00e9\/<"#, r#"p\"é/\u003c"#, "p%22%C3%A9%2F%3C"]
        {
            assert_eq!(redactor.text(spelling), "[redacted]", "{spelling}");
        }
    }

    #[test]
    fn base64_is_masked_wherever_the_secret_stands_in_it() {
        for user in ["", "a:", "ab:", "abc:"] {
            let encoded = BASE64_STANDARD_NO_PAD.encode(format!("{user}open-sesame-1"));
            let masked = redactor(&["open-sesame-1"]).text(&encoded);
            assert!(masked.replace(MASK, "").len() <= 2 * user.len() + 1, "{masked}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn splitting_a_stream_changes_nothing(
            one in "[ab]{1,4}", other in "[abc]{2,5}", text in "[abc\n]{0,40}", size in 1..7usize,
        ) {
            // No letter of these secrets may come from the mask itself.
            let [one, other, text] = [one, other, text].map(|text| text.to_uppercase());
            let redactor = redactor(&[&one, &other]);
            let (mut state, mut masked) = (Masking::default(), Vec::new());
            for piece in text.as_bytes().chunks(size) {
                redactor.push(&mut state, piece, false, &mut masked);
            }
            redactor.push(&mut state, &[], true, &mut masked);
            let masked = String::from_utf8(masked).unwrap();
            prop_assert!(!masked.contains(&one) && !masked.contains(&other));
            prop_assert_eq!(masked, redactor.text(&text));
        }
    }
}
