//! A call as it may be written down or shown: with each secret masked where it stands.

use serde_json::Value;

use super::line::{Author, Word};
use super::signature::{Declared, Signature};
use crate::argv;
use crate::model::{Command, ParsedLine, is_flag, read_flag, takes_values};
use crate::secrets::{MASK, mask_text, mask_words};
use crate::toolbox::{Arguments, mask_arguments};

/// A whole line from `root` on, without its secrets.
pub(crate) fn line(root: &Command, words: &[Word]) -> Vec<String> {
    let texts = Word::texts(words);
    let parsed = ParsedLine::of(root, &texts);
    let mut masked = by_flags(|index| parsed.chain_at(index), &texts);
    for (word, text) in words.iter().zip(&mut masked) {
        if word.is_secret {
            *text = MASK.into();
        }
    }
    masked
}

/// The same for a caller to read, who does not get to see the owner's values.
pub(crate) fn line_for_caller(words: &[Word], masked: &[String]) -> Vec<String> {
    let shown = |(word, text): (&Word, &String)| match word.author {
        Author::Owner => without_value(text),
        Author::Typed | Author::Caller => text.clone(),
    };
    words.iter().zip(masked).map(shown).collect()
}

/// What is left of one of the owner's words once any value is taken out.
pub(crate) fn without_value(word: &str) -> String {
    match word.split_once('=') {
        Some((flag, _)) if word.starts_with("--") => format!("{flag}={MASK}"),
        None if word.starts_with("--") || (is_flag(word) && word.len() == 2) => word.into(),
        _ => MASK.into(),
    }
}

/// Masks what the model says is a secret option's value. Only for a flag that it does not know
/// does the name decide, so that `-e --token FILE` cannot hide the file.
fn by_flags<'c>(chain_at: impl Fn(usize) -> &'c [&'c Command], words: &[String]) -> Vec<String> {
    let mut masked = Vec::with_capacity(words.len());
    while let Some(word) = words.get(masked.len()).filter(|word| *word != "--") {
        let (at, following) = (masked.len(), &words[masked.len() + 1..]);
        let spelled = unabbreviated(chain_at(at), word);
        match read_flag(chain_at(at), spelled.unwrap_or(word)).filter(|_| is_flag(word)) {
            Some(flag) => {
                let values = &following[..flag.values_among(following)];
                let name = word.split('=').next().unwrap_or(word);
                let secret = flag
                    .options
                    .last()
                    .filter(|it| takes_values(it, name) && Declared::Option(it).is_secret());
                let length = if spelled.is_some()
                    || secret.is_some_and(|it| it.flags.iter().any(|flag| flag == name))
                {
                    word.len().min(name.len() + 1)
                } else {
                    // One dash, and a letter for each option.
                    word.char_indices().nth(flag.options.len() + 1).map_or(word.len(), |(at, _)| at)
                };
                match secret {
                    None => {
                        masked.push(mask_text(word));
                        masked.extend(mask_words(values));
                    }
                    Some(_) if values.is_empty() && length < word.len() => {
                        masked.push(format!("{}{MASK}", &word[..length]));
                    }
                    Some(_) => {
                        masked.push(word.clone());
                        masked.extend(values.iter().map(|_| MASK.to_owned()));
                    }
                }
            }
            None => {
                let may_take_next =
                    is_flag(word) && following.first().is_some_and(|next| !is_flag(next));
                masked.extend(mask_words(&words[at..=at + usize::from(may_take_next)]));
            }
        }
    }
    let operands = &words[masked.len()..];
    masked.extend(operands.iter().map(|word| mask_text(word)));
    masked
}

/// The one long flag that `word` is the start of, unless it is a flag itself.
fn unabbreviated<'c>(chain: &[&'c Command], word: &str) -> Option<&'c str> {
    let all = chain
        .iter()
        .filter(|_| word.starts_with("--"))
        .flat_map(|command| &command.options)
        .flat_map(|option| option.spellings());
    let mut longer = all.filter(|flag| flag.starts_with(word));
    longer.next().filter(|flag| *flag != word && longer.all(|other| other == *flag))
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
            masked.insert(name.into(), by_flags(|_| &signature.chain, &words).into());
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
