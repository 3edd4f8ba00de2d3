//! Ranks commands for a plainly worded request: BM25 over weighted fields.

mod terms;

use std::collections::HashMap;

use crate::model::Command;
use terms::{synonyms, terms};

/// BM25's customary constants.
const SATURATION: f64 = 1.2;
const LENGTH_BIAS: f64 = 0.75;
/// How much a match counts in the name, the groups' names, the summary, the groups' summaries, the
/// description, the parameters' names and their help.
const WEIGHTS: [f64; FIELDS] = [4.0, 3.0, 2.0, 0.8, 0.5, 0.5, 0.15];
const FIELDS: usize = 7;
/// How much a synonym, a longer or shorter form, and a near misspelling count.
const SYNONYM: f64 = 0.6;
const PARTIAL: f64 = 0.5;
const MISSPELT: f64 = 0.7;
/// The gain from which a word of the request counts as answered.
const FULL_MATCH: f64 = 0.5;
const MAX_QUERY_TERMS: usize = 32;

/// The searchable words of one command.
pub(crate) struct Document {
    fields: [Vec<String>; FIELDS],
    /// The terms of the command's whole path.
    path: Vec<String>,
}

impl Document {
    /// `chain` runs from the root to the command.
    pub fn new(chain: &[&Command]) -> Self {
        let (command, groups) =
            (chain[chain.len() - 1], chain.get(1..chain.len() - 1).unwrap_or_default());
        let names =
            |command: &Command| terms(&format!("{} {}", command.name, command.aliases.join(" ")));
        let options =
            || command.options.iter().filter(|option| !option.hidden && option.pinned.is_none());
        let flags = options().flat_map(|option| terms(option.key()));
        let declared = command.settings.description.as_deref();
        let fields = [
            names(command),
            groups.iter().flat_map(|group| names(group)).collect(),
            terms(declared.unwrap_or(&command.summary)),
            groups.iter().flat_map(|group| terms(&group.summary)).collect(),
            terms(&command.description),
            flags.chain(command.positionals.iter().flat_map(|p| terms(&p.label))).collect(),
            options().flat_map(|option| terms(&option.help)).collect(),
        ];
        Self { fields, path: chain[1..].iter().flat_map(|command| terms(&command.name)).collect() }
    }
}

pub(crate) struct Index {
    /// For each term, its weight in each document that has it.
    postings: HashMap<String, Vec<(usize, f64)>>,
    paths: Vec<Vec<String>>,
}

impl Index {
    pub fn new(documents: Vec<Document>) -> Self {
        let count = documents.len().max(1) as f64;
        let average: [f64; FIELDS] = std::array::from_fn(|field| {
            (documents.iter().map(|document| document.fields[field].len()).sum::<usize>() as f64
                / count)
                .max(1.0)
        });
        let mut index = Self { postings: HashMap::new(), paths: Vec::new() };
        for (id, document) in documents.into_iter().enumerate() {
            let mut frequencies: HashMap<String, f64> = HashMap::new();
            for (field, terms) in document.fields.into_iter().enumerate() {
                let length = 1.0 - LENGTH_BIAS + LENGTH_BIAS * terms.len() as f64 / average[field];
                for term in terms {
                    *frequencies.entry(term).or_default() += WEIGHTS[field] / length;
                }
            }
            for (term, frequency) in frequencies {
                index
                    .postings
                    .entry(term)
                    .or_default()
                    .push((id, frequency / (SATURATION + frequency)));
            }
            index.paths.push(document.path);
        }
        index
    }

    /// The documents that match `query`, best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let mut query = terms(query);
        query.truncate(MAX_QUERY_TERMS);
        let mut scores = vec![0.0_f64; self.paths.len()];
        let mut matched = vec![0.0_f64; scores.len()];
        let mut asked: HashMap<String, f64> = HashMap::new();
        for (position, term) in query.iter().enumerate() {
            let mut best = vec![0.0_f64; scores.len()];
            let joined = query.get(position + 1).map(|next| (format!("{term}{next}"), 1.0));
            // A rare stand-in must not outweigh the common word that was asked for.
            let max_idf = self.idf(term) + 1.0;
            for (reading, share) in self.readings(term).into_iter().chain(joined) {
                let Some(postings) = self.postings.get(&reading) else { continue };
                let idf = self.idf(&reading).min(max_idf);
                for (id, weight) in postings {
                    best[*id] = best[*id].max(share * idf * weight);
                }
                let most = asked.entry(reading).or_default();
                *most = most.max(share);
            }
            for (id, gain) in best.into_iter().enumerate() {
                scores[id] += gain;
                matched[id] += gain.min(FULL_MATCH) / FULL_MATCH;
            }
        }
        // One strong word must not beat a command that answers the whole request.
        for (score, matched) in scores.iter_mut().zip(matched) {
            *score *= 0.5 + matched / query.len().max(1) as f64;
        }
        // Of two commands that match alike, prefer the one whose name holds nothing unasked for.
        for (score, path) in scores.iter_mut().zip(&self.paths) {
            let covered: f64 = path.iter().filter_map(|term| asked.get(term)).sum();
            *score *= 1.0 + 0.5 * covered / path.len().max(1) as f64;
        }
        let mut ranked: Vec<_> = (0..scores.len()).filter(|id| scores[*id] > 0.0).collect();
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        ranked
    }

    fn idf(&self, term: &str) -> f64 {
        // A passing mention in some option's help makes a word only a little more common.
        let holders: f64 =
            self.postings.get(term).into_iter().flatten().map(|(_, w)| (2.0 * w).min(1.0)).sum();
        // `f64::ln` would make every run of a derived app load the system's maths library.
        libm::log(1.0 + (self.paths.len() as f64 - holders + 0.5) / (holders + 0.5))
    }

    /// The indexed terms that `term` may mean, each with how much it counts.
    fn readings(&self, term: &str) -> Vec<(String, f64)> {
        const MIN_PART_BYTES: usize = 4;
        let mut readings = vec![(term.to_owned(), 1.0)];
        readings.extend(synonyms(term).into_iter().map(|word| (word, SYNONYM)));
        let is_known = self.postings.contains_key(term);
        for known in
            self.postings.keys().filter(|known| known.len().min(term.len()) >= MIN_PART_BYTES)
        {
            if known != term && (known.starts_with(term) || term.starts_with(known.as_str())) {
                readings.push((known.clone(), PARTIAL));
            } else if !is_known
                && known.len().abs_diff(term.len()) <= 1
                && strsim::osa_distance(known, term) == 1
            {
                readings.push((known.clone(), MISSPELT));
            }
        }
        readings
    }
}
