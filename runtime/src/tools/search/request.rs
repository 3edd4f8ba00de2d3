//! Reads a request: which of its words count, and for what.

use super::terms::{stem, terms, words};

const MAX_WORDS: usize = 32;
/// What a word counts in brackets, as code, after the main clause, and as the program's own name.
const ASIDE: f64 = 0.4;
const CODE: f64 = 0.7;
const CLAUSE: f64 = 0.8;
const PROGRAM: f64 = 0.2;
/// A participle only narrows down the thing that it describes.
const PARTICIPLE: f64 = 0.7;
/// These end the main clause, which names the action and its object: "list items | in a shop".
const CLAUSE_STARTS: [&str; 14] = [
    "and", "as", "by", "for", "from", "in", "into", "of", "on", "that", "to", "using", "with",
    "without",
];
/// A question asks for something to be shown.
const QUESTION_WORDS: [&str; 3] = ["what", "which", "who"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The first word, which says what to do.
    Verb,
    /// It looks like an action but describes a thing, as in "list running jobs".
    Participle,
    Other,
}

pub(super) struct Word {
    pub term: String,
    pub weight: f64,
    pub role: Role,
    /// The terms that it would form with a neighbour: `login` for "log in".
    pub compounds: Vec<String>,
}

/// The words of `query` that carry meaning. `program` has the terms of the program's name.
pub(super) fn read(query: &str, program: &[String]) -> Vec<Word> {
    let mut written = weighted_words(query);
    let is_program = |word: &str| !program.is_empty() && terms(word) == program;
    // `shop add item` is the request `add item`.
    if written.len() > 1 && is_program(written[0].0) {
        written.remove(0);
    }
    if let Some((first, _)) = written.first_mut()
        && QUESTION_WORDS.contains(&&*first.to_lowercase())
    {
        *first = "list";
    }
    let (mut found, mut clause) = (Vec::<Word>::new(), 1.0);
    for (at, &(word, weight)) in written.iter().enumerate() {
        if !found.is_empty() && CLAUSE_STARTS.contains(&word) {
            clause = CLAUSE;
        }
        let before = at.checked_sub(1).map(|at| written[at].0).filter(|it| !terms(it).is_empty());
        let pairs = [before.map(|it| [it, word]), written.get(at + 1).map(|next| [word, next.0])];
        for term in terms(word).into_iter().take(MAX_WORDS - found.len()) {
            let role = match () {
                () if found.is_empty() => Role::Verb,
                () if word.ends_with("ed") || word.ends_with("ing") => Role::Participle,
                () => Role::Other,
            };
            let weight = weight * clause * if is_program(word) { PROGRAM } else { 1.0 };
            let weight = weight * if role == Role::Participle { PARTICIPLE } else { 1.0 };
            let compounds = pairs.iter().flatten().flat_map(|pair| compounds(*pair)).collect();
            found.push(Word { term, weight, role, compounds });
        }
        if found.len() == MAX_WORDS {
            break;
        }
    }
    found
}

/// Each word outside a web address, with what its punctuation leaves of its weight.
fn weighted_words(query: &str) -> Vec<(&str, f64)> {
    let (mut found, mut is_aside) = (Vec::new(), false);
    for chunk in query.split_whitespace() {
        is_aside |= chunk.starts_with('(');
        let weight = match () {
            () if is_aside => ASIDE,
            () if chunk.contains('`') => CODE,
            () => 1.0,
        };
        if !chunk.contains("://") {
            found.extend(words(chunk).map(|word| (word, weight)));
        }
        is_aside &= !chunk.contains(')');
    }
    found
}

/// The second form is for a first word with an ending: "logged in".
fn compounds(pair: [&str; 2]) -> [String; 2] {
    let [first, second] = pair.map(str::to_lowercase);
    [stem(&format!("{first}{second}")), stem(&first) + &stem(&second)]
}
