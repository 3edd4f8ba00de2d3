//! Words that nobody can guess.

/// `BYTES` random bytes, in hexadecimal.
pub(crate) fn random_word<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has no source of randomness");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
