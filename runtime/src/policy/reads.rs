//! Tells which commands are reads, and whether a line asks no more of one.

use std::collections::BTreeSet;
use std::ptr;

use super::denials::reached;
use crate::argv::{Author, Declared, Parameter, Sent, Word};
use crate::model::{
    Command, DoubleDash, Flag, Opt, ParsedLine, ReadNeeds, ReadTerms, Token, TokenKind, is_flag,
    is_opaque, is_short, tokens,
};
use crate::refusal::Refusal;
use crate::text::{is_matched, quoted};

/// A command that is declared a read, under the terms of its whole chain.
pub(crate) struct Read<'a> {
    chain: Vec<&'a Command>,
    /// The options that make it more than a read, each with the flag that its terms name.
    options: Vec<(&'a Opt, &'a str)>,
    /// Those for which only some values do, with the patterns of these.
    valued: Vec<(&'a Opt, &'a [String])>,
    /// The labels of the positionals that do.
    labels: Vec<&'a str>,
    /// The patterns for every plain word. Only the parser knows whose place a word takes.
    operands: Vec<&'a [String]>,
    /// The patterns for every value and plain word.
    values: Vec<&'a [String]>,
}

impl<'a> Read<'a> {
    pub(super) fn new(chain: &[&'a Command]) -> Self {
        let leaf = chain[chain.len() - 1];
        let (mut options, mut valued, mut operands, mut values) = (vec![], vec![], vec![], vec![]);
        let mut labels: Vec<_> =
            leaf.positionals.iter().filter(|it| it.runs_command).map(|it| &*it.label).collect();
        for (depth, command) in chain.iter().enumerate() {
            let ReadTerms { except, except_values, .. } = &command.settings.read;
            for name in except {
                options.extend(named(chain, depth, name).map(|option| (option, &**name)));
                labels.extend(
                    leaf.positionals.iter().map(|it| &*it.label).filter(|label| label == name),
                );
            }
            for (name, patterns) in except_values {
                match name.as_str() {
                    "*" => values.push(&patterns[..]),
                    flag if is_flag(flag) => {
                        valued.extend(named(chain, depth, flag).map(|it| (it, &patterns[..])))
                    }
                    _ => operands.push(&patterns[..]),
                }
            }
        }
        if let Some(only) = &leaf.settings.read.only {
            let is_allowed = |name: &str| only.iter().any(|allowed| allowed == name);
            options.extend(
                leaf.options.iter().filter(|it| !it.spellings().any(is_allowed)).map(|it| (it, "")),
            );
            labels.extend(
                leaf.positionals.iter().map(|it| &*it.label).filter(|label| !is_allowed(label)),
            );
        }
        if !options.is_empty() || !valued.is_empty() {
            let all = chain.iter().flat_map(|command| &command.options);
            options.extend(all.filter(|option| option.sets_others).map(|it| (it, "")));
        }
        Self { chain: chain.to_vec(), options, valued, labels, operands, values }
    }

    /// Whether its own tool is a read too, and not only its use through the read tool.
    pub fn is_marked(&self) -> bool {
        self.leaf().settings.annotations.read_only == Some(true)
    }

    /// Whether some calls to it are more than a read.
    pub fn has_exceptions(&self) -> bool {
        self.options.len()
            + self.valued.len()
            + self.labels.len()
            + self.operands.len()
            + self.values.len()
            > 0
    }

    /// Whether a read can never be sent `parameter`.
    pub fn rules_out(&self, parameter: &Parameter<'_>) -> bool {
        match parameter.target {
            Declared::Option(option) => self.options.iter().any(|(it, _)| ptr::eq(*it, option)),
            Declared::Positional(positional) => self.labels.contains(&&*positional.label),
        }
    }

    pub fn needs(&self) -> ReadNeeds {
        let mut needs = ReadNeeds::default();
        self.chain.iter().for_each(|command| needs.add(&command.settings.read.needs));
        ReadNeeds {
            network: needs.network.or(self.leaf().settings.annotations.open_world),
            ..needs
        }
    }

    /// Whether the owner's own words already make every call more than a read. A group's options, which
    /// choose a server or a setting, are the owner's to give.
    pub(super) fn is_exceeded_by(&self, fixed_args: &[String]) -> bool {
        let banned = self.banned();
        let exceeds = |token: Token<'_, '_>| match &token.kind {
            TokenKind::Known(flag) => self.check_flag(&token, flag).is_err(),
            TokenKind::Unknown => reached(&banned, &[], token.word).is_some(),
            TokenKind::Operand => self.operands.iter().any(|it| is_matched(it, token.word)),
            TokenKind::Separator => false,
        };
        let is_on = |pin: &serde_json::Value| *pin != false;
        let is_own = |option: &Opt| self.leaf().options.iter().any(|it| ptr::eq(it, option));
        self.options
            .iter()
            .any(|(option, _)| is_own(option) && option.pinned.as_ref().is_some_and(is_on))
            || (self.chain.len() == 1 && tokens(&self.chain, fixed_args, 0).any(exceeds))
    }

    /// Refuses `words`, which `line` has read, if they may ask more than a read. `sent` is what a typed call set.
    pub(super) fn check(
        &self,
        line: &ParsedLine<'_>,
        words: &[Word],
        sent: &[Sent],
    ) -> Result<(), Refusal> {
        let texts = Word::texts(words);
        if let Some(at) = line.doubt {
            return Err(unknown(&texts[at]));
        }
        if let Some(set) = sent.iter().find(|set| self.labels.contains(&&*set.key)) {
            return Err(more_than_a_read(&set.key));
        }
        let banned = self.banned();
        let ends = line.starts[1..].iter().map(|next| next - 1).chain([texts.len()]);
        for (depth, (start, end)) in line.starts.iter().zip(ends).enumerate() {
            let chain = &self.chain[..=depth];
            for token in tokens(chain, &texts[..end], *start) {
                if words[token.at].author != Author::Owner {
                    self.check_token(chain, &token, words[token.at].author)?;
                }
                // The program may count a flag's values otherwise than we do, and take one for a flag.
                let first = token.at + usize::from(!matches!(token.kind, TokenKind::Operand));
                for word in words[first..=token.at + token.values.len()]
                    .iter()
                    .filter(|it| it.author != Author::Owner)
                {
                    if is_opaque(chain, &word.text) || reached(&banned, chain, &word.text).is_some()
                    {
                        return Err(Refusal::forbidden(format!(
                            "{} could make this more than a read.",
                            quoted(&word.text)
                        )));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_token(
        &self,
        chain: &[&Command],
        token: &Token<'_, '_>,
        author: Author,
    ) -> Result<(), Refusal> {
        let (command, word) = (chain[chain.len() - 1], token.word);
        let is_free = author == Author::Caller;
        match &token.kind {
            _ if command
                .sequences
                .iter()
                .any(|it| it.operators.iter().any(|operator| operator == word)) =>
            {
                Ok(())
            }
            TokenKind::Known(flag) => self.check_flag(token, flag),
            TokenKind::Unknown => Err(unknown(word)),
            TokenKind::Separator => Ok(()),
            TokenKind::Operand if is_free && command.positionals.is_empty() => Err(unknown(word)),
            TokenKind::Operand
                if is_free
                    && is_flag(word)
                    && command.syntax.double_dash == DoubleDash::Unknown =>
            {
                Err(unknown(word))
            }
            TokenKind::Operand => {
                let mut patterns = self.operands.iter().chain(&self.values);
                let is_more =
                    (is_free && !self.labels.is_empty()) || patterns.any(|it| is_matched(it, word));
                if is_more { Err(more_than_a_read(word)) } else { Ok(()) }
            }
        }
    }

    fn check_flag(&self, token: &Token<'_, '_>, flag: &Flag<'_>) -> Result<(), Refusal> {
        let is_among = |option: &Opt| flag.options.iter().any(|it| ptr::eq(*it, option));
        let sets = |(option, name): &&(&Opt, &str)| {
            let turns_off =
                option.negations.iter().any(|negation| negation == token.word && negation != name);
            is_among(option) && (name.is_empty() || !turns_off)
        };
        if let Some((option, _)) = self.options.iter().find(sets) {
            return Err(more_than_a_read(option.key()));
        }
        let own =
            self.valued.iter().filter(|(option, _)| is_among(option)).map(|(_, patterns)| patterns);
        let attached = flag.value_at.map(|at| &token.word[at..]);
        // Some parsers drop the sign of `-o=VALUE`.
        let attached =
            attached.into_iter().flat_map(|value| [value, value.trim_start_matches('=')]);
        let values: Vec<_> = attached.chain(token.values.iter().map(String::as_str)).collect();
        match own
            .chain(&self.values)
            .find_map(|patterns| values.iter().find(|it| is_matched(patterns, it)))
        {
            Some(value) => Err(more_than_a_read(value)),
            None => Ok(()),
        }
    }

    /// Every spelling of every option that may make it more than a read.
    fn banned(&self) -> BTreeSet<String> {
        let options =
            self.options.iter().map(|(it, _)| it).chain(self.valued.iter().map(|(it, _)| it));
        let unlearned = self
            .chain
            .iter()
            .flat_map(|it| &it.settings.read.except)
            .filter(|name| is_flag(name) && !is_short(name));
        options.flat_map(|option| &option.flags).chain(unlearned).cloned().collect()
    }

    fn leaf(&self) -> &'a Command {
        self.chain[self.chain.len() - 1]
    }
}

/// The options that `flag` means in the terms of the command at `depth`. A command below that one
/// may give one of its letters another meaning, as in `tool -c KEY=VALUE search -c`.
fn named<'a>(chain: &[&'a Command], depth: usize, flag: &str) -> impl Iterator<Item = &'a Opt> {
    let is_own_letter =
        is_short(flag) && chain[..=depth].iter().any(|it| it.option(flag).is_some());
    let commands = if is_own_letter { &chain[..=depth] } else { chain };
    commands.iter().filter_map(|command| command.option(flag)).collect::<Vec<_>>().into_iter()
}

fn more_than_a_read(cause: &str) -> Refusal {
    Refusal::forbidden(format!("With {} this is more than a read.", quoted(cause)))
}

fn unknown(word: &str) -> Refusal {
    Refusal::forbidden(format!("{} is not known to leave this a read.", quoted(word)))
}
