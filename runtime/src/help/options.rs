//! Gathers a page's options from its sections and its usage lines.

use std::collections::HashMap;

use super::brackets::has_any;
use super::entries::{self, OptionEntry};
use super::framework::Framework;
use super::option_entry::build;
use super::sections::{Section, Topic};
use super::usage::UsageFlag;
use crate::model::{Arity, DoubleDash, LongValue, Opt, Repeat, Syntax};

/// The options of one page. No two share a spelling.
#[derive(Clone, Debug, Default)]
pub(super) struct PageOptions {
    all: Vec<Opt>,
    by_spelling: HashMap<String, usize>,
    notation: Notation,
}

/// How often the entries of a page use each notation.
#[derive(Clone, Debug, Default)]
struct Notation {
    /// `--name=VALUE`
    gnu_values: usize,
    /// `--name=<value>` and `-name=value`
    other_equals: usize,
    /// `--name VALUE`
    separate: usize,
    /// `-n, --name`
    pairs: usize,
    /// `-name`
    single_dash: usize,
    /// `--[no-]name`
    negatable: usize,
    /// Some entry has a placeholder, so one that has none is a switch.
    shows_values: bool,
}

impl PageOptions {
    pub fn read(sections: &[Section<'_>], framework: Framework) -> Self {
        let mut options = Self::default();
        let has_heading = sections.iter().any(|section| section.topic == Topic::Options);
        for section in
            sections.iter().filter(|section| may_list_options(section, framework, has_heading))
        {
            for entry in entries::read(section, framework) {
                options.notation.count(&entry);
                let mut option = build(&entry.head, &entry.prose, framework);
                option.global = section.is_global();
                option.local = !option.global && framework.keeps_options_local();
                options.add(option);
            }
        }
        options
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn get(&self, flag: &str) -> Option<&Opt> {
        self.by_spelling.get(flag).map(|index| &self.all[*index])
    }

    fn add(&mut self, mut option: Opt) {
        let key = option.key().to_owned();
        // A negation that its option only mentioned now has an entry, with all its spellings.
        if let Some(&index) = self
            .by_spelling
            .get(&key)
            .filter(|at| self.all[**at].negations.contains(&key) && key.starts_with("--no-"))
        {
            self.all[index].negations.retain(|flag| *flag != key);
            self.by_spelling.remove(&key);
        }
        if let Some(&index) = self.by_spelling.get(&key) {
            let known = &mut self.all[index];
            // `--color` in one entry and `--color=WHEN` in another.
            if known.arity == Arity::Switch && option.arity == Arity::One && known.key() == key {
                (known.arity, known.attached_only) = (Arity::Optional, true);
                known.negations.clear();
            }
            // What is left of `-q, --check=quiet` stands for one value of the known option.
            option.arity = Arity::Switch;
            option.value = Default::default();
            option.attached_only = false;
        }
        option.flags.retain(|flag| !self.by_spelling.contains_key(flag));
        option.negations.retain(|flag| !self.by_spelling.contains_key(flag));
        if !option.flags.is_empty() {
            let index = self.all.len();
            self.by_spelling.extend(option.spellings().map(|flag| (flag.to_owned(), index)));
            self.all.push(option);
        }
    }

    /// Adds what a usage line shows of a flag.
    pub fn add_from_usage(&mut self, shown: &UsageFlag, framework: Framework) {
        let mut option = build(&shown.head, &[], framework);
        let known = option.flags.iter().find_map(|flag| self.by_spelling.get(flag).copied());
        let Some(index) = known else {
            // A library lists every option; other flags in its usage are an author's shorthand.
            if framework == Framework::Unknown || self.all.is_empty() {
                option.hidden |= option.key() == "-h" && option.arity == Arity::Switch;
                self.add(option);
            }
            return;
        };
        let known = &mut self.all[index];
        let is_negation = !known.flags.iter().any(|flag| option.flags.contains(flag));
        if framework == Framework::Unknown
            && !self.notation.shows_values
            && known.arity == Arity::Switch
            && shown.is_enclosed
            && !is_negation
        {
            (known.arity, known.attached_only) = (option.arity, option.attached_only);
            known.value = option.value;
        }
        if shown.repeats && (known.arity != Arity::Switch || framework != Framework::Unknown) {
            known.repeat = Repeat::Yes;
        }
    }

    /// Marks the option that `flag` spells as one that every call needs.
    pub fn require(&mut self, flag: &str) {
        if let Some(&index) = self.by_spelling.get(flag) {
            self.all[index].required = self.all[index].arity != Arity::Switch;
        }
    }

    /// What the notation of a hand-written page shows of its parser.
    pub fn implied_syntax(&self, page: &str) -> Syntax {
        // `--code [NAME]`, with a space, would take a positional for its value.
        let is_detached = |option: &Opt| option.arity == Arity::Optional && !option.attached_only;
        Syntax { optional_takes_next: self.all.iter().any(is_detached), ..self.family_syntax(page) }
    }

    fn family_syntax(&self, page: &str) -> Syntax {
        let Notation { gnu_values, other_equals, separate, pairs, single_dash, negatable, .. } =
            self.notation;
        let is_gnu = (gnu_values > separate && pairs > 0 && single_dash * 8 <= self.all.len())
            || has_any(page, &["[OPTION]...", "[OPTION...]"]);
        if is_gnu {
            return Syntax::getopt();
        }
        let mut syntax = Syntax::default();
        // git's parser, whose commands each give `--` a meaning of their own.
        if page.starts_with("usage:") && (negatable > 0 || has_parse_options_layout(page)) {
            return Syntax { double_dash: DoubleDash::Unknown, ..Syntax::getopt() };
        }
        if gnu_values + other_equals > separate {
            syntax.long_value = LongValue::Equals;
        }
        // A parser that documents `--` reads word by word, and so takes any word as a value.
        if page.lines().any(|line| line.trim_start().starts_with("--  ")) {
            (syntax.double_dash, syntax.takes_dashed_value) = (DoubleDash::EndsOptions, true);
        }
        syntax
    }

    /// The options, with each `--no-x` switch folded into its `--x`.
    pub fn finish(mut self) -> Vec<Opt> {
        for index in 0..self.all.len() {
            let Some(positive) = self.negated_by(index) else { continue };
            let negation = std::mem::take(&mut self.all[index]);
            let option = &mut self.all[positive];
            option.negations.extend(negation.flags);
            if option.help.is_empty() || option.help.starts_with("opposite of ") {
                option.help = format!("When false: {}", negation.help);
            }
        }
        for index in 0..self.all.len() {
            let Some(usual) = self.respelled_by(index) else { continue };
            let alias = std::mem::take(&mut self.all[index]);
            self.all[usual].flags.extend(alias.flags);
            self.all[usual].negations.extend(alias.negations);
        }
        // Among one-letter flags, `-Idirectory` is `-I` with its placeholder.
        let is_rare = self.notation.single_dash <= 2 && self.all.len() > 8;
        for option in self.all.iter_mut().filter(|option| is_rare && option.arity == Arity::Switch)
        {
            if let [flag] = option.flags.as_mut_slice()
                && let [b'-', b'A'..=b'Z', name @ ..] = flag.as_bytes()
                && name.len() > 3
                && name.iter().all(u8::is_ascii_lowercase)
            {
                option.value.label = flag.split_off(2);
                (option.arity, option.attached_only) = (Arity::One, true);
            }
        }
        self.all.retain(|option| !option.flags.is_empty());
        self.all
    }

    /// The `--dry-run` of which the option at `index` is the `--dryRun`.
    fn respelled_by(&self, index: usize) -> Option<usize> {
        let alias = &self.all[index];
        let name = alias.flags.first()?.strip_prefix("--")?;
        let mut dashed = String::from("--");
        for char in name.chars() {
            dashed.extend(char.is_ascii_uppercase().then_some('-'));
            dashed.push(char.to_ascii_lowercase());
        }
        let usual = *self.by_spelling.get(&dashed).filter(|usual| **usual != index)?;
        let option = &self.all[usual];
        (option.arity == alias.arity && option.flags.contains(&dashed)).then_some(usual)
    }

    /// The switch that the option at `index` turns off.
    fn negated_by(&self, index: usize) -> Option<usize> {
        let is_plain = |option: &Opt| {
            option.arity == Arity::Switch
                && option.repeat != Repeat::Yes
                && !option.flags.is_empty()
        };
        let negation = &self.all[index];
        let name = format!("--{}", negation.key().strip_prefix("--no-")?);
        let positive = *self.by_spelling.get(&name)?;
        let option = &self.all[positive];
        (is_plain(negation) && is_plain(option) && option.flags.contains(&name) && !option.hidden)
            .then_some(positive)
    }
}

impl Notation {
    fn count(&mut self, OptionEntry { head, .. }: &OptionEntry) {
        let has_long = head.flags.iter().any(|flag| flag.starts_with("--"));
        let is_single_dash = !has_long && head.flags.iter().all(|flag| flag.len() > 2);
        self.shows_values |= !head.values.is_empty();
        self.single_dash += usize::from(is_single_dash);
        self.pairs += usize::from(has_long && head.flags.iter().any(|flag| flag.len() == 2));
        self.negatable += usize::from(!head.negations.is_empty());
        let Some(value) =
            head.values.first().filter(|_| (has_long || is_single_dash) && !head.optional)
        else {
            return;
        };
        match (head.equals, has_long && !value.starts_with('<')) {
            (true, true) => self.gnu_values += 1,
            (true, false) => self.other_equals += 1,
            (false, _) => self.separate += 1,
        }
    }
}

/// Where a library gives options a heading, rows in the author's own text are not options.
fn may_list_options(section: &Section<'_>, framework: Framework, has_heading: bool) -> bool {
    match (section.topic, framework) {
        (Topic::Aside | Topic::Aliases, _) | (Topic::Prose, Framework::Cobra) => false,
        (Topic::Prose, Framework::Unknown | Framework::Picocli) => true,
        (Topic::Prose, _) => !has_heading,
        _ => true,
    }
}

/// git's parser indents each flag by 4 and each description by 26, under headings with no colon.
/// Its older versions show no `--[no-]`, so nothing else marks their pages.
fn has_parse_options_layout(page: &str) -> bool {
    const DESCRIPTION_COLUMN: usize = 26;
    let rows = || page.lines().filter(|line| line.starts_with("    -"));
    let described_at = |row: &str| {
        let (_, description) = row.trim_start().split_once("  ")?;
        Some(row.len() - description.trim_start().len())
    };
    let is_described_below =
        |line: &str| line.len() - line.trim_start().len() == DESCRIPTION_COLUMN;
    let mut columns = rows().filter_map(described_at).peekable();
    let is_described = columns.peek().is_some() || page.lines().any(is_described_below);
    rows().next().is_some()
        && is_described
        && columns.all(|column| column == DESCRIPTION_COLUMN)
        && !page.contains("ptions:\n")
}
