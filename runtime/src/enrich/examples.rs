//! Reads a program's own examples with its model, and repairs the model where one does not fit.

use super::questions::is_known;
use crate::help::split_caption;
use crate::model::{
    Arity, Command, Note, Opt, ParsedLine, Positional, Program, TokenKind, could_be_command, tokens,
};

/// More would add little to a search, and weigh on the cache.
const MAX_KEPT: usize = 24;

/// What an example has that the model lacks.
#[derive(Default)]
struct Misfit {
    /// Flags that are unknown, and switches that seem to be given a value. An unknown one is `Optional` if
    /// the word after it may be its value.
    flags: Vec<Opt>,
    /// It has more plain words than there are places.
    has_surplus: bool,
    /// It runs a group without a subcommand.
    runs_alone: bool,
}

/// Tests each command against the examples on its page. `settle` asks the parser about the doubtful
/// flags. With `is_usage_exact`, the parser wrote the usage lines, so an example cannot overrule them.
pub(crate) fn test_examples(
    program: &mut Program,
    is_usage_exact: bool,
    settle: impl FnOnce(&mut Command),
) {
    for (path, _, misfit) in misfits(program) {
        let Some(command) = program.root.find_mut(&path) else { continue };
        for flag in misfit.flags {
            if command.doubtful_options.iter().all(|known| known.key() != flag.key()) {
                command.doubtful_options.push(flag);
            }
        }
    }
    settle(&mut program.root);
    let mut noted = None;
    for (path, example, misfit) in misfits(program) {
        let Some(command) = program.root.find_mut(&path) else { continue };
        command.runs_alone |= misfit.runs_alone;
        let is_unknown = |flag: &Opt| command.option(flag.key()).is_none();
        // After an unknown flag, a plain word may be its value.
        let fits = !misfit.flags.iter().any(is_unknown)
            && (!misfit.has_surplus || make_room(command, is_usage_exact));
        if !fits && noted.as_ref() != Some(&path) {
            let message = format!("its example `{example}` does not fit what was learned");
            noted = Some(path.clone());
            program.notes.push(Note { path, message });
        }
    }
    program.root.visit_mut(&mut |_, command| command.examples.truncate(MAX_KEPT));
}

/// Lets `command` take more plain words. Returns whether it could.
fn make_room(command: &mut Command, is_usage_exact: bool) -> bool {
    if command.positionals.iter().any(|it| matches!(it.arity, Arity::Many { .. })) {
        return true;
    }
    match command.positionals.last_mut() {
        None => command.positionals.push(Positional::unnamed()),
        Some(last) if !is_usage_exact && last.value.choices.is_empty() => {
            last.arity = Arity::Many { min: 1, max: None };
            let places = command.forms.iter_mut().flat_map(|form| &mut form.places);
            places.filter(|place| place.label == last.label).for_each(|place| place.repeats = true);
        }
        Some(_) => return false,
    }
    true
}

/// Each example that is about the command on whose page it stands, with that command's path.
fn misfits(program: &Program) -> Vec<(Vec<String>, String, Misfit)> {
    let mut found = Vec::new();
    program.root.visit(&mut |path, command| {
        for example in
            command.examples.iter().filter(|_| is_known(command) && command.is_understood())
        {
            let (example, _) = split_caption(example);
            let words = shlex::split(example).unwrap_or_default();
            let Some(words) =
                words.get(1..).and_then(|it| it.strip_prefix(&program.fixed_path[..]))
            else {
                continue;
            };
            let line = ParsedLine::of(&program.root, words);
            if *line.path() == *path {
                found.extend(misfit(&line, words).map(|it| (path.to_vec(), example.into(), it)));
            }
        }
    });
    found
}

fn misfit(line: &ParsedLine<'_>, words: &[String]) -> Option<Misfit> {
    let command = line.command();
    let is_group = command.is_group();
    let places = command.positionals.iter().map(|place| match place.arity {
        Arity::Fixed(count) => count,
        Arity::Many { .. } => usize::MAX,
        _ => 1,
    });
    let (room, mut misfit) = (places.fold(0, usize::saturating_add), Misfit::default());
    let (mut operands, mut switch, mut valued) = (0, None, Vec::new());
    let mut plain_surplus = 0;
    for token in tokens(&line.chain, words, line.starts[line.starts.len() - 1]) {
        let before = switch.take();
        match token.kind {
            // It may name a command that help does not list.
            TokenKind::Operand if is_group && operands == 0 && could_be_command(token.word) => {
                return None;
            }
            TokenKind::Operand
                if command
                    .positionals
                    .get(operands)
                    .is_some_and(|it| it.takes_rest || it.runs_command) =>
            {
                break;
            }
            TokenKind::Operand => {
                operands += 1;
                plain_surplus +=
                    usize::from(operands > room && token.word.chars().all(char::is_lowercase));
                if let Some(unknown) =
                    misfit.flags.last_mut().filter(|it| it.key() == words[token.at - 1])
                {
                    unknown.arity = Arity::Optional;
                }
                valued.extend(before);
            }
            TokenKind::Separator => break,
            TokenKind::Known(flag) if flag.options.iter().all(|option| option.hidden) => {
                return None;
            }
            TokenKind::Known(flag) => {
                switch = command
                    .option(token.word)
                    .filter(|_| flag.options[0].arity == Arity::Switch)
                    .cloned();
            }
            TokenKind::Unknown
                if token.word[1..].starts_with(|it: char| it == '-' || it.is_alphabetic()) =>
            {
                let (flag, arity) = token
                    .word
                    .split_once('=')
                    .map_or((token.word, Arity::Switch), |(flag, _)| (flag, Arity::One));
                misfit.flags.push(Opt::new([flag], arity));
            }
            TokenKind::Unknown => {}
        }
    }
    // It goes on as a sentence.
    if plain_surplus > 2 {
        return None;
    }
    misfit.has_surplus = operands > room;

    misfit.runs_alone = is_group && misfit.flags.is_empty();
    if misfit.has_surplus {
        misfit.flags.extend(valued);
    }
    Some(misfit)
}
