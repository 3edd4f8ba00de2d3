//! Turns a call into words: each command's own, and then the next command's name.

use super::arguments::TypedCall;
use super::flags::{self, Spelled};
use super::order;
use super::positionals::Places;
use super::setting::{Bound, Setting};
use super::signature::{Declared, Signature};
use super::word::{LateArgs, Word};
use super::word_order::{CommandWords, Item};
use crate::model::{Opt, read_tail};
use crate::refusal::Refusal;

/// A typed call as words.
pub(crate) struct TypedLine {
    pub words: Vec<Word>,
    pub sent: Vec<Sent>,
}

pub(crate) fn build_line(
    signature: &Signature<'_>,
    call: &TypedCall<'_, '_>,
    late_args: Option<&LateArgs>,
) -> Result<TypedLine, Refusal> {
    order::check(signature, call)?;
    let leaf = signature.chain.len() - 1;
    let mut levels: Vec<Vec<Item<'_>>> = signature.chain.iter().map(|_| Vec::new()).collect();
    levels[0].extend(late_args.map(Item::fixed));
    let mut given = Vec::new();
    for set in &call.bound {
        if let Declared::Option(option) = set.parameter.target {
            let depth = set.parameter.depth;
            let spelled = flags::spell(
                &set.setting,
                option,
                signature.chain[depth],
                depth < leaf && !option.global,
            )
            .map_err(|it| set.refusal(it))?;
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

fn sent(set: &Bound<'_, '_>) -> Sent {
    let (occurrences, negated) = match &set.setting {
        Setting::On(occurrences) => (occurrences.clone(), false),
        Setting::Off => (Vec::new(), true),
    };
    Sent { depth: set.parameter.depth, key: set.parameter.key().to_owned(), occurrences, negated }
}

/// What a typed call sent for one option or positional.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sent {
    /// How many words of the path lead to the command that declares it.
    pub depth: usize,
    /// The option's [`key`](crate::model::Opt::key), or the positional's label.
    pub key: String,
    /// The values of each occurrence; a switch has one occurrence with none.
    pub occurrences: Vec<Vec<String>>,
    /// The switch was turned off, through a negation or `=false`.
    pub negated: bool,
}
