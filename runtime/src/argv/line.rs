//! Turns a call into words: each command's own, and then the next command's name.

use super::arguments::TypedCall;
use super::flags::{self, Spelled};
use super::level::{CommandWords, Item};
use super::places::Places;
use super::signature::{Declared, Parameter, Signature};
use super::{Bound, Setting, coerce, order};
use crate::model::{Command, Opt, read_tail};
use crate::policy::LateArgs;
use crate::tools::Sent;

/// Who chose a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    /// The server's owner, with a pin.
    Owner,
    /// We did, from a typed parameter.
    Typed,
    /// The caller. From such a word on, the line may not be read as we meant it.
    Caller,
}

/// One word of a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub text: String,
    pub author: Author,
    /// It is a positional that holds a secret. An option's is known by its flag.
    pub is_secret: bool,
}

impl Word {
    pub fn new(text: impl Into<String>, author: Author) -> Self {
        Self { text: text.into(), author, is_secret: false }
    }

    pub fn all(texts: impl IntoIterator<Item = impl Into<String>>, author: Author) -> Vec<Self> {
        texts.into_iter().map(|text| Self::new(text, author)).collect()
    }

    pub fn texts(words: &[Self]) -> Vec<String> {
        words.iter().map(|word| word.text.clone()).collect()
    }
}

/// A typed call as words.
pub(crate) struct TypedLine {
    pub words: Vec<Word>,
    pub sent: Vec<Sent>,
}

pub(crate) fn build_line(
    signature: &Signature<'_>,
    call: &TypedCall<'_, '_>,
    late_args: Option<&LateArgs>,
) -> Result<TypedLine, String> {
    order::check(signature, call)?;
    let leaf = signature.chain.len() - 1;
    let mut levels: Vec<Vec<Item<'_>>> = signature.chain.iter().map(|_| Vec::new()).collect();
    levels[0].extend(late_args.map(Item::fixed));
    let mut given = Vec::new();
    for set in &call.bound {
        if let Declared::Option(option) = set.parameter.target {
            let depth = set.parameter.depth;
            let spelled = flags::spell(set, option, signature.chain[depth])?;
            let level =
                if belongs_at_leaf(signature, depth, option, &spelled) { leaf } else { depth };
            levels[level].push(Item::option(set.parameter, option, spelled));
            given.extend((set.setting != Setting::Off).then(|| option.key()));
        }
    }
    for (sequence, words) in &call.sequences {
        levels[leaf].push(Item::sequence(sequence, words, leaf));
        given.extend(read_tail(&signature.chain, words, &sequence.operators).keys);
    }
    let extra = &call.extras.args;
    let tail = read_tail(&signature.chain, extra, &[]);
    given.extend(&tail.keys);

    let mut words = Vec::new();
    for (depth, items) in levels.into_iter().enumerate() {
        let places = Places::new(signature, depth, &call.bound, &given);
        let mut level = CommandWords::new(signature.chain[depth], items, &places)?;
        match signature.chain.get(depth + 1) {
            Some(next) => level.lead_to(&next.name),
            None => level.add_extra_args(extra, &tail)?,
        }
        words.extend(level.words()?);
    }
    Ok(TypedLine { words, sent: call.bound.iter().map(sent).collect() })
}

/// A global option goes after the last name where its own place is unsafe: it could swallow a
/// subcommand's name there, and some parsers refuse a group's options before a subcommand.
fn belongs_at_leaf(
    signature: &Signature<'_>,
    depth: usize,
    option: &Opt,
    spelled: &Spelled,
) -> bool {
    let is_redeclared =
        signature.chain[depth + 1..].iter().any(|c| c.option(option.key()).is_some());
    option.global && !is_redeclared && (signature.chain[depth].is_exact() || spelled.is_open)
}

/// The words of an option that is pinned on `command`, for a line that a caller wrote.
pub(crate) fn pinned_words(command: &Command, option: &Opt) -> Result<Vec<Word>, String> {
    let parameter =
        Parameter { name: option.key().to_owned(), depth: 0, target: Declared::Option(option) };
    let Some(pinned) = &option.pinned else { return Ok(Vec::new()) };
    let Some(setting) = coerce::setting(&parameter, &command.syntax, pinned)? else {
        return Ok(Vec::new());
    };
    let spelled = flags::spell(&Bound { parameter: &parameter, setting }, option, command)?;
    if spelled.is_open || !command.accepts_ahead_of_options(option) {
        return Err(format!("`{}` is pinned, so use this command's own tool.", option.key()));
    }
    Ok(Word::all(spelled.words, Author::Owner))
}

fn sent(set: &Bound<'_, '_>) -> Sent {
    let (occurrences, negated) = match &set.setting {
        Setting::On(occurrences) => (occurrences.clone(), false),
        Setting::Off => (Vec::new(), true),
    };
    Sent { depth: set.parameter.depth, key: set.parameter.key().to_owned(), occurrences, negated }
}
