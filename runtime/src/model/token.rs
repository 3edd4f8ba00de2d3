//! Splits the words of one command into its flags, their values and its operands.

use super::command::Command;
use super::option::{Arity, Opt};
use super::syntax::Hazard;

/// One word, with any values that belong to it.
pub(crate) struct Token<'w, 'a> {
    /// The index of the word.
    pub at: usize,
    pub word: &'w str,
    pub values: &'w [String],
    pub kind: TokenKind<'a>,
}

pub(crate) enum TokenKind<'a> {
    Known(Flag<'a>),
    /// A flag that the model lacks, which may or may not take a value.
    Unknown,
    /// The first `--`.
    Separator,
    /// A positional, or a command's name.
    Operand,
}

/// The tokens of `words[from..]`, as the last command of `chain` reads them.
pub(crate) fn tokens<'w, 'a>(
    chain: &[&'a Command],
    words: &'w [String],
    from: usize,
) -> impl Iterator<Item = Token<'w, 'a>> {
    let (mut next, mut options_ended) =
        (from, chain.last().is_some_and(|it| it.syntax.takes_any_word));
    std::iter::from_fn(move || {
        let (at, word) = (next, words.get(next)?);
        let following = &words[at + 1..];
        let (kind, count) = if options_ended || !is_flag(word) {
            (TokenKind::Operand, 0)
        } else if word == "--" {
            options_ended = true;
            (TokenKind::Separator, 0)
        } else if let Some(flag) = read_flag(chain, word) {
            let count = flag.values_among(following);
            (TokenKind::Known(flag), count)
        } else {
            (TokenKind::Unknown, 0)
        };
        next += 1 + count;
        Some(Token { at, word, values: &following[..count], kind })
    })
}

pub(crate) fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `word` has the shape of a command's name, unlike a path or a sentence.
pub(crate) fn could_be_command(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
}

/// Whether the parser reads `word` as a file of further words, or as a flag without a dash.
pub(crate) fn is_opaque(chain: &[&Command], word: &str) -> bool {
    let mut hazards = chain.iter().flat_map(|command| &command.syntax.hazards);
    hazards.any(|hazard| {
        matches!(hazard, Hazard::ArgumentFile(sign) | Hazard::FlagPrefix(sign) if word.starts_with(*sign))
    })
}

/// One word that holds known flags.
pub(crate) struct Flag<'a> {
    /// Every option in the word; several for `-qf`.
    pub options: Vec<&'a Opt>,
    /// Where a value starts in the word itself.
    pub value_at: Option<usize>,
    /// How many more words the last of them needs.
    pub(super) needs: usize,
    /// How many more words it takes beyond those, if they are there.
    may_take: usize,
}

impl Flag<'_> {
    /// How many of the words that follow are its values, with the word that ends them.
    pub fn values_among(&self, following: &[String]) -> usize {
        let needed = self.needs.min(following.len());
        let rest = &following[needed..];
        let rest = &rest[..self.may_take.min(rest.len())];
        let takes_flags = self.list().is_some_and(|list| list.takes_dashed_values);
        let available = if takes_flags {
            rest.len()
        } else {
            rest.iter().take_while(|word| !is_flag(word)).count()
        };
        needed + self.terminator_in(&rest[..available]).map_or(available, |end| end + 1)
    }

    /// Whether it would take a further word after these values.
    pub(super) fn has_room_after(&self, values: &[String]) -> bool {
        values.len().saturating_sub(self.needs) < self.may_take
            && self.terminator_in(values).is_none()
    }

    /// The option whose list the next words belong to.
    pub(super) fn list(&self) -> Option<&Opt> {
        self.options.last().copied().filter(|_| self.may_take > 0)
    }

    fn terminator_in(&self, values: &[String]) -> Option<usize> {
        self.list()?.end_of_list(values)
    }

    /// Parsers agree on a lone flag with a fixed number of values, and differ on the rest.
    pub(super) fn is_plain(&self) -> bool {
        self.options.len() == 1 && self.may_take == 0
    }
}

/// The option that the last command of `chain` accepts as `flag`.
pub(crate) fn declared<'a>(chain: &[&'a Command], flag: &str) -> Option<&'a Opt> {
    let (command, ancestors) = chain.split_last()?;
    let inherited =
        || ancestors.iter().rev().find_map(|a| a.option(flag).filter(|option| option.global));
    command.option(flag).or_else(inherited)
}

/// What `word` holds, if the model knows every flag in it.
pub(crate) fn read_flag<'a>(chain: &[&'a Command], word: &str) -> Option<Flag<'a>> {
    let (name, has_value) = word.split_once('=').map_or((word, false), |(name, _)| (name, true));
    if let Some(option) = declared(chain, name) {
        return Some(span(chain, vec![option], name, has_value.then_some(name.len() + 1)));
    }
    if let Some((flag, option)) = up_to_colon(word).and_then(|it| Some((it, declared(chain, it)?)))
    {
        return Some(span(chain, vec![option], flag, Some(flag.len())));
    }
    if word == "--help" {
        return Some(Flag { options: Vec::new(), value_at: None, needs: 0, may_take: 0 });
    }
    let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'))?;
    let mut options = Vec::new();
    for (index, letter) in letters.char_indices() {
        let flag = format!("-{letter}");
        let option = declared(chain, &flag)?;
        options.push(option);
        let end = index + flag.len();
        let has_rest = end < word.len();
        if !has_rest || takes_values(option, &flag) {
            return Some(span(chain, options, &flag, has_rest.then_some(end)));
        }
    }
    None
}

pub(crate) fn takes_values(option: &Opt, flag: &str) -> bool {
    option.arity != Arity::Switch && !option.negations.iter().any(|negation| negation == flag)
}

fn span<'a>(
    chain: &[&Command],
    options: Vec<&'a Opt>,
    flag: &str,
    value_at: Option<usize>,
) -> Flag<'a> {
    let has_value = value_at.is_some();
    let option = options[options.len() - 1];
    let syntax = &chain[chain.len() - 1].syntax;
    let given = usize::from(has_value);
    let (needs, may_take) = match option.arity {
        _ if !takes_values(option, flag) || option.attached_only => (0, 0),
        Arity::One => (1 - given, 0),
        Arity::Fixed(length) => (length.saturating_sub(given), 0),
        Arity::Optional if !has_value && syntax.optional_takes_next => (0, 1),
        Arity::Many { max, .. } if !has_value => (0, max.unwrap_or(usize::MAX)),
        _ => (0, 0),
    };
    Flag { options, value_at, needs, may_take: if option.greedy { usize::MAX } else { may_take } }
}

/// Whether `flag` is a single letter after one dash.
pub(crate) fn is_short(flag: &str) -> bool {
    flag.chars().count() == 2
}

/// The `--define:` of `--define:NAME`, which some parsers read as a flag.
pub(crate) fn up_to_colon(word: &str) -> Option<&str> {
    word.find(':').map(|at| &word[..=at])
}
