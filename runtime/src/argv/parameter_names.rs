//! Names for parameters that every client accepts.

use crate::model::{Opt, is_short};
use crate::text::snake_case;

/// Clients allow 64; the rest is room for a suffix.
const MAX_PARAMETER_NAME_BYTES: usize = 58;

/// The long flag in snake_case, or else the letter as it is.
pub(crate) fn option_name(option: &Opt) -> String {
    match option.flags.iter().find(|flag| !is_short(flag)) {
        Some(long) => identifier(&snake_case(long), "flag"),
        None => match option.key().chars().nth(1) {
            Some(letter) if letter.is_ascii_alphanumeric() => {
                identifier(&letter.to_string(), "flag")
            }
            other => format!("flag_{:x}", other.map_or(0, u32::from)),
        },
    }
}

pub(crate) fn positional_name(label: &str) -> String {
    identifier(&snake_case(label), "arg")
}

fn identifier(name: &str, fallback: &str) -> String {
    let name = &name[..name.len().min(MAX_PARAMETER_NAME_BYTES - fallback.len() - 1)];
    match name.chars().next() {
        None => fallback.to_owned(),
        Some(first) if first.is_ascii_digit() => format!("{fallback}_{name}"),
        Some(_) => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Arity;

    #[test]
    fn options_are_named_after_their_flags() {
        for (flags, name) in [
            (&["-n", "--dry-run"][..], "dry_run"),
            (&["--maxWorkers"], "max_workers"),
            (&["--http1.1"], "http1_1"),
            (&["-C"], "C"),
            (&["-1"], "flag_1"),
            (&["--3way"], "flag_3way"),
            (&["-#"], "flag_23"),
            (&["-name"], "name"),
        ] {
            assert_eq!(option_name(&Opt::new(flags.iter().copied(), Arity::Switch)), name);
        }
    }
}
