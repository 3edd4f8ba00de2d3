//! No text can make the parser panic or stall, or yield a model that breaks its invariants.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::discover::read_command;
use crate::model::Command;
use crate::text::CharBoundary;

const PIECES: &[&str] = &[
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "<",
    ">",
    "|",
    " | ",
    "...",
    "-",
    "--",
    "-x",
    "--name",
    "=",
    ",",
    ":",
    "/",
    " ",
    "  ",
    "\t",
    "\n",
    "\n\n",
    "\n  ",
    "é",
    "漢",
    "\u{a0}",
    "…",
    "│",
    "╭─",
    "─╮",
    "*",
    "'",
    "\"",
    "[no-]",
    "shop",
    "add",
    "FILE",
    "Usage: ",
    "Options:",
    "Commands:",
    "[env: A=",
    "[default: ",
    "# ",
    " - ",
];

fn config() -> Config {
    Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    }
}

fn check(text: &str) {
    for path in [&[][..], &["add".to_owned()]] {
        assert_sound(&read_command(text, "shop", path));
    }
}

fn assert_sound(command: &Command) {
    let mut keys = HashSet::new();
    for option in &command.options {
        assert!(keys.insert(option.key()), "two options are called {}", option.key());
        assert!(
            option.key().starts_with('-') && !option.key().contains(char::is_whitespace),
            "{option:?}"
        );
    }
    let labels: HashSet<_> =
        command.positionals.iter().map(|positional| &positional.label).collect();
    assert_eq!(labels.len(), command.positionals.len(), "{:?}", command.positionals);
    for sub in &command.subcommands {
        assert!(
            sub.name.starts_with(char::is_alphanumeric) && !sub.name.contains(' '),
            "{}",
            sub.name
        );
        assert_sound(sub);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_mix_of_notation(pieces in prop::collection::vec(select(PIECES), 0..80)) {
        check(&pieces.concat());
        check(&format!("Usage: shop add {}", pieces.concat()));
    }

    #[test]
    fn any_damage_to_a_sound_page(
        (_, page) in select(super::snapshots::pages()),
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(PIECES)), 1..12),
    ) {
        let mut text = page;
        for (place, length, piece) in edits {
            let start = text.boundary_before(place.index(text.len()));
            text.replace_range(start..text.boundary_before(start + length), piece);
        }
        check(&text);
    }
}

/// A step that is exponential in the nesting, or that recurses without a bound, fails here.
#[test]
fn huge_and_deeply_nested_pages_end() {
    for piece in ["[", "(a | ", "<", "[-a ", "-a ", "-a, ", "[a] ", "a  ", "[env: A=", "[a]", "a|"]
    {
        let line = piece.repeat(20_000 / piece.len());
        check(&format!(
            "Usage: shop {line}\n\nOptions:\n  {line}\n  -b  {line}\nCommands:\n  {line}\n"
        ));
    }
    for line in ["\n", "Title:\n", "  -a,\n", "  -a  b\n", "  a  b\n", "Usage: shop\n", "    [\n"] {
        check(&format!("Usage: shop COMMAND\nCommands:\n{}", line.repeat(5_000)));
    }
}
