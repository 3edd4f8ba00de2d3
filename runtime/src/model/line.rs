//! Reads words that a caller wrote against the model, and says where it stops being sure.

use super::command::Command;
use super::option::{Arity, Opt};
use super::syntax::{DoubleDash, Hazard};

/// The commands that a line selects.
pub(crate) struct ParsedLine<'a> {
    /// The root, and each command below it that the line certainly selects.
    pub chain: Vec<&'a Command>,
    /// For each of those, the index of the first word after its name.
    pub starts: Vec<usize>,
    /// The word from which on the line might select any command below the last of the chain.
    pub doubt: Option<usize>,
}

impl<'a> ParsedLine<'a> {
    pub fn of(root: &'a Command, words: &[String]) -> Self {
        let mut line = Self { chain: vec![root], starts: vec![0], doubt: None };
        let mut at = 0;
        while !line.command().subcommands.is_empty() {
            match next_command(&line.chain, words, at) {
                Step::Command(command, index) => {
                    at = index + 1;
                    line.chain.push(command);
                    line.starts.push(at);
                }
                Step::Doubt(index) => {
                    line.doubt = Some(index);
                    break;
                }
                Step::End => break,
            }
        }
        if let [.., group, _] = line.chain[..]
            && group.syntax.chains_commands
            && let Some(surplus) = first_surplus(&line.chain, words, at)
        {
            line.chain.pop();
            line.starts.pop();
            line.doubt = Some(surplus);
        }
        line
    }

    pub fn command(&self) -> &'a Command {
        self.chain[self.chain.len() - 1]
    }

    pub fn path(&self) -> Vec<String> {
        self.chain[1..].iter().map(|command| command.name.clone()).collect()
    }

    /// The commands whose options may stand at `index`.
    pub fn chain_at(&self, index: usize) -> &[&'a Command] {
        &self.chain[..self.starts.partition_point(|start| *start <= index)]
    }
}

enum Step<'a> {
    Command(&'a Command, usize),
    Doubt(usize),
    End,
}

fn next_command<'a>(chain: &[&'a Command], words: &[String], mut at: usize) -> Step<'a> {
    let group = chain[chain.len() - 1];
    let mut leading = group.positionals.iter().filter(|positional| positional.before_subcommand);
    let (mut options_ended, mut may_have_chosen_default) = (false, false);
    while let Some(word) = words.get(at) {
        let mut taken = 1;
        if word == "--" && !options_ended {
            // Another framework's parser may sit behind help that looks like this one's.
            if group.syntax.double_dash == DoubleDash::EndsOptionsAndCommands
                && group.syntax.commands_are_exact
            {
                return Step::End;
            }
            options_ended = true;
            may_have_chosen_default |= group.default_subcommand.is_some();
        } else if is_flag(word) && !options_ended {
            let Some(flag) = read_flag(chain, word) else { return Step::Doubt(at) };
            let values = &words[at + 1..][..flag.values_among(&words[at + 1..])];
            if !flag.is_plain() && values.iter().any(|value| group.subcommand(value).is_some()) {
                return Step::Doubt(at);
            }
            taken += values.len();
            let is_the_defaults = |default: &Command| {
                default.unexplored
                    || flag
                        .options
                        .iter()
                        .filter_map(|it| default.option(it.key()))
                        .any(|it| it.written_at.is_none())
            };
            may_have_chosen_default |=
                !group.is_exact() && group.default_command().is_some_and(is_the_defaults);
            if values.iter().any(|value| is_opaque(chain, value)) {
                return Step::Doubt(at);
            }
        } else if is_opaque(chain, word) {
            return Step::Doubt(at);
        } else if let Some(command) = group.subcommand(word) {
            let is_awaited =
                leading.any(|positional| !group.syntax.commands_are_exact && positional.required);
            // The words so far may have chosen the default command, whose argument this then is.
            return if is_awaited || may_have_chosen_default {
                Step::Doubt(at)
            } else {
                Step::Command(command, at)
            };
        } else {
            let fills_a_place = leading.next().is_some_and(|p| p.required && p.arity == Arity::One);
            let is_operand = group.runs_alone && !could_be_command(word);
            if !(fills_a_place || is_operand || group.syntax.commands_are_exact) {
                return Step::Doubt(at);
            }
        }
        at += taken;
    }
    Step::End
}

/// The first of `words[at..]` that the last command of `chain` may leave for another command.
fn first_surplus(chain: &[&Command], words: &[String], mut at: usize) -> Option<usize> {
    let lengths = chain[chain.len() - 1].positionals.iter().map(|place| match place.arity {
        Arity::Fixed(length) => length,
        Arity::Many { max, .. } => max.unwrap_or(usize::MAX),
        _ => 1,
    });
    let places = lengths.fold(0, usize::saturating_add);
    // In a chain, a command's options end at its first plain word.
    while let Some(word) = words.get(at).filter(|word| is_flag(word)) {
        at += 1;
        if word == "--" {
            break;
        }
        let Some(flag) = read_flag(chain, word) else { return Some(at - 1) };
        at += flag.values_among(&words[at..]);
    }
    Some(at.saturating_add(places)).filter(|surplus| *surplus < words.len())
}

/// Whether the parser reads `word` as a file of further words, or as a flag without a dash.
pub(crate) fn is_opaque(chain: &[&Command], word: &str) -> bool {
    let mut hazards = chain.iter().flat_map(|command| &command.syntax.hazards);
    hazards.any(|hazard| {
        matches!(hazard, Hazard::ArgumentFile(sign) | Hazard::FlagPrefix(sign) if word.starts_with(*sign))
    })
}

pub(crate) fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `word` has the shape of a command's name, unlike a path or a sentence.
pub(crate) fn could_be_command(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
}

/// One word that holds known flags.
pub(crate) struct Flag<'a> {
    /// Every option in the word; several for `-qf`.
    pub options: Vec<&'a Opt>,
    /// How many more words the last of them needs.
    needs: usize,
    /// How many more words it takes beyond those, if they are there.
    may_take: usize,
}

impl Flag<'_> {
    /// How many of the words that follow are its values, with the word that ends them.
    pub fn values_among(&self, following: &[String]) -> usize {
        let needed = self.needs.min(following.len());
        let rest = &following[needed..];
        let rest = &rest[..self.may_take.min(rest.len())];
        let takes_flags = self.list().is_some_and(|list| list.takes_dashed_values);
        let available = if takes_flags {
            rest.len()
        } else {
            rest.iter().take_while(|word| !is_flag(word)).count()
        };
        needed + self.terminator_in(&rest[..available]).map_or(available, |end| end + 1)
    }

    /// The option whose list the next words belong to.
    fn list(&self) -> Option<&Opt> {
        self.options.last().copied().filter(|_| self.may_take > 0)
    }

    fn terminator_in(&self, values: &[String]) -> Option<usize> {
        self.list()?.end_of_list(values)
    }

    /// Parsers agree on a lone flag with a fixed number of values, and differ on the rest.
    fn is_plain(&self) -> bool {
        self.options.len() == 1 && self.may_take == 0
    }
}

/// The option that the last command of `chain` accepts as `flag`.
pub(crate) fn declared<'a>(chain: &[&'a Command], flag: &str) -> Option<&'a Opt> {
    let (command, ancestors) = chain.split_last()?;
    let inherited =
        || ancestors.iter().rev().find_map(|a| a.option(flag).filter(|option| option.global));
    command.option(flag).or_else(inherited)
}

/// What `word` holds, if the model knows every flag in it.
pub(crate) fn read_flag<'a>(chain: &[&'a Command], word: &str) -> Option<Flag<'a>> {
    let (name, has_value) = word.split_once('=').map_or((word, false), |(name, _)| (name, true));
    if let Some(option) = declared(chain, name) {
        return Some(span(chain, vec![option], name, has_value));
    }
    if word == "--help" {
        return Some(Flag { options: Vec::new(), needs: 0, may_take: 0 });
    }
    let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'))?;
    let mut options = Vec::new();
    for (index, letter) in letters.char_indices() {
        let flag = format!("-{letter}");
        let option = declared(chain, &flag)?;
        options.push(option);
        let has_rest = index + letter.len_utf8() < letters.len();
        if !has_rest || takes_values(option, &flag) {
            return Some(span(chain, options, &flag, has_rest));
        }
    }
    None
}

pub(crate) fn takes_values(option: &Opt, flag: &str) -> bool {
    option.arity != Arity::Switch && !option.negations.iter().any(|negation| negation == flag)
}

fn span<'a>(chain: &[&Command], options: Vec<&'a Opt>, flag: &str, has_value: bool) -> Flag<'a> {
    let option = options[options.len() - 1];
    let syntax = &chain[chain.len() - 1].syntax;
    let given = usize::from(has_value);
    let (needs, may_take) = match option.arity {
        _ if !takes_values(option, flag) || option.attached_only => (0, 0),
        Arity::One => (1 - given, 0),
        Arity::Fixed(length) => (length.saturating_sub(given), 0),
        Arity::Optional if !has_value && syntax.optional_takes_next => (0, 1),
        Arity::Many { max, .. } if !has_value => (0, max.unwrap_or(usize::MAX)),
        _ => (0, 0),
    };
    Flag { options, needs, may_take: if option.greedy { usize::MAX } else { may_take } }
}

/// How words that a caller wrote among the options would bear on the words after them.
#[derive(Default)]
pub(crate) struct Tail<'w, 'a> {
    /// The keys of the options that they turn on.
    pub keys: Vec<&'a str>,
    /// The operators among them, in order.
    pub operators: Vec<&'w str>,
    /// A word that is certainly a positional.
    pub stray: Option<&'w str>,
    /// A word that the model cannot account for: an unknown flag may or may not take a value.
    pub doubtful: Option<&'w str>,
    /// An unknown flag, even one whose value is attached.
    pub unknown: Option<&'w str>,
    /// The second plain word after an unknown flag, which is a positional or part of a list.
    pub surplus: Option<&'w str>,
    /// A flag that lacks its value.
    pub hungry: Option<&'w str>,
    /// A last flag that would take one more plain word.
    pub open: Option<&'w str>,
    /// A flag whose list may take all that follows, even flags.
    pub endless: Option<&'w str>,
}

/// Help omits flags, so only a parser's own list shows that `word` is no flag in its own right.
fn abbreviates_valued_flag(command: &Command, word: &str) -> bool {
    let valued = command.options.iter().filter(|option| option.arity != Arity::Switch);
    command.is_exact()
        && word.len() > "--".len()
        && valued.flat_map(|option| &option.flags).any(|flag| flag.starts_with(word))
}

/// Reads `words`, among which `operators` are neither flags nor positionals.
pub(crate) fn read_tail<'w, 'a>(
    chain: &[&'a Command],
    words: &'w [String],
    operators: &[String],
) -> Tail<'w, 'a> {
    let mut tail = Tail::default();
    let mut rest = words;
    while let Some((word, following)) = rest.split_first() {
        let mut taken = 0;
        if operators.contains(word) {
            tail.operators.push(word);
        } else if !is_flag(word) {
            tail.stray.get_or_insert(word);
        } else if let Some(flag) = read_flag(chain, word) {
            let is_on = |option: &&&Opt| !option.negations.contains(word);
            tail.keys.extend(flag.options.iter().filter(is_on).map(|option| option.key()));
            taken = flag.values_among(following);
            let has_room = taken.saturating_sub(flag.needs) < flag.may_take
                && flag.terminator_in(&following[..taken]).is_none();
            if taken < flag.needs {
                tail.hungry = Some(word);
            } else if has_room && flag.list().is_some_and(Opt::may_swallow_flags) {
                tail.endless.get_or_insert(word);
            } else if has_room && taken == following.len() {
                tail.open = Some(word);
            }
        } else if word.contains('=') {
            tail.unknown.get_or_insert(word);
        } else {
            tail.unknown.get_or_insert(word);
            tail.doubtful.get_or_insert(word);
            taken = following
                .iter()
                .take_while(|word| !is_flag(word) && !operators.contains(word))
                .count();
            tail.surplus = tail.surplus.or(following[..taken].get(1).map(String::as_str));
            if following.is_empty() && abbreviates_valued_flag(chain[chain.len() - 1], word) {
                tail.hungry = Some(word);
            }
        }
        rest = &following[taken..];
    }
    tail
}
