//! Tells how free words among a command's options would bear on the rest of its line.

use super::command::Command;
use super::option::{Arity, Opt};
use super::token::{is_flag, read_flag};

/// How words that a caller wrote among the options would bear on the words after them.
#[derive(Default)]
pub(crate) struct Tail<'w, 'a> {
    /// The keys of the options that they turn on.
    pub keys: Vec<&'a str>,
    /// The operators among them, in order.
    pub operators: Vec<&'w str>,
    /// A word that is certainly a positional.
    pub stray: Option<&'w str>,
    /// A word that the model cannot account for: an unknown flag may or may not take a value.
    pub doubtful: Option<&'w str>,
    /// An unknown flag, even one whose value is attached.
    pub unknown: Option<&'w str>,
    /// The second plain word after an unknown flag, which is a positional or part of a list.
    pub surplus: Option<&'w str>,
    /// A flag that lacks its value.
    pub hungry: Option<&'w str>,
    /// A last flag that would take one more plain word.
    pub open: Option<&'w str>,
    /// A flag whose list may take all that follows, even flags.
    pub endless: Option<&'w str>,
}

/// Help omits flags, so only a parser's own list shows that `word` is no flag in its own right.
fn abbreviates_valued_flag(command: &Command, word: &str) -> bool {
    let valued = command.options.iter().filter(|option| option.arity != Arity::Switch);
    command.is_exact()
        && word.len() > "--".len()
        && valued.flat_map(|option| &option.flags).any(|flag| flag.starts_with(word))
}

/// Reads `words`, among which `operators` are neither flags nor positionals.
pub(crate) fn read_tail<'w, 'a>(
    chain: &[&'a Command],
    words: &'w [String],
    operators: &[String],
) -> Tail<'w, 'a> {
    let mut tail = Tail::default();
    let mut rest = words;
    while let Some((word, following)) = rest.split_first() {
        let mut taken = 0;
        if operators.contains(word) {
            tail.operators.push(word);
        } else if !is_flag(word) {
            tail.stray.get_or_insert(word);
        } else if let Some(flag) = read_flag(chain, word) {
            let is_on = |option: &&&Opt| !option.negations.contains(word);
            tail.keys.extend(flag.options.iter().filter(is_on).map(|option| option.key()));
            taken = flag.values_among(following);
            let has_room = flag.has_room_after(&following[..taken]);
            if taken < flag.needs {
                tail.hungry = Some(word);
            } else if has_room && flag.list().is_some_and(Opt::may_swallow_flags) {
                tail.endless.get_or_insert(word);
            } else if has_room && taken == following.len() {
                tail.open = Some(word);
            }
        } else if word.contains('=') {
            tail.unknown.get_or_insert(word);
        } else {
            tail.unknown.get_or_insert(word);
            tail.doubtful.get_or_insert(word);
            taken = following
                .iter()
                .take_while(|word| !is_flag(word) && !operators.contains(word))
                .count();
            tail.surplus = tail.surplus.or(following[..taken].get(1).map(String::as_str));
            if following.is_empty() && abbreviates_valued_flag(chain[chain.len() - 1], word) {
                tail.hungry = Some(word);
            }
        }
        rest = &following[taken..];
    }
    tail
}
