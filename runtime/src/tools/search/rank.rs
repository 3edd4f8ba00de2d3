//! Scores the commands of an index for one request.

use std::collections::HashMap;

use super::field::Field;
use super::index::{Entry, Index, Place, TermId};
use super::readings::{Reading, readings};
use super::request::{self, Role, Word};

/// What is left of a verb's match among the arguments, and of a participle's in a name.
const VERB_IN_ARGUMENTS: f64 = 0.5;
const PARTICIPLE_IN_NAME: f64 = 0.1;
/// How far a participle asks for a command of that name.
const PARTICIPLE_ASKED: f64 = 0.5;
/// What words add for being in one passage, and for following each other there.
const TOGETHER: f64 = 0.3;
const PHRASE: f64 = 0.5;
/// The number of terms at which a passage holds words together only half as well.
const LOOSE_LENGTH: f64 = 25.0;
/// The gain from which a word of the request counts as answered.
const FULL_MATCH: f64 = 0.4;
/// The most that each kind of fit adds to a score, as a share of it.
const ANSWERED: f64 = 1.2;
const PATH_ASKED: f64 = 0.5;
const SUMMARY_ASKED: f64 = 0.2;
/// What each term of a path costs that the request does not ask for.
const UNASKED: f64 = 0.1;
/// A duplicate follows the command that it repeats at this share of its score.
const TWIN: f64 = 0.8;

/// What speaks for one command.
#[derive(Clone, Default)]
struct Evidence {
    /// BM25's sum.
    words: f64,
    /// The weight of the words that it answers.
    answered: f64,
    phrases: f64,
    /// Of its best passage.
    together: f64,
    /// The share of its summary that the request asks for.
    summary_asked: f64,
}

/// A place at which a word of the request is found.
#[derive(Clone, Copy)]
struct Hit {
    place: Place,
    worth: f64,
    share: f64,
}

struct Search<'a> {
    index: &'a Index,
    evidence: Vec<Evidence>,
    /// How surely the request means each term.
    asked: HashMap<TermId, f64>,
    /// The best hit of each word in each passage.
    best_hits: Vec<Hit>,
}

impl Index {
    /// The documents that match `query`, best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let words = request::read(query, &self.program);
        let mut search = Search {
            index: self,
            evidence: vec![Evidence::default(); self.entries.len()],
            asked: HashMap::new(),
            best_hits: Vec::new(),
        };
        let mut previous = Vec::new();
        for word in &words {
            let readings = readings(self, word);
            let hits = self.hits(&readings);
            search.match_fields(word, &readings);
            search.match_phrases(&previous, &hits);
            let passages = hits.chunk_by(|a, b| a.place.passage == b.place.passage);
            search.best_hits.extend(passages.filter_map(best_of));
            previous = hits;
        }
        search.match_passages();
        let mut scores = search.scores(words.iter().map(|word| word.weight).sum());
        for &(twin, main) in &self.twins {
            scores[main] = scores[main].max(scores[twin]);
        }
        for &(twin, main) in &self.twins {
            scores[twin] = TWIN * scores[main];
        }
        let mut ranked: Vec<_> = (0..scores.len()).filter(|id| scores[*id] > 0.0).collect();
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        ranked
    }

    /// In the order of their places.
    fn hits(&self, readings: &[Reading]) -> Vec<Hit> {
        let mut hits = Vec::new();
        for &Reading { term, share, worth } in readings {
            hits.extend(self.terms[term].places.iter().map(|&place| Hit { place, worth, share }));
        }
        hits.sort_by_key(|hit| hit.place);
        hits
    }
}

impl Search<'_> {
    /// Credits each command with its best reading of `word`.
    fn match_fields(&mut self, word: &Word, readings: &[Reading]) {
        let share_in = |field: Field| match word.role {
            Role::Verb if field.is_about_arguments() => VERB_IN_ARGUMENTS,
            Role::Participle if field.is_name() => PARTICIPLE_IN_NAME,
            _ => 1.0,
        };
        let mut gains = vec![0.0; self.evidence.len()];
        for reading in readings {
            for (id, strength) in self.index.strengths(reading.term, share_in) {
                raise(&mut gains[id], reading.worth * strength);
            }
            let share =
                reading.share * if word.role == Role::Participle { PARTICIPLE_ASKED } else { 1.0 };
            raise(self.asked.entry(reading.term).or_default(), share);
        }
        for (evidence, gain) in self.evidence.iter_mut().zip(gains) {
            evidence.words += gain;
            evidence.answered += word.weight.min(gain / FULL_MATCH);
        }
    }

    /// Credits each command in which a word's `hits` follow those of the word before it.
    fn match_phrases(&mut self, previous: &[Hit], hits: &[Hit]) {
        let mut gains = vec![0.0; self.evidence.len()];
        for hit in hits.iter().filter(|hit| hit.place.position > 0) {
            let before = Place { position: hit.place.position - 1, ..hit.place };
            let later = &previous[previous.partition_point(|it| it.place < before)..];
            let passage = &self.index.passages[hit.place.passage as usize];
            for first in later.iter().take_while(|it| it.place == before) {
                let gain = passage.field.weights().together * first.worth.min(hit.worth);
                raise(&mut gains[passage.entry as usize], gain);
            }
        }
        self.evidence.iter_mut().zip(gains).for_each(|(it, gain)| it.phrases += gain);
    }

    /// Credits each command with the passage that holds most of the request.
    fn match_passages(&mut self) {
        self.best_hits.sort_by_key(|hit| hit.place.passage);
        for hits in self.best_hits.chunk_by(|a, b| a.place.passage == b.place.passage) {
            let passage = &self.index.passages[hits[0].place.passage as usize];
            let evidence = &mut self.evidence[passage.entry as usize];
            let length = f64::from(passage.length);
            // One word alone has been counted already.
            let worth = hits.iter().map(|hit| hit.worth).sum::<f64>()
                - best_of(hits).map_or(0.0, |hit| hit.worth);
            let gain = passage.field.weights().together * worth / (1.0 + length / LOOSE_LENGTH);
            raise(&mut evidence.together, gain);
            if passage.field == Field::Summary {
                let shares: f64 = hits.iter().map(|hit| hit.share).sum();
                evidence.summary_asked = (shares / length).min(1.0);
            }
        }
    }

    /// `weight` is that of the whole request.
    fn scores(&self, weight: f64) -> Vec<f64> {
        let pairs = self.evidence.iter().zip(&self.index.entries);
        pairs
            .map(|(it, entry)| if it.words > 0.0 { self.score(it, entry, weight) } else { 0.0 })
            .collect()
    }

    fn score(&self, evidence: &Evidence, entry: &Entry, weight: f64) -> f64 {
        let asked: f64 = entry.path.iter().filter_map(|term| self.asked.get(term)).sum();
        let length = entry.path.len().max(1) as f64;
        let fits = [
            // One strong word must not beat a command that answers the whole request.
            ANSWERED * evidence.answered / weight,
            PATH_ASKED * asked / length,
            SUMMARY_ASKED * evidence.summary_asked,
        ];
        let matches = evidence.words + TOGETHER * evidence.together + PHRASE * evidence.phrases;
        let fit: f64 = fits.iter().map(|fit| 1.0 + fit).product();
        matches * fit * entry.prior / (1.0 + UNASKED * (length - asked))
    }
}

fn best_of(hits: &[Hit]) -> Option<Hit> {
    hits.iter().copied().max_by(|a, b| a.worth.total_cmp(&b.worth))
}

fn raise(value: &mut f64, to: f64) {
    *value = value.max(to);
}
