//! What there is to search in one command, and how likely it is to be wanted at all.

use super::field::Field;
use crate::help::split_caption;
use crate::model::{Command, ValueType};

const LEAD_SENTENCES: usize = 2;
/// What the score of such a command is multiplied by.
const EVERYDAY: f64 = 1.05;
/// Only its summary is known so far. A search reads the help of its best matches, so this lets an
/// everyday command show what else it has to say.
const EVERYDAY_UNREAD: f64 = 2.5;
const DEPRECATED: f64 = 0.75;
/// A group's page holds the words of all its commands.
const GROUP: f64 = 0.5;
const ROOT: f64 = 0.5;

pub(crate) struct Document<'a> {
    pub(super) chain: Vec<&'a Command>,
}

impl<'a> Document<'a> {
    /// `chain` runs from the root to the command.
    pub fn new(chain: &[&'a Command]) -> Self {
        Self { chain: chain.to_vec() }
    }

    pub(super) fn command(&self) -> &'a Command {
        self.chain[self.chain.len() - 1]
    }

    /// The command and its groups, without the root.
    pub(super) fn path(&self) -> &[&'a Command] {
        &self.chain[1..]
    }

    pub(super) fn summary(&self) -> &'a str {
        let command = self.command();
        command.settings.description.as_deref().unwrap_or(&command.summary)
    }

    /// Its texts, in pieces that each say one thing: a name, a sentence, the help of an option.
    pub(super) fn passages(&self) -> Vec<(Field, &'a str)> {
        let command = self.command();
        let mut passages = vec![(Field::Summary, self.summary())];
        if let Some((_, groups)) = self.path().split_last() {
            passages.push((Field::Name, &command.name));
            let aliases = self.path().iter().flat_map(|it| &it.aliases);
            let names = groups.iter().map(|group| &group.name).chain(aliases);
            passages.extend(names.map(|name| (Field::OtherName, &**name)));
            for group in groups {
                passages.push((Field::GroupSummary, &group.summary));
                passages.push((Field::GroupDescription, &group.description));
            }
        }
        passages.extend(description(command));
        passages.extend(parameters(command));
        for (line, caption) in self.examples() {
            let arguments = line.split_once(&command.name).map_or("", |(_, rest)| rest);
            passages.extend([(Field::Usage, arguments), (Field::Caption, caption)]);
        }
        passages
    }

    /// The examples that run it, from its own page or a group's. A page shows other commands too.
    fn examples(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self.chain.iter().flat_map(|command| &command.examples);
        all.map(|example| split_caption(example)).filter(|(line, _)| {
            let mut words = line.split(' ');
            self.path().iter().all(|command| words.any(|word| command.answers_to(word)))
        })
    }

    /// What its score is multiplied by, whatever the request.
    pub(super) fn prior(&self) -> f64 {
        let summary = self.summary().to_lowercase();
        let is_everyday = self.path().iter().any(|it| it.settings.everyday == Some(true));
        // One that was asked in vain takes a list of words.
        let is_unread = self.command().unexplored && self.command().positionals.is_empty();
        let factors = [
            (is_everyday, EVERYDAY),
            (is_everyday && is_unread, EVERYDAY_UNREAD),
            (["deprecated", "obsolete"].iter().any(|word| summary.contains(word)), DEPRECATED),
            (self.command().is_group(), GROUP),
            (self.path().is_empty(), ROOT),
        ];
        factors.iter().filter(|(holds, _)| *holds).map(|(_, factor)| factor).product()
    }
}

fn description(command: &Command) -> Vec<(Field, &str)> {
    let (mut usage, mut prose) = (Vec::new(), Vec::new());
    for paragraph in command.description.split("\n\n") {
        match paragraph.strip_prefix("Arguments: ") {
            Some(arguments) => usage.push((Field::Usage, arguments)),
            None => prose.extend(paragraph.split(". ")),
        }
    }
    let field = |index| if index < LEAD_SENTENCES { Field::Lead } else { Field::Description };
    usage.extend(prose.into_iter().enumerate().map(|(index, text)| (field(index), text)));
    usage
}

fn parameters<'a>(command: &'a Command) -> Vec<(Field, &'a str)> {
    let choices =
        |field, value: &'a ValueType| value.choices.iter().map(move |it| (field, &*it.value));
    let mut passages = Vec::new();
    for option in command.options.iter().filter(|it| !it.hidden && it.pinned.is_none()) {
        passages.extend([(Field::Parameter, option.key()), (Field::ParameterHelp, &option.help)]);
        passages.extend(choices(Field::ParameterHelp, &option.value));
    }
    // A positional is what the command works on, so it says more than an option does.
    for place in command.positionals.iter().filter(|it| !it.hidden && it.pinned.is_none()) {
        passages.extend([(Field::Parameter, &*place.label), (Field::Description, &place.help)]);
        passages.extend(choices(Field::Parameter, &place.value));
    }
    passages
}
