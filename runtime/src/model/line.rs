//! Follows words down the command tree: a caller's, saying where that stops being sure, and an owner's.

use super::command::Command;
use super::option::Arity;
use super::path::CommandPath;
use super::syntax::DoubleDash;
use super::tasks::is_assignment;
use super::token::{Flag, Token, TokenKind, could_be_command, is_flag, is_opaque, tokens};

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
            // The next name is looked up from the outermost of the groups that chain.
            while line.chain.iter().nth_back(1).is_some_and(|it| it.syntax.chains_commands) {
                line.chain.pop();
                line.starts.pop();
            }
            line.doubt = Some(surplus);
        }
        line
    }

    pub fn command(&self) -> &'a Command {
        self.chain[self.chain.len() - 1]
    }

    pub fn path(&self) -> CommandPath {
        CommandPath::of(&self.chain)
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

fn next_command<'a>(chain: &[&'a Command], words: &[String], from: usize) -> Step<'a> {
    let group = chain[chain.len() - 1];
    let is_exact = group.syntax.commands_are_exact;
    let mut leading = group.positionals.iter().filter(|positional| positional.before_subcommand);
    // The words so far may have chosen the default command, whose argument a name then is.
    let mut may_have_chosen_default = false;
    for Token { at, word, values, kind } in tokens(chain, words, from) {
        match kind {
            // Another framework's parser may sit behind help that looks like this one's.
            TokenKind::Separator
                if is_exact && group.syntax.double_dash == DoubleDash::EndsOptionsAndCommands =>
            {
                break;
            }
            TokenKind::Separator => may_have_chosen_default |= group.default_subcommand.is_some(),
            TokenKind::Unknown => return Step::Doubt(at),
            TokenKind::Known(flag) => {
                let may_be_no_value = |value: &String| {
                    is_opaque(chain, value)
                        || (!flag.is_plain() && group.subcommand(value).is_some())
                };
                if values.iter().any(may_be_no_value) {
                    return Step::Doubt(at);
                }
                may_have_chosen_default |= !group.is_exact()
                    && group.default_command().is_some_and(|default| may_declare(default, &flag));
            }
            TokenKind::Operand if is_opaque(chain, word) => return Step::Doubt(at),
            TokenKind::Operand => {
                if let Some(command) = group.subcommand(word) {
                    let is_awaited = !is_exact && leading.any(|positional| positional.required);
                    return if is_awaited || may_have_chosen_default {
                        Step::Doubt(at)
                    } else {
                        Step::Command(command, at)
                    };
                }
                let fills_a_place =
                    leading.next().is_some_and(|it| it.required && it.arity == Arity::One);
                // A runner may know a task under another spelling, such as `./deploy`.
                let is_argument = if group.has_tasks() {
                    is_assignment(word)
                } else {
                    group.runs_alone && !could_be_command(word)
                };
                if !(fills_a_place || is_argument || is_exact) {
                    return Step::Doubt(at);
                }
            }
        }
    }
    Step::End
}

fn may_declare(command: &Command, flag: &Flag<'_>) -> bool {
    let mut own = flag.options.iter().filter_map(|option| command.option(option.key()));
    command.unexplored || own.any(|option| option.written_at.is_none())
}

/// The first of `words[from..]` that the last command of `chain` may leave for another command.
fn first_surplus(chain: &[&Command], words: &[String], from: usize) -> Option<usize> {
    let lengths = chain[chain.len() - 1].positionals.iter().map(|place| match place.arity {
        Arity::Fixed(length) => length,
        Arity::Many { max, .. } => max.unwrap_or(usize::MAX),
        _ => 1,
    });
    let places = lengths.fold(0, usize::saturating_add);
    // In a chain, a command's options end at its first plain word.
    let is_setting =
        |word| places == 0 && chain[chain.len() - 1].settings.is_task && is_assignment(word);
    let first = tokens(chain, words, from)
        .filter(|token| !is_setting(token.word))
        .find(|token| matches!(token.kind, TokenKind::Operand | TokenKind::Unknown))?;
    let surplus = if matches!(first.kind, TokenKind::Unknown) {
        first.at
    } else {
        first.at.saturating_add(places)
    };
    (surplus < words.len()).then_some(surplus)
}

/// The subcommand of `group` that an owner's `words` name, and how many of them that takes. An owner
/// has nothing to hide, so a flag that the model lacks is taken for a switch.
pub(crate) fn fixed_command<'a>(
    group: &'a Command,
    words: &[String],
) -> Option<(&'a Command, usize)> {
    let leading =
        group.positionals.iter().filter(|positional| positional.before_subcommand).count();
    let chain = [group];
    let name = tokens(&chain, words, 0)
        .filter(|token| matches!(token.kind, TokenKind::Operand))
        .nth(leading)?;
    Some((group.subcommand(name.word)?, name.at + 1))
}

/// The names among `leading`, fixed arguments that lead to the root through no model that we have,
/// as a script and its interpreter's options do.
pub(crate) fn guess_commands(leading: &[String]) -> Vec<String> {
    let follows_a_flag = |index: usize| {
        index > 0 && is_flag(&leading[index - 1]) && !leading[index - 1].contains('=')
    };
    let is_name = |(index, word): &(usize, &String)| {
        could_be_command(word) && (*index == leading.len() - 1 || !follows_a_flag(*index))
    };
    leading.iter().enumerate().filter(is_name).map(|(_, word)| word.clone()).collect()
}
