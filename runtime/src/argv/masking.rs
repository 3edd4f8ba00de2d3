//! A call as it may be written down or shown: with each secret masked where it stands.

use serde_json::Value;

use super::signature::Signature;
use super::word::{Author, Word};
use crate::argv;
use crate::model::{Arity, Command, ParsedLine, Positional, TokenKind, tokens};
use crate::secrets::{MASK, is_secret_positional, mask_arguments, mask_line, without_value};
use crate::toolbox::Arguments;

/// A whole line from `root` on, without its secrets.
pub(crate) fn line(root: &Command, words: &[Word]) -> Vec<String> {
    if words.is_empty() {
        return Vec::new();
    }
    let texts = Word::texts(words);
    let parsed = ParsedLine::of(root, &texts);
    let mut masked = mask_line(|index| parsed.chain_at(index), &texts);
    for (word, text) in words.iter().zip(&mut masked) {
        if word.is_secret {
            *text = MASK.into();
        }
    }
    if let Some(open) = places_before_secret(parsed.command()) {
        let start = parsed.starts[parsed.starts.len() - 1];
        let operands =
            tokens(&parsed.chain, &texts, start).filter(|it| matches!(it.kind, TokenKind::Operand));
        for operand in operands.skip(open).filter(|it| words[it.at].author == Author::Caller) {
            masked[operand.at] = MASK.into();
        }
    }
    masked
}

/// How many operands surely come before the first secret one, if `command` takes one.
fn places_before_secret(command: &Command) -> Option<usize> {
    let secret = command.positionals.iter().position(is_secret_positional)?;
    let is_one_word = |it: &&Positional| it.required && it.arity == Arity::One;
    Some(command.positionals[..secret].iter().take_while(is_one_word).count())
}

/// The same for a caller to read, who does not get to see the owner's values.
pub(crate) fn line_for_caller(words: &[Word], masked: &[String]) -> Vec<String> {
    let shown = |(word, text): (&Word, &String)| match word.author {
        Author::Owner => without_value(text),
        Author::Typed | Author::Caller => text.clone(),
    };
    words.iter().zip(masked).map(shown).collect()
}

/// The arguments of a typed call, without their secrets.
pub(crate) fn typed_arguments(signature: &Signature<'_>, arguments: &Arguments) -> Arguments {
    let mut masked = mask_arguments(arguments);
    for parameter in signature.offered().filter(|parameter| parameter.is_secret()) {
        masked.get_mut(&parameter.name).into_iter().for_each(|value| *value = MASK.into());
    }
    for name in
        signature.sequences.iter().map(|(name, _)| name.as_str()).chain(signature.extra_args())
    {
        if let Some(words) = arguments.get(name).and_then(|sent| argv::words(sent).ok()) {
            masked.insert(name.into(), mask_line(|_| &signature.chain, &words).into());
        }
    }
    masked
}

/// The arguments of the run tool, whose `args` are these words, without their secrets.
pub(crate) fn free_arguments(root: &Command, words: &[Word], arguments: &Arguments) -> Arguments {
    let mut masked = mask_arguments(arguments);
    masked.insert("args".into(), Value::from(line(root, words)));
    masked
}
