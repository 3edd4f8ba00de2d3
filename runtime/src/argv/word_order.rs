//! Lays out the words of one command, so that no option takes a word that is not its own.
//!
//! The order is: leading options, the positionals that precede options, options, extra arguments,
//! last options, positionals, trailing options, the separator with its positionals, and a list that
//! runs on.

use super::flags::{Spelled, looks_like_flag};
use super::positionals::{Operands, Places};
use super::signature::Parameter;
use super::word::{Author, LateArgs, Word};
use crate::model::{Command, DoubleDash, Opt, Position, Sequence, Tail};
use crate::refusal::Refusal;
use crate::text::quoted;

/// What an option's last occurrence would do with the word after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum End {
    Closed,
    /// It would take a plain word.
    Open,
    /// The same, and its parser reads options after the positionals too.
    Greedy,
    /// It may take any word, even a flag or `--`.
    Endless,
}

/// Words that stay together: one option, one ordered list, or the extra arguments.
pub(super) struct Item<'s> {
    /// What a refusal calls it.
    name: &'s str,
    /// The index, in the chain, of the command that declares it.
    depth: usize,
    position: Position,
    words: Vec<Word>,
    end: End,
}

impl<'s> Item<'s> {
    pub fn option(parameter: &'s Parameter<'_>, option: &Opt, spelled: Spelled) -> Self {
        let end = match spelled.is_open {
            false => End::Closed,
            true if option.may_swallow_flags() => End::Endless,
            true if option.greedy => End::Greedy,
            true => End::Open,
        };
        let author = if option.pinned.is_some() { Author::Owner } else { Author::Typed };
        let words = Word::all(spelled.words, author);
        Self {
            name: &parameter.name,
            depth: parameter.depth,
            position: option.position,
            words,
            end,
        }
    }

    pub fn sequence(sequence: &'s Sequence, words: &[String], depth: usize) -> Self {
        let mut words = Word::all(words, Author::Caller);
        if let Some([open, close]) = &sequence.brackets {
            words.insert(0, Word::new(open, Author::Typed));
            words.push(Word::new(close, Author::Typed));
        }
        Self { name: &sequence.name, depth, position: sequence.position, words, end: End::Closed }
    }

    pub fn fixed(args: &LateArgs) -> Self {
        let words = Word::all(&args.words, Author::Owner);
        Self { name: "", depth: 0, position: args.position, words, end: End::Closed }
    }

    fn swallows(&self, advice: &str) -> Refusal {
        Refusal::invalid("would also take the word that follows it as a value.")
            .about(self.name)
            .hint(advice)
    }
}

/// The part of a line that belongs to one command.
pub(super) struct CommandWords<'p, 'b, 's, 'a> {
    command: &'a Command,
    places: &'p Places<'b, 's, 'a>,
    /// By position.
    items: Vec<Item<'s>>,
    operands: Operands,
    extra: Vec<Word>,
    /// The subcommand's name.
    next: Option<Word>,
}

impl<'p, 'b, 's, 'a> CommandWords<'p, 'b, 's, 'a> {
    pub fn new(
        command: &'a Command,
        mut items: Vec<Item<'s>>,
        places: &'p Places<'b, 's, 'a>,
    ) -> Result<Self, Refusal> {
        items.sort_by_key(|item| item.position);
        Ok(Self {
            command,
            places,
            items,
            operands: places.operands()?,
            extra: Vec::new(),
            next: None,
        })
    }

    pub fn lead_to(&mut self, subcommand: &str) {
        self.next = Some(Word::new(subcommand, Author::Typed));
    }

    /// Checks that `extra` leaves the positionals where they were meant to be.
    pub fn add_extra_args(&mut self, extra: &[String], tail: &Tail<'_, '_>) -> Result<(), Refusal> {
        self.extra = Word::all(extra, Author::Caller);
        let Operands { front, back, .. } = &self.operands;
        let follows =
            |item: &&Item<'_>| item.end == End::Endless || item.position > Position::AsSent;
        let later_option = self.items.iter().find(follows).and_then(|item| item.words.first());
        let next = front.first().or(back.first()).or(later_option);
        let Some(next) = next.filter(|_| !extra.is_empty()) else { return Ok(()) };
        let displaced = self.places.first_displaceable();
        let is_pinned = displaced.is_some_and(|set| set.parameter.pinned().is_some());
        if let Some(flag) = tail.hungry {
            return Err(Refusal::invalid(format!(
                "The extra argument {} needs a value after it.",
                quoted(flag)
            )));
        }
        let must_trail = |key: &&&str| {
            self.command.option(key).is_some_and(|it| it.position == Position::Trailing)
        };
        if let Some(key) = tail.keys.iter().find(must_trail).filter(|_| !front.is_empty()) {
            return Err(Refusal::invalid(format!(
                "The extra argument {} belongs after the positional parameters.",
                quoted(key)
            ))
            .hint("Send it through its own parameter."));
        }
        if extra.iter().any(|word| word == "--") {
            return Err(Refusal::invalid(
                "The extra arguments cannot hold `--` when a positional parameter is sent too.",
            ));
        }
        // Some programs have flags such as `+append`, and one more item harms no list.
        let is_list = displaced.is_some_and(|set| set.parameter.is_list())
            && !is_pinned
            && !self.places.ends_the_options();
        let stray = tail
            .stray
            .filter(|_| !(is_list && extra.iter().all(|word| word.starts_with(['+', '-']))));
        let plain = stray.or(tail.surplus).or(tail.doubtful.filter(|_| is_pinned));
        if let (Some(word), Some(_)) = (plain, displaced) {
            return Err(Refusal::invalid(format!(
                "The extra argument {} could take the place of a positional parameter. \
                 Extra arguments are for options; write a value as `--flag=value`.",
                quoted(word)
            )));
        }
        let takes_next = |flag| {
            Refusal::invalid(format!(
                "The extra argument {} would take {} as a value.",
                quoted(flag),
                quoted(&next.text)
            ))
        };
        // An unknown flag with several words after it may be a list that runs on.
        if let Some(flag) = tail.endless.or(tail.surplus.and(tail.doubtful)) {
            let has_later = self.items.iter().any(|item| item.position > Position::AsSent);
            if tail.stray.is_some() || has_later || !self.options_may_follow() {
                return Err(takes_next(flag));
            }
            let words = std::mem::take(&mut self.extra);
            let item = Item {
                name: "extra_args",
                depth: 0,
                position: Position::AsSent,
                words,
                end: End::Endless,
            };
            self.items.push(item);
        } else if let Some(flag) = tail.open.filter(|_| !front.is_empty()) {
            if !self.places.allows_double_dash() {
                return Err(takes_next(flag));
            }
            self.operands.needs_double_dash = true;
        }
        Ok(())
    }

    pub fn words(mut self) -> Result<Vec<Word>, Refusal> {
        let endless = self.take_endless()?;
        let mut trailing = Vec::new();
        if self.options_may_trail() {
            trailing.extend(self.items.extract_if(.., |item| item.position == Position::Trailing));
        }
        let has_ahead = !self.operands.ahead.is_empty();
        let leading: Vec<_> = self
            .items
            .extract_if(.., |item| has_ahead && item.position == Position::Leading)
            .collect();
        if let Some(open) = leading.last().filter(|last| last.end != End::Closed) {
            return Err(open.swallows("Give it a value, or leave it out."));
        }
        if !self.extra.is_empty() && self.items.iter().any(|item| item.position > Position::AsSent)
        {
            let (words, depth) = (std::mem::take(&mut self.extra), usize::MAX);
            self.items.push(Item {
                name: "extra_args",
                depth,
                position: Position::AsSent,
                words,
                end: End::Closed,
            });
            self.items.sort_by_key(|item| item.position);
        }
        self.close(&mut trailing, endless.is_some())?;
        let Operands { ahead, front, back, needs_double_dash } = self.operands;
        let words_of = |items: Vec<Item<'s>>| items.into_iter().flat_map(|item| item.words);
        let mut words: Vec<_> =
            words_of(leading).chain(ahead).chain(words_of(self.items)).collect();
        words.extend(self.extra);
        words.extend(needs_double_dash.then(|| Word::new("--", Author::Typed)));
        words.extend(front.into_iter().chain(words_of(trailing)).chain(back).chain(self.next));
        words.extend(endless.into_iter().flat_map(|item| item.words));
        Ok(words)
    }

    /// Whether an option after the first positionals would still be read as this command's.
    fn options_may_trail(&self) -> bool {
        self.next.is_none() && !self.operands.needs_double_dash && !self.places.ends_the_options()
    }

    /// Whether an option at the very end of the line would be.
    fn options_may_follow(&self) -> bool {
        // Many a hand-written parser stops at its first positional.
        let is_known =
            self.command.is_exact() || self.command.syntax.double_dash != DoubleDash::Unknown;
        self.options_may_trail()
            && self.operands.back.is_empty()
            && (is_known || self.operands.front.is_empty())
    }

    /// Takes out the list that nothing can end, which can only stand at the end of the line.
    fn take_endless(&mut self) -> Result<Option<Item<'s>>, Refusal> {
        let mut all: Vec<_> = self.items.extract_if(.., |item| item.end == End::Endless).collect();
        let Some(last) = all.pop() else { return Ok(None) };
        if let Some(other) = all.first() {
            return Err(Refusal::invalid(format!(
                "`{}` and `{}` each take every word after them, so they cannot be sent together.",
                other.name, last.name
            )));
        }
        let is_documented = last.position == Position::Trailing
            && self.options_may_trail()
            && self.operands.back.is_empty();
        if is_documented || self.options_may_follow() {
            Ok(Some(last))
        } else {
            Err(last.swallows(
                "It must end the line, and these arguments do not let it. \
                Leave it out, or send no positional that starts with a dash or is a command.",
            ))
        }
    }

    /// Keeps the last option from taking the plain word that follows it.
    fn close(&mut self, trailing: &mut Vec<Item<'s>>, has_endless: bool) -> Result<(), Refusal> {
        let Operands { front, back, needs_double_dash, .. } = &self.operands;
        let follower = match self.extra.first() {
            None if *needs_double_dash => None,
            None => front.first().or(back.first()).or(self.next.as_ref()),
            first => first,
        };
        if self.command.syntax.commands_end_lists && front.is_empty() && self.next.is_some() {
            return Ok(());
        }
        let is_plain = |word: &Word| !looks_like_flag(&self.command.syntax, &word.text);
        if !follower.is_some_and(is_plain) || self.items.iter().all(|item| item.end == End::Closed)
        {
            return Ok(());
        }
        // A group's option closes none of a subcommand's: some parsers lift it out of the line first.
        self.items.sort_by_key(|item| (item.position, item.depth));
        let Some(last) = self.items.last().filter(|last| last.end != End::Closed) else {
            return Ok(());
        };
        let only_positionals_follow = self.extra.is_empty() && self.next.is_none();
        let closes = |other: &Item<'_>| {
            other.end == End::Closed && (other.position, other.depth) == (last.position, last.depth)
        };
        // After a `--`, no later option would be read as one.
        let has_later_options = has_endless || !trailing.is_empty();
        if only_positionals_follow && !has_later_options && self.places.allows_double_dash() {
            self.operands.needs_double_dash = true;
        } else if only_positionals_follow
            && (has_endless || last.end == End::Greedy)
            && self.options_may_trail()
        {
            trailing.splice(..0, self.items.drain(..));
        } else if let Some(closed) = self.items.iter().rposition(closes) {
            self.items[closed..].rotate_left(1);
        } else {
            return Err(
                last.swallows("Give it a value, set another option as well, or leave it out.")
            );
        }
        Ok(())
    }
}
