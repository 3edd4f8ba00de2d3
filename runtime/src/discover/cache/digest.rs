//! Hashes for names, checksums and comparisons.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

/// The hash may differ between builds, which never share an entry anyway.
pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For a model, whose JSON leaves out defaults and so is short.
pub(crate) fn json_digest(value: &impl Serialize) -> u64 {
    digest(&serde_json::to_vec(value).expect("a model's keys are all text"))
}

pub(super) fn with_checksum(text: &str) -> String {
    format!("{} {text}", digest(&text))
}

/// What was given to [`with_checksum`], if it is whole.
pub(super) fn checked(line: &str) -> Option<&str> {
    let (checksum, text) = line.split_once(' ')?;
    (checksum.parse() == Ok(digest(&text))).then_some(text)
}
