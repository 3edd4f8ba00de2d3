//! Completes a page with the pages that it points to.

use std::collections::HashSet;

use super::brackets::has_any;
use super::context::PageContext;
use super::dialect::Dialect;
use super::options::PageOptions;
use super::page::Page;
use super::sections::{self, Section};
use super::topic::Topic;
use super::{commands, layout};
use crate::model::{Command, Opt, is_short};

/// In a list longer than this, other authors' commands get no tools.
const LONG_LIST: usize = 64;
const MAX_USUAL_OPTIONS: usize = 100;
const FOREIGN: &[&str] = &["external", "third-party"];

impl Page {
    /// How much it tells, to choose between two pages about one command.
    pub fn richness(&self) -> usize {
        // A manual page is better read as one, by the source that does so.
        if self.is_manual {
            0
        } else {
            1 + self.command.options.len() + 4 * self.command.subcommands.len()
        }
    }

    /// Takes what a fuller help says, and keeps the options that only this page lists.
    pub fn give_way_to(&mut self, fuller: Self) {
        // With no usage, it is only a longer list of options.
        let brief = if fuller.has_usage {
            std::mem::replace(self, fuller).command.options
        } else {
            (self.pointers, self.command.doubtful_options) =
                (fuller.pointers, fuller.command.doubtful_options);
            std::mem::replace(&mut self.command.options, fuller.command.options)
        };
        let unknown = self.unknown_among(brief);
        self.command.options.extend(unknown);
    }

    /// Adds what another way of asking showed, since one may list the options and another the commands.
    pub fn absorb(&mut self, other: Self) {
        if other.is_manual || other.is_foreign {
            return;
        }
        let options = self.unknown_among(other.command.options);
        self.command.options.extend(options);
        let mut commands = other.command.subcommands;
        commands.retain(|new| self.command.subcommand(&new.name).is_none());
        if self.command.subcommands.iter().any(|known| !known.hidden) {
            self.command.subcommands.append(&mut commands);
        }
        let known = self.pointers.clone();
        self.pointers.extend(other.pointers.into_iter().filter(|it| !known.contains(it)));
    }

    /// The options of a page which is nothing but lists of them, under headings of any kind.
    pub fn options_in(&self, text: &str) -> Vec<Opt> {
        let lines = layout::lines(text);
        let whole =
            Section { title: String::new(), topic: Topic::Options, start: 0, lines: &lines };
        PageOptions::read(&[whole], self.dialect).finish()
    }

    /// Adds the options of a help topic. They are rare if the command would otherwise drown in them.
    pub fn add_topic(&mut self, options: Vec<Opt>) {
        let mut options = self.unknown_among(options);
        options.retain(|option| !self.add_as_alias(option));
        let listed = self.command.options.iter().filter(|it| !it.rare).count();
        let rare = listed > 0 && listed + options.len() > MAX_USUAL_OPTIONS;
        self.command.options.extend(options.into_iter().map(|option| Opt {
            rare,
            global: false,
            ..option
        }));
    }

    /// Whether `option` is "Same as -o.", and has become one of that option's spellings.
    fn add_as_alias(&mut self, option: &Opt) -> bool {
        let Some(flag) = option.help.strip_prefix("Same as ").map(|it| it.trim_end_matches('.'))
        else {
            return false;
        };
        let Some(known) =
            self.command.options.iter_mut().find(|it| it.flags.iter().any(|own| own == flag))
        else {
            return false;
        };
        if known.flags.iter().all(|own| is_short(own)) {
            known.name.get_or_insert_with(|| flag[1..].to_owned());
        }
        known.flags.extend_from_slice(&option.flags);
        true
    }

    pub fn add_global_options(&mut self, options: Vec<Opt>) {
        let options = self.unknown_among(options);
        self.global_options = options
            .into_iter()
            .map(|option| Opt { global: true, local: false, ..option })
            .collect();
    }

    /// Adds a page that is nothing but lists of commands, or the parser's complaint that names them.
    pub fn add_commands(&mut self, text: &str, context: &PageContext<'_>) {
        let mut listed = match self.dialect.named_commands {
            Some(read) => read(text),
            None => read_lists(text, context, |_| true),
        };
        let command = &mut self.command;
        listed.retain(|new| command.subcommand(&new.name).is_none());
        if command.subcommands.iter().all(|known| known.hidden) && !listed.is_empty() {
            // The positionals stood for the command and its arguments.
            command.positionals.clear();
            command.forms.clear();
        } else if command.subcommands.len() + listed.len() > LONG_LIST {
            let foreign = read_lists(text, context, |title| has_any(title, FOREIGN));
            let foreign: HashSet<&String> = foreign.iter().map(|known| &known.name).collect();
            listed.iter_mut().for_each(|new| new.hidden |= foreign.contains(&new.name));
            self.minor_commands.extend(listed.iter().map(|new| new.name.clone()));
        }
        command.subcommands.append(&mut listed);
    }

    /// Makes commands of a positional's choices, if asking one of them gave another parser's help.
    pub fn promote_choices(&mut self, names: &[String], answer: &Self) {
        if answer.has_usage && answer.has_lists && !answer.repeats(&self.fingerprints) {
            self.command.positionals.clear();
            self.command.forms.clear();
            self.command.subcommands.extend(names.iter().map(|name| commands::stub(name)));
        }
    }

    /// Reads the parser's complaint that `flag` lacks its values.
    pub fn set_value_count(&mut self, flag: &str, complaint: &str) {
        let Some(arity) = (self.dialect.value_count)(flag, complaint) else { return };
        let options = self.command.options.iter_mut();
        options.filter(|option| option.key() == flag).for_each(|option| option.arity = arity);
    }

    fn unknown_among(&self, mut options: Vec<Opt>) -> Vec<Opt> {
        let known: HashSet<&str> = self.command.options.iter().flat_map(Opt::spellings).collect();
        options.retain(|option| !option.spellings().any(|flag| known.contains(flag)));
        options
    }
}

/// The commands under the headings that `is_wanted` accepts.
fn read_lists(text: &str, context: &PageContext<'_>, is_wanted: fn(&str) -> bool) -> Vec<Command> {
    let lines = layout::lines(text);
    let mut sections = sections::split(&lines, 0, &Dialect::HANDWRITTEN);
    if let [only] = sections.as_mut_slice() {
        only.topic = Topic::Commands;
    }
    sections.retain(|section| is_wanted(&section.title));
    commands::read(&sections, context, &PageOptions::default(), &Dialect::HANDWRITTEN, true)
        .commands
}
