//! Masks the secrets in a command line, by what the model says of its flags.

use super::mask::MASK;
use super::names::{may_name_a_secret, shows_a_secret};
use super::text::{mask_text, mask_words};
use crate::model::{
    Arity, Command, Kind, Opt, Positional, ValueType, is_flag, read_flag, takes_values,
};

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
pub(crate) fn mask_line<'c>(
    chain_at: impl Fn(usize) -> &'c [&'c Command],
    words: &[String],
) -> Vec<String> {
    let mut masked = Vec::with_capacity(words.len());
    while let Some(word) = words.get(masked.len()).filter(|word| *word != "--") {
        let (at, following) = (masked.len(), &words[masked.len() + 1..]);
        let spelled = unabbreviated(chain_at(at), word);
        match read_flag(chain_at(at), spelled.unwrap_or(word)).filter(|_| is_flag(word)) {
            Some(flag) => {
                let values = &following[..flag.values_among(following)];
                let name = word.split('=').next().unwrap_or(word);
                let secret =
                    flag.options.last().filter(|it| takes_values(it, name) && is_secret_option(it));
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

pub(crate) fn is_secret_option(option: &Opt) -> bool {
    option.arity != Arity::Switch && is_secret(&option.flags, &option.value)
}

pub(crate) fn is_secret_positional(positional: &Positional) -> bool {
    is_secret(std::slice::from_ref(&positional.label), &positional.value)
}

/// Whether a parameter's value must not be written down: by declaration, by its names or by its placeholder.
fn is_secret(names: &[String], value: &ValueType) -> bool {
    let is_free_text = value.kind == Kind::String && value.choices.is_empty();
    value.secret
        || (is_free_text
            && (shows_a_secret(&value.label) || names.iter().any(|name| may_name_a_secret(name))))
}
