//! Keeps credentials out of what Claude says.

use std::sync::LazyLock;

use cli2mcp::Redactor;

use crate::claude::environment;

/// A shorter value would match ordinary words.
const MIN_SECRET_BYTES: usize = 8;

/// The mask is the one that this bridge's callers know.
static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
    let credentials = environment::credentials().filter(|value| value.len() >= MIN_SECRET_BYTES);
    Redactor::new(credentials).with_mask("[REDACTED]")
});

pub fn redact(text: &str) -> String {
    REDACTOR.prose(text)
}

pub fn redact_json(json: &str) -> String {
    REDACTOR.prose_in_json(json)
}
