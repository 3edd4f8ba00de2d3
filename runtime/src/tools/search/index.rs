//! Where each term of a program's help occurs.

use std::collections::HashMap;

use super::document::Document;
use super::field::Field;
use super::terms::{terms, words};
use super::twins::twins;

/// BM25's `k1`.
const SATURATION: f64 = 1.8;
/// The strength from which a command counts in full as one that has a term.
const FULL_HOLDER: f64 = 0.25;

/// A place in [`Index::terms`].
pub(super) type TermId = usize;

pub(crate) struct Index {
    pub(super) ids: HashMap<String, TermId>,
    pub(super) terms: Vec<Term>,
    pub(super) passages: Vec<Passage>,
    /// One for each document, in their order.
    pub(super) entries: Vec<Entry>,
    /// Each duplicate, and the entry that it repeats.
    pub(super) twins: Vec<(usize, usize)>,
    /// The terms of the program's name.
    pub(super) program: Vec<String>,
}

#[derive(Default)]
pub(super) struct Term {
    /// In the order of the passages.
    pub places: Vec<Place>,
    pub is_in_a_name: bool,
    /// BM25's inverse document frequency.
    pub rarity: f64,
}

/// This and [`Passage`] are kept small, since a large program has a million.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub passage: u32,
    /// How many terms of the passage come before it.
    pub position: u16,
}

pub(super) struct Passage {
    pub entry: u32,
    pub field: Field,
    pub length: u16,
}

#[derive(Default)]
pub(super) struct Entry {
    /// How many terms each field has.
    lengths: [f32; Field::COUNT],
    /// What a match in each field counts, given that length.
    weights: [f32; Field::COUNT],
    /// The terms of the command's whole path.
    pub path: Vec<TermId>,
    pub prior: f64,
}

impl Index {
    pub fn new(documents: Vec<Document<'_>>) -> Self {
        let mut index = Self {
            ids: HashMap::new(),
            terms: Vec::new(),
            passages: Vec::new(),
            entries: Vec::with_capacity(documents.len()),
            twins: twins(&documents),
            program: documents.first().map(|it| terms(&it.chain[0].name)).unwrap_or_default(),
        };
        // Most words occur many times, and are stemmed once.
        let mut known = HashMap::new();
        for document in documents {
            index.add(&document, &mut known);
        }
        index.terms.iter_mut().for_each(|term| term.places.shrink_to_fit());
        index.passages.shrink_to_fit();
        index.weigh_fields();
        for id in 0..index.terms.len() {
            index.terms[id].rarity = index.rarity(id);
        }
        index
    }

    fn add<'a>(&mut self, document: &Document<'a>, known: &mut HashMap<&'a str, Vec<TermId>>) {
        let mut entry = Entry { prior: document.prior(), ..Entry::default() };
        for (field, text) in document.passages() {
            let ids = self.ids_of(text, known);
            let mut length = 0;
            for (position, id) in (0..u16::MAX).zip(ids) {
                let term = &mut self.terms[id];
                term.places.push(Place { passage: self.passages.len() as u32, position });
                term.is_in_a_name |= field.is_name();
                length = position + 1;
            }
            if length > 0 {
                self.passages.push(Passage { entry: self.entries.len() as u32, field, length });
                entry.lengths[field as usize] += f32::from(length);
            }
        }
        for command in document.path() {
            entry.path.extend(self.ids_of(&command.name, known));
        }
        self.entries.push(entry);
    }

    fn ids_of<'a>(
        &mut self,
        text: &'a str,
        known: &mut HashMap<&'a str, Vec<TermId>>,
    ) -> Vec<TermId> {
        let mut ids = Vec::new();
        for word in words(text) {
            let new = || terms(word).into_iter().map(|term| self.id_of(term)).collect();
            ids.extend_from_slice(known.entry(word).or_insert_with(new));
        }
        ids
    }

    fn id_of(&mut self, term: String) -> TermId {
        *self.ids.entry(term).or_insert_with(|| {
            self.terms.push(Term::default());
            self.terms.len() - 1
        })
    }

    fn weigh_fields(&mut self) {
        // Over the commands that have the field, or the few with examples would all seem wordy.
        let usual: [f64; Field::COUNT] = std::array::from_fn(|field| {
            let lengths = self.entries.iter().map(|it| f64::from(it.lengths[field]));
            lengths.clone().sum::<f64>() / lengths.filter(|it| *it > 0.0).count().max(1) as f64
        });
        for passage in &self.passages {
            let (entry, field) =
                (&mut self.entries[passage.entry as usize], passage.field as usize);
            let weights = passage.field.weights();
            let excess = f64::from(entry.lengths[field]) / usual[field] - 1.0;
            entry.weights[field] = (weights.word / (1.0 + weights.length_bias * excess)) as f32;
        }
    }

    fn passage_at(&self, place: Place) -> &Passage {
        &self.passages[place.passage as usize]
    }

    /// Each entry that has `term`, and how strongly, from 0 to 1. `share` scales the fields.
    pub(super) fn strengths(
        &self,
        term: TermId,
        share: impl Fn(Field) -> f64,
    ) -> Vec<(usize, f64)> {
        let entry_at = |place: &Place| self.passage_at(*place).entry as usize;
        let strength = |places: &[Place]| {
            let id = entry_at(&places[0]);
            let fields = places.iter().map(|place| self.passage_at(*place).field);
            let weight = |field| share(field) * f64::from(self.entries[id].weights[field as usize]);
            let frequency: f64 = fields.map(weight).sum();
            (id, frequency / (SATURATION + frequency))
        };
        self.terms[term].places.chunk_by(|a, b| entry_at(a) == entry_at(b)).map(strength).collect()
    }

    fn rarity(&self, term: TermId) -> f64 {
        // A passing mention in some option's help makes a word only a little more common.
        let strengths = self.strengths(term, |_| 1.0);
        let holders: f64 = strengths.iter().map(|(_, it)| (it / FULL_HOLDER).min(1.0)).sum();
        // `f64::ln` would make every run of a derived app load the system's maths library.
        libm::log(1.0 + (self.entries.len() as f64 - holders + 0.5) / (holders + 0.5))
    }
}
