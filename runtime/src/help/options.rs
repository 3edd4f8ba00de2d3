//! Gathers a page's options from its sections and its usage lines.

use std::collections::HashMap;

use super::brackets::unwrap_lines;
use super::dialect::{Dialect, OptionsInProse};
use super::entries;
use super::notation::Notation;
use super::option_entry::{build, option_entry};
use super::option_head::Head;
use super::phrases::describes_a_value;
use super::sections::Section;
use super::topic::Topic;
use super::usage::{UsageFlag, UsageLine};
use crate::model::{Arity, Command, Opt, Repeat};

/// Fewer options than this may well all be switches.
const MIN_DOUBTED: usize = 10;
const MAX_DOUBTED: usize = 200;
/// The options of one page. No two share a spelling.
#[derive(Clone, Debug, Default)]
pub(super) struct PageOptions {
    all: Vec<Opt>,
    by_spelling: HashMap<String, usize>,
    pub notation: Notation,
    /// The flags that it lists as commands.
    pub modes: Vec<String>,
}

impl PageOptions {
    pub fn read(sections: &[Section<'_>], dialect: &Dialect) -> Self {
        let mut options = Self::default();
        let has_heading = sections.iter().any(|section| section.topic == Topic::Options);
        for section in
            sections.iter().filter(|section| may_list_options(section, dialect, has_heading))
        {
            for entry in entries::read(section, dialect) {
                options.notation.count(&entry.head);
                let mut option = build(&entry.head, &entry.prose, dialect);
                if section.topic == Topic::Commands && dialect.is_handwritten {
                    options.modes.push(option.key().to_owned());
                }
                option.global = section.is_global();
                option.local = !option.global && dialect.keeps_options_local;
                options.add(option);
            }
        }
        options.notation.options = options.all.len();
        options
    }

    /// Whether some optional value stands apart, as in `--code [NAME]`, and so would take a positional.
    pub fn has_detached_optional(&self) -> bool {
        self.all.iter().any(|option| option.arity == Arity::Optional && !option.attached_only)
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
            if known.arity == Arity::Switch
                && matches!(option.arity, Arity::One | Arity::Optional)
                && known.key() == key
            {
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

    pub fn add_head(&mut self, head: &Head, dialect: &Dialect) {
        self.notation.count(head);
        self.add(build(head, &[], dialect));
    }

    /// The flags that only the parser can settle: all, if no entry shows a value; a switch that is
    /// described as a value; and those that only a sentence names, as "The -n flag prints" does.
    pub fn doubtful(&self, page: &str, command: &Command) -> Vec<Opt> {
        let hides_values = !self.notation.shows_values && self.notation.options >= MIN_DOUBTED;
        let is_open = |option: &&Opt| {
            (hides_values || describes_a_value(&option.help))
                && option.arity == Arity::Switch
                && !option.hidden
                && option.negations.is_empty()
                && !option.help.contains("type: boolean")
        };
        let mentioned = page.split("\n\n").filter_map(|paragraph| {
            let (flag, rest) = paragraph.strip_prefix("The ")?.split_once(' ')?;
            let is_new = (rest.starts_with("flag ") || rest.starts_with("option "))
                && self.get(flag).is_none();
            let sentence = unwrap_lines(paragraph.split_inclusive(". ").next());
            is_new.then(|| option_entry(flag, &sentence))?
        });
        command.options.iter().filter(is_open).cloned().chain(mentioned).take(MAX_DOUBTED).collect()
    }
    /// Adds what a usage line shows of a flag.
    pub fn add_from_usage(&mut self, shown: &UsageFlag, dialect: &Dialect) {
        let mut option = build(&shown.head, &[], dialect);
        let known = option.flags.iter().find_map(|flag| self.by_spelling.get(flag).copied());
        let Some(index) = known else {
            // A library lists every option; other flags in its usage are an author's shorthand.
            if dialect.is_handwritten || self.all.is_empty() {
                option.hidden |= option.key() == "-h" && option.arity == Arity::Switch;
                self.add(option);
            }
            return;
        };
        let known = &mut self.all[index];
        let is_negation = !known.flags.iter().any(|flag| option.flags.contains(flag));
        if dialect.is_handwritten
            && !self.notation.shows_values
            && known.arity == Arity::Switch
            && shown.is_enclosed
            && !is_negation
        {
            (known.arity, known.attached_only) = (option.arity, option.attached_only);
            known.value = option.value;
        }
        if shown.repeats && (known.arity != Arity::Switch || !dialect.is_handwritten) {
            known.repeat = Repeat::Yes;
        }
    }

    /// The options that a subcommand's `forms` show, and this page's lists do not.
    pub fn only_in(&self, forms: &[UsageLine]) -> Vec<Opt> {
        let mut shown = Self::default();
        let flags = forms.iter().flat_map(|form| &form.flags);
        for flag in flags.filter(|flag| flag.head.flags.iter().all(|flag| self.get(flag).is_none()))
        {
            shown.add_from_usage(flag, &Dialect::HANDWRITTEN);
        }
        shown.finish()
    }
    /// Marks the option that `flag` spells as one that every call needs.
    pub fn require(&mut self, flag: &str) {
        if let Some(&index) = self.by_spelling.get(flag) {
            self.all[index].required = self.all[index].arity != Arity::Switch;
        }
    }

    /// The options, with each `--no-x` switch folded into its `--x`.
    pub fn finish(mut self) -> Vec<Opt> {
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
        let mut command = Command { options: self.all, ..Command::default() };
        command.fold_negations();
        command.options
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
}

/// Where a library gives options a heading, rows in the author's own text are not options.
fn may_list_options(section: &Section<'_>, dialect: &Dialect, has_heading: bool) -> bool {
    match (section.topic, dialect.options_in_prose) {
        (Topic::Aside | Topic::Aliases, _) | (Topic::Prose, OptionsInProse::Never) => false,
        (Topic::Prose, OptionsInProse::UnlessOptionsHaveHeading) => !has_heading,
        _ => true,
    }
}
