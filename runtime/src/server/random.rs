//! Words that nobody can guess.

pub(super) fn random_word() -> String {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).expect("the system has no source of randomness");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
