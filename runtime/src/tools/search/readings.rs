//! The indexed terms that a word of a request may mean.

use super::index::{Index, TermId};
use super::request::{Role, Word};
use super::synonyms::synonyms;

/// How much each kind of stand-in counts. Programs differ most in their verbs.
const VERB_SYNONYM: f64 = 0.55;
const SYNONYM: f64 = 0.45;
const PARTIAL: f64 = 0.5;
const MISSPELT: f64 = 0.7;
/// What a word counts alone where it forms a name with its neighbour: "log" in "log in".
const HALF_A_NAME: f64 = 0.7;
/// A rare stand-in must not outweigh the common word that was asked for by more than this.
const MAX_EXTRA_RARITY: f64 = 0.5;
const MIN_PART_BYTES: usize = 4;
/// Names are cut shorter, and run together: `rev`, `addtag`.
const MIN_NAME_PART_BYTES: usize = 3;

pub(super) struct Reading {
    pub term: TermId,
    /// How surely the word means it, from 0 to 1.
    pub share: f64,
    /// What a full match with it is worth.
    pub worth: f64,
}

pub(super) fn readings(index: &Index, word: &Word) -> Vec<Reading> {
    let id_of = |term: &str| index.ids.get(term).copied();
    let own = id_of(&word.term);
    let mut shares: Vec<_> =
        word.compounds.iter().filter_map(|it| Some((id_of(it)?, 1.0))).collect();
    let is_half = shares.iter().any(|(id, _)| index.terms[*id].is_in_a_name);
    shares.extend(own.map(|id| (id, if is_half { HALF_A_NAME } else { 1.0 })));
    let share = if word.role == Role::Verb { VERB_SYNONYM } else { SYNONYM };
    shares.extend(synonyms(&word.term).filter_map(id_of).map(|id| (id, share)));
    for (known, &id) in index.ids.iter().filter(|(_, id)| own != Some(**id)) {
        if is_part(known, &word.term, index.terms[id].is_in_a_name) {
            shares.push((id, PARTIAL));
        } else if own.is_none() && is_misspelt(known, &word.term) {
            shares.push((id, MISSPELT));
        }
    }
    let most = own.map_or(f64::INFINITY, |id| index.terms[id].rarity + MAX_EXTRA_RARITY);
    let reading = |(term, share): (TermId, f64)| Reading {
        term,
        share,
        worth: word.weight * share * index.terms[term].rarity.min(most),
    };
    shares.into_iter().map(reading).collect()
}

/// Whether one of the two is a longer form of the other.
fn is_part(known: &str, asked: &str, is_in_a_name: bool) -> bool {
    let shorter = known.len().min(asked.len());
    if is_in_a_name && shorter >= MIN_NAME_PART_BYTES {
        // Two letters before a word mostly turn it round: `unlock`.
        let rest = known.strip_prefix(asked).or_else(|| known.strip_suffix(asked));
        if asked.starts_with(known) || rest.is_some_and(|it| it.len() >= MIN_NAME_PART_BYTES) {
            return true;
        }
    }
    shorter >= MIN_PART_BYTES && (known.starts_with(asked) || asked.starts_with(known))
}

fn is_misspelt(known: &str, asked: &str) -> bool {
    known.len().min(asked.len()) >= MIN_PART_BYTES
        && known.len().abs_diff(asked.len()) <= 1
        && strsim::osa_distance(known, asked) == 1
}
