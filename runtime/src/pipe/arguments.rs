//! Reads a stage's words the way GNU tools do: bundles, attached values, long forms, any order.

use crate::refusal::Refusal;
use crate::text::quoted;

/// An option's spellings, such as `-n --lines`, and how many values it takes.
/// The first spelling stands for the others.
pub(super) type Known = (&'static str, usize);

pub(super) struct Arguments {
    stage: &'static str,
    pub options: Vec<(&'static str, Vec<String>)>,
    pub operands: Vec<String>,
}

impl Arguments {
    /// `-5` is read as the option `for_number` with the value 5.
    pub fn read(
        stage: &'static str,
        known: &[Known],
        for_number: Option<&'static str>,
        words: &[String],
    ) -> Result<Self, Refusal> {
        let mut read = Self { stage, options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            if word == "--" {
                read.operands.extend(&mut words);
            } else if word.starts_with("--") {
                let (spelling, value) =
                    word.split_once('=').map_or((&*word, None), |(name, it)| (name, Some(it)));
                let option = read.find(known, &word).or_else(|_| read.find(known, spelling))?;
                let is_whole = option.0.split(' ').any(|it| it == word);
                read.add(option, value.filter(|_| !is_whole), &mut words)?;
            } else if let Some(bundle) = word.strip_prefix('-').filter(|it| !it.is_empty()) {
                match for_number.filter(|_| bundle.bytes().all(|byte| byte.is_ascii_digit())) {
                    Some(name) => read.options.push((name, vec![bundle.to_owned()])),
                    None => read.add_bundle(known, bundle, &mut words)?,
                }
            } else {
                read.operands.push(word);
            }
        }
        Ok(read)
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|(given, _)| *given == name)
    }

    /// The value of each use of an option.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(given, _)| *given == name).map(|(_, it)| &*it[0])
    }

    /// The last value of an option that counts something.
    pub fn number(&self, name: &str) -> Result<Option<u64>, Refusal> {
        self.values(name).try_fold(None, |_, value| {
            whole_number(value).map(Some).ok_or_else(|| self.bad_value(name, value, "a number"))
        })
    }

    /// Refuses the operands that are left, which the real tool would open.
    pub fn no_files(&self) -> Result<(), Refusal> {
        let Some(file) = self.operands.first() else { return Ok(()) };
        Err(self
            .refusal(format!("the file {}, but reads only the program's stdout", quoted(file)))
            .hint("Leave it out, or quote it with the word that it belongs to."))
    }

    pub fn bad_value(&self, name: &str, value: &str, wanted: &str) -> Refusal {
        self.refusal(format!("{} for {name}, which takes {wanted}", quoted(value)))
    }

    /// "gives sort `what`."
    pub fn refusal(&self, what: impl std::fmt::Display) -> Refusal {
        Refusal::invalid(format!("gives {} {what}.", self.stage))
    }

    fn add_bundle(
        &mut self,
        known: &[Known],
        bundle: &str,
        words: &mut impl Iterator<Item = String>,
    ) -> Result<(), Refusal> {
        for (at, letter) in bundle.char_indices() {
            let option = self.find(known, &format!("-{letter}"))?;
            let rest = &bundle[at + letter.len_utf8()..];
            if option.1 > 0 {
                return self.add(option, Some(rest).filter(|it| !it.is_empty()), words);
            }
            self.add(option, None, words)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        (spellings, count): Known,
        attached: Option<&str>,
        words: &mut impl Iterator<Item = String>,
    ) -> Result<(), Refusal> {
        let name = first_spelling(spellings);
        if let (Some(value), 0) = (attached, count) {
            return Err(self.bad_value(name, value, "no such value"));
        }
        let values: Vec<_> =
            attached.map(str::to_owned).into_iter().chain(words).take(count).collect();
        if values.len() < count {
            return Err(self.refusal(format!("{name} without its value")));
        }
        self.options.push((name, values));
        Ok(())
    }

    fn find(&self, known: &[Known], spelling: &str) -> Result<Known, Refusal> {
        let found = known.iter().find(|(all, _)| all.split(' ').any(|it| it == spelling));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = known.iter().map(|(all, _)| first_spelling(all)).collect();
            self.refusal(format!("the option {}, which it lacks here", quoted(spelling)))
                .hint(format!("It takes {}.", names.join(" ")))
        })
    }
}

fn first_spelling(spellings: &'static str) -> &'static str {
    spellings.split(' ').next().unwrap_or(spellings)
}

/// Digits alone. A number that is too large to hold is as good as the largest.
pub(super) fn whole_number(text: &str) -> Option<u64> {
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().unwrap_or(u64::MAX))
}
