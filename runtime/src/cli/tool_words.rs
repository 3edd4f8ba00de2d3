//! Tells the words of a tool from the programs before them, in `call` and `inspect`.
//!
//! A command needs no quotes, so `call gh pr list` must not be taken for the programs `gh` and `pr`.

use std::path::{Path, is_separator};

use super::items::{SET_NAME, spec_files};
use super::request::names_specs;
use crate::Error;
use crate::process::program_name;
use crate::server_config::ServerConfig;
use crate::spec::Spec;
use crate::tools::{BuiltInNames, is_named_after};

/// Takes the JSON from the end of `words`. What only begins as JSON counts, so that its mistake is reported.
pub(super) fn take_arguments(words: &mut Vec<String>, setup: &ServerConfig) -> Option<String> {
    let has_room = words.len() > if setup.program.is_some() { 1 } else { 2 };
    let is_json = |word: &str| {
        word == "-"
            || word.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[', '"', '\''])
    };
    words.pop_if(|word| has_room && is_json(word))
}

/// Takes the tool from the end of `words`, and leaves the programs.
pub(super) fn take_for_call(
    words: &mut Vec<String>,
    setup: &ServerConfig,
) -> Result<Option<String>, Error> {
    let programs = match (&setup.program, &words[..]) {
        (Some(program), [first, _, ..]) => usize::from(stands_for(first, program)),
        (Some(_), _) => 0,
        (None, [items @ .., tool]) if items.len() > 1 && is_of_set(tool, items, setup) => {
            items.len()
        }
        (None, [first, between @ .., last])
            if between.iter().any(|it| program_name(it) == *last)
                && between.iter().all(|it| is_program(it)) =>
        {
            let command = words[1..].join(" ");
            return Err(Error::new(format!(
                "`{last}` may be a program, or part of a command of `{first}`"
            ))
            .hint(format!("quote the command, as '{command}', or name only the program to call")));
        }
        (None, _) => 1,
    };
    Ok(take_after(words, programs))
}

/// The same, where there need be no tool. `has_command` asks a program, which settles `gh pr list`.
pub(super) fn take_for_inspect(
    words: &mut Vec<String>,
    setup: &ServerConfig,
    has_command: impl FnOnce(&str, &[String]) -> Result<bool, Error>,
) -> Result<Option<String>, Error> {
    let is_item = |word: &str| word.contains(is_separator) || holds_specs(word);
    let programs = match (&setup.program, &words[..]) {
        (Some(program), [first, ..]) => usize::from(stands_for(first, program)),
        (_, [.., last]) if is_item(last) => words.len(),
        // `git diff` is more likely a command than two programs.
        (_, [first, _]) if !names_specs(first) => 1,
        (_, [items @ .., last]) if !items.is_empty() && last.contains(' ') => items.len(),
        (_, [first, rest @ ..])
            if !names_specs(first)
                && !rest.iter().any(|it| is_item(it))
                && (!rest.iter().any(|it| is_program(it)) || has_command(first, rest)?) =>
        {
            1
        }
        _ => words.len(),
    };
    Ok(take_after(words, programs))
}

fn take_after(words: &mut Vec<String>, programs: usize) -> Option<String> {
    (programs < words.len()).then(|| words.split_off(programs).join(" "))
}

/// Whether `word` is the `program` of a spec file, or the path of another. A bare `rm` is a command.
fn stands_for(word: &str, program: &str) -> bool {
    word.contains(is_separator) || program_name(word) == program_name(program)
}

/// Whether `tool` belongs to the set of `items`: it then names the set or one of them, or a spec file declares it.
fn is_of_set(tool: &str, items: &[String], setup: &ServerConfig) -> bool {
    let first = tool.split([' ', '.']).next().unwrap_or(tool);
    let is_tool_of = |name: &str| first.contains('_') && is_named_after(first, name);
    let owns = |item: &String| {
        let name = program_name(item);
        let is_named = (first == name && first != tool) || is_tool_of(&name);
        holds_specs(item) || (is_named && is_program(item))
    };
    let set = setup.options.name.as_deref().unwrap_or(SET_NAME);
    BuiltInNames::guess(set, first).is_some() || items.iter().any(owns)
}

/// A project's `docs` folder must not make an item of the command `docs`.
fn holds_specs(word: &str) -> bool {
    let folder = Path::new(word);
    let has_spec = || spec_files(folder).iter().any(|it| Spec::program_in_broken(it).is_some());
    names_specs(word) && (word.contains(is_separator) || !folder.is_dir() || has_spec())
}

fn is_program(word: &str) -> bool {
    word.contains(is_separator) || which::which(word).is_ok()
}
