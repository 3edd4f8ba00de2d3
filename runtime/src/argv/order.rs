//! Checks the options whose order carries meaning.

use super::arguments::TypedCall;
use super::setting::{Bound, Setting};
use super::signature::{Declared, Signature};
use crate::model::{Position, Sequence, read_tail};
use crate::refusal::Refusal;
use crate::text::quoted;

/// Refuses a call whose meaning would hang on the order of its keys, which a client may change.
pub(super) fn check(signature: &Signature<'_>, call: &TypedCall<'_, '_>) -> Result<(), Refusal> {
    for (name, sequence) in &signature.sequences {
        let members: Vec<_> =
            call.bound.iter().filter_map(|set| Member::of(sequence, set)).collect();
        let extra = read_tail(&signature.chain, &call.extras.args, &sequence.operators);
        if let Some(operator) = extra.operators.first() {
            return Err(Refusal::invalid(format!(
                "The extra argument {} would bear on the other parameters. Use `{name}`: {}",
                quoted(operator),
                sequence.description
            )));
        }
        let mut sent = call.sequences.iter().filter(|(other, _)| std::ptr::eq(*other, *sequence));
        if let Some((_, words)) = sent.next() {
            check_words(signature, sequence, words).map_err(|problem| problem.about(name))?;
            if let Some(apart) = members.iter().find(|it| it.position == sequence.position) {
                return Err(Refusal::invalid(format!(
                    "`{}` cannot be sent beside `{name}`, since their order matters.",
                    apart.name
                ))
                .hint("Put it in that list."));
            }
        }
        for (index, earlier) in members.iter().enumerate() {
            let is_unsure = |later: &&Member<'_>| {
                later.set != earlier.set && later.position <= earlier.position
            };
            if let Some(later) = members[index + 1..].iter().find(is_unsure) {
                return Err(Refusal::invalid(format!(
                    "The order of `{}` and `{}` matters, and that of a call's keys cannot be relied on. \
                     Use `{name}`: {}",
                    earlier.name, later.name, sequence.description
                )));
            }
        }
    }
    Ok(())
}

/// An option of a sequence that was sent as a parameter of its own.
struct Member<'s> {
    name: &'s str,
    set: usize,
    position: Position,
}

impl<'s> Member<'s> {
    fn of(sequence: &Sequence, bound: &Bound<'s, '_>) -> Option<Self> {
        let Declared::Option(option) = bound.parameter.target else { return None };
        let is_sent = option.pinned.is_none() && bound.setting != Setting::Off;
        let set = sequence.set_of(option.key()).filter(|_| is_sent)?;
        Some(Self { name: &bound.parameter.name, set, position: option.position })
    }
}

/// Refuses words that would bear on the rest of the line.
fn check_words(
    signature: &Signature<'_>,
    sequence: &Sequence,
    words: &[String],
) -> Result<(), Refusal> {
    let tail = read_tail(&signature.chain, words, &sequence.operators);
    let is_offered = |key: &&str| signature.offered().any(|parameter| parameter.key() == *key);
    let unoffered = tail.unknown.or_else(|| tail.keys.iter().copied().find(|key| !is_offered(key)));
    if let Some(flag) = tail.hungry.or(tail.open).or(tail.endless) {
        Err(Refusal::invalid(format!(
            "ends before {} has all its values, or the word that ends them.",
            quoted(flag)
        )))
    } else if let Some(word) = tail.stray.or(tail.surplus) {
        Err(Refusal::invalid(format!(
            "holds {}, which is neither an option nor an option's value.",
            quoted(word)
        )))
    } else if sequence.brackets.as_ref().is_some_and(|pair| !is_balanced(&tail.operators, pair)) {
        Err(Refusal::invalid("has a bracket that lacks its partner."))
    } else if words.iter().any(|word| word == "--") {
        Err(Refusal::invalid("cannot hold `--`."))
    } else if let Some(flag) = unoffered.filter(|_| signature.extra_args().is_none()) {
        Err(Refusal::invalid(format!(
            "holds {}, which is not an option of this tool.",
            quoted(flag)
        )))
    } else {
        Ok(())
    }
}

fn is_balanced(operators: &[&str], [open, close]: &[String; 2]) -> bool {
    let step = |depth: usize, word: &&str| match word {
        _ if word == open => Some(depth + 1),
        _ if word == close => depth.checked_sub(1),
        _ => Some(depth),
    };
    operators.iter().try_fold(0, step) == Some(0)
}
