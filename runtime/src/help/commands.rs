//! Reads lists of subcommands. Each becomes a stub, which its own help later fills in.

use super::brackets::{chunks, enclosed, has_any, is_command_name, leading_group, unwrap_lines};
use super::context::PageContext;
use super::dialect::{CommandRows, Dialect};
use super::labels::stands_for_command;
use super::layout::Line;
use super::options::PageOptions;
use super::positionals;
use super::rows::{self, Row};
use super::sections::{Section, is_term};
use super::topic::Topic;
use super::usage::UsageLine;
use crate::model::Command;

const MAX_COMMANDS: usize = 10_000;

/// A row of a list of commands.
#[derive(Debug, Default)]
struct Listed {
    command: Command,
    /// Plain words after its name: placeholders, or the names of commands below it.
    words: Vec<String>,
    /// What the row shows after the name.
    synopsis: String,
    is_default: bool,
    /// It stands at the margin and ends in a colon.
    is_term: bool,
}

/// The commands that a page lists, and which of them runs when none is named.
pub(super) struct List {
    pub commands: Vec<Command>,
    pub default: Option<String>,
}

/// With `is_expected`, usage shows that there are commands, so that any heading may list them.
pub(super) fn read(
    sections: &[Section<'_>],
    context: &PageContext<'_>,
    options: &PageOptions,
    dialect: &Dialect,
    is_expected: bool,
) -> List {
    let has_list = sections.iter().any(|section| {
        section.topic == Topic::Commands && !section.lines.iter().all(|line| line.is_blank())
    });
    let mut listed = Vec::new();
    let mut first_group = None;
    // A heading with no rows of its own, as `list of commands:`, holds for the headings below it.
    let mut is_below_heading = false;
    for section in sections {
        if section.lines.iter().all(|line| line.is_blank()) && !section.title.is_empty() {
            is_below_heading = section.topic == Topic::Commands;
        }
        is_below_heading &= !matches!(section.topic, Topic::Options | Topic::Aside);
        let is_guess = (is_below_heading || is_expected && !has_list)
            && dialect.is_handwritten
            && matches!(section.topic, Topic::Other | Topic::Prose);
        let is_custom = is_expected
            && matches!(section.topic, Topic::Other)
            && dialect.has_custom_command_headings;
        let mut found = if dialect.command_rows == CommandRows::BelowPlaceholder {
            below_placeholder(section, is_expected, context, dialect)
        } else if section.title == "topics" && dialect.is_handwritten && !is_expected {
            continue;
        } else if section.topic == Topic::Commands {
            let is_doubtful = !is_expected && is_sentence(&section.title);
            bare_names(section).unwrap_or_else(|| table(section, context, dialect, is_doubtful))
        } else if is_guess || is_custom {
            table(section, context, dialect, true)
        } else {
            continue;
        };
        // A user's alias may stand for any command line, so the policy must see it as unknown.
        found.retain(|row| {
            !section.title.contains("alias") && !row.command.summary.starts_with("alias: ")
        });
        listed.append(&mut found);
        first_group = first_group.or(Some(listed.len()).filter(|count| *count > 0));
    }
    // `Common Commands:` above `Management Commands:`. A first group that holds most says nothing.
    if let Some(count) = first_group.filter(|count| count * 2 <= listed.len()) {
        listed[..count].iter_mut().for_each(|row| row.command.settings.everyday = Some(true));
    }
    listed.truncate(MAX_COMMANDS);
    let default = listed.iter().find(|row| row.is_default).map(|row| row.command.name.clone());
    List { commands: nest(listed, options, dialect), default }
}

/// Whether a title may be the end of a sentence about commands, as in "It runs the following commands:",
/// rather than the name of a list.
fn is_sentence(title: &str) -> bool {
    title
        .split(' ')
        .any(|word| matches!(word, "and" | "the" | "these" | "following" | "of" | "with"))
        && !has_any(title, &["available", "are", "list"])
}

/// A command that is known only by name.
pub(crate) fn stub(name: &str) -> Command {
    Command { unexplored: true, hidden: name == "help", ..Command::named(name) }
}

/// With `is_guess`, no heading says that it lists commands, so nearly every row must look like one.
fn table(
    section: &Section<'_>,
    context: &PageContext<'_>,
    dialect: &Dialect,
    is_guess: bool,
) -> Vec<Listed> {
    let lines = section.lines.iter().enumerate();
    let lines: Vec<Line> = lines
        .filter(|(index, line)| !is_subheading(line, section.lines.get(index + 1)))
        .map(|(_, line)| line.clone())
        .collect();
    let mut rows = rows::read(&lines, false);

    for row in rows.iter_mut().filter(|row| {
        dialect.command_rows == CommandRows::Names && row.prose.is_empty() && !is_guess
    }) {
        if let Some(at) = row.head.find(' ') {
            row.prose.push(row.head.split_off(at));
        }
    }
    rows.retain(|row| row.indent > 0 || !is_guess);
    let described = rows.iter().filter(|row| !is_guess || !row.prose.is_empty());
    let listed: Vec<Listed> =
        described.filter_map(|row| Listed::read(row, context, dialect)).collect();
    if is_guess && listed.len() * 4 < rows.len() * 3 { Vec::new() } else { join_synonyms(listed) }
}

/// Terms that are stacked above one description are names of one command: `remove ID:` above `rm ID:`.
fn join_synonyms(listed: Vec<Listed>) -> Vec<Listed> {
    let mut joined: Vec<Listed> = Vec::new();
    for row in listed {
        match joined.last_mut() {
            Some(above)
                if above.is_term
                    && row.is_term
                    && above.command.summary.is_empty()
                    && above.synopsis == row.synopsis =>
            {
                above.command.aliases.push(row.command.name);
                above.command.summary = row.command.summary;
            }
            _ => joined.push(row),
        }
    }
    joined
}

/// The name of a category, which stands out to the left of its rows, as `cache` does above `cache clear`.
fn is_subheading(line: &Line, next: Option<&Line>) -> bool {
    let leads_rows = next.is_some_and(|next| {
        (line.indent + 1..=line.indent + 3).contains(&next.indent)
            && (next.text.contains("  ") || line.text.ends_with(':'))
    });
    !line.text.contains("  ")
        && !is_term(line, next)
        && (leads_rows || (line.text.ends_with(':') && line.text.contains(' ')))
}

/// A list of names alone: in columns, as `add, list, sell`, or after bullets, as `o add`.
fn bare_names(section: &Section<'_>) -> Option<Vec<Listed>> {
    let lines: Vec<&str> = section
        .lines
        .iter()
        .map(|line| line.text.as_str())
        .skip_while(|text| text.is_empty())
        .collect();
    let is_bulleted =
        |line: &&str| ["- ", "* ", "o "].iter().any(|bullet| line.starts_with(bullet));
    let names: Vec<&str> = if lines.first().is_some_and(is_bulleted) {
        let items = lines.iter().copied().filter(is_bulleted);
        items
            .filter_map(|line| line[2..].split_whitespace().next())
            .map(|name| name.trim_end_matches(':'))
            .collect()
    } else {
        let block = lines.iter().take_while(|line| !line.is_empty());
        let mut cells: Vec<Vec<&str>> = block
            .map(|line| {
                line.split(',')
                    .flat_map(|part| part.split("  "))
                    .map(str::trim)
                    .filter(|cell| !cell.is_empty())
                    .collect()
            })
            .collect();
        // A sentence may follow a grid with no blank line between.
        cells.pop_if(|last| last.first().is_some_and(|it| it.contains(' ')));
        // `item, i   Items` is one row with its summary.
        let has_summary = cells.iter().any(|row| {
            row.last().is_some_and(|it| it.starts_with(char::is_uppercase))
                && row[0].starts_with(char::is_lowercase)
        });
        (cells.iter().any(|row| row.len() > 2) && !has_summary).then(|| cells.concat())?
    };
    let listed = |name: &&str| {
        is_command_name(name).then(|| Listed { command: stub(name), ..Listed::default() })
    };
    names.iter().map(listed).collect()
}

/// The commands below the placeholder that stands for them, such as `{build,clean}`.
fn below_placeholder(
    section: &Section<'_>,
    is_expected: bool,
    context: &PageContext<'_>,
    dialect: &Dialect,
) -> Vec<Listed> {
    if !is_expected || matches!(section.topic, Topic::Aside | Topic::Prose) {
        return Vec::new();
    }
    let rows = rows::read(section.lines, true);
    let mut is_below_placeholder = section.topic == Topic::Commands;
    let has_nested = rows.iter().any(|row| row.indent == 4);
    let mut listed = Vec::new();
    for row in &rows {
        let is_flat = section.topic == Topic::Commands
            && !has_nested
            && !row.prose.is_empty()
            && !stands_for_command(&row.head);
        if (row.indent == 4 && is_below_placeholder) || is_flat {
            listed.extend(Listed::read(row, context, dialect));
        } else if row.indent <= 2 {
            is_below_placeholder = !row.head.starts_with('-');
        }
    }
    listed
}

impl Listed {
    fn read(row: &Row, context: &PageContext<'_>, dialect: &Dialect) -> Option<Self> {
        let mut words = chunks(row.head.trim_end_matches(':'));
        // Some lists repeat the whole command line up to each name: `$ shop item add`.
        if words.first() == Some(&"$") {
            words.remove(0);
        }
        let repeats_program = dialect.rows_repeat_program
            || words.first().is_some_and(|word| context.is_program(word));
        let mut skipped = usize::from(repeats_program && words.len() > 1);
        let is_term = row.indent == 0 && row.head.ends_with(':');
        if (repeats_program || !is_term)
            && words.len() > skipped + context.path.len()
            && words[skipped..].iter().zip(context.path).all(|(word, name)| word == name)
        {
            skipped += context.path.len();
        }
        let words = words.get(skipped..)?;
        let count = 1 + words
            .windows(2)
            .take_while(|pair| pair[0].ends_with([',', '|']) || pair[1] == "|")
            .count();
        let spelled = words.get(..count)?.join(" ");
        // `list*` is the default command.
        let is_default = spelled.ends_with('*');
        let mut names: Vec<&str> = spelled
            .trim_end_matches('*')
            .split([',', '|', ' '])
            .filter(|name| !name.is_empty())
            .collect();
        if names.is_empty() || !names.iter().all(|name| is_command_name(name)) {
            return None;
        }
        // In `i, install`, the longer word is the name.
        if dialect.is_handwritten && names.len() == 2 && names[0].len() < names[1].len() {
            names.swap(0, 1);
        }
        let mut rest = &words[count..];
        // `remove (rm, del)`
        if let Some(aliases) = rest
            .first()
            .and_then(|word| enclosed(word, '('))
            .filter(|inside| !inside.contains(['|', '<']))
        {
            names.extend(aliases.split(',').map(str::trim).filter(|alias| is_command_name(alias)));
            rest = &rest[1..];
        }
        // After a long synopsis, one space may lead to the summary: `add <title> Add an item`.
        let starts_sentence = |pair: &[&str]| {
            let is_capitalised =
                pair[0].starts_with(char::is_uppercase) && pair[0].contains(char::is_lowercase);
            is_capitalised && !pair[0].contains(['=', '_', '.']) && is_command_name(pair[1])
        };
        let sentence = rest
            .windows(2)
            .position(starts_sentence)
            .filter(|at| *at > 0 && !is_command_name(rest[0]));
        let summary_start;
        (rest, summary_start) = rest.split_at(sentence.unwrap_or(rest.len()));
        let plain: Vec<String> = rest
            .iter()
            .take_while(|word| is_command_name(word))
            .map(|word| (*word).into())
            .collect();
        // Prose, such as "Run it with a name.", and examples, such as `shop add lamp`, are no commands.
        let is_capitalised = names[0].starts_with(char::is_uppercase)
            && (dialect.is_handwritten || !rest.is_empty());
        let is_sentence = is_capitalised
            || plain.len() > 3
            || row.head.ends_with('.') && !row.head.ends_with("..");
        let is_example = context.is_program(names[0]) && skipped == 0 && dialect.is_handwritten;
        if is_sentence
            || is_example
            || (row.prose.is_empty() && !plain.is_empty() && dialect.is_handwritten)
        {
            return None;
        }
        let mut command = stub(names[0]);
        command.aliases = names[1..].iter().map(|alias| (*alias).into()).collect();
        let mut listed =
            Self { command, words: plain, synopsis: rest.join(" "), is_default, is_term };
        listed.read_summary(&unwrap_lines(
            summary_start.iter().copied().chain(row.prose.iter().map(String::as_str)),
        ));
        Some(listed)
    }

    /// Takes `[aliases: a, b]` and `[default]` off the end of the summary.
    fn read_summary(&mut self, mut summary: &str) {
        // `ed   (or edit) - Edit a file`
        if let Some((alias, rest)) = summary
            .strip_prefix("(or ")
            .and_then(|it| it.split_once(')'))
            .filter(|(it, _)| is_command_name(it))
        {
            self.command.aliases.push(alias.into());
            summary = rest.trim_start_matches([' ', '-']);
        }
        while let Some(at) = summary.rfind(['[', '(']).filter(|_| summary.ends_with([']', ')'])) {
            let Some((tag, "")) = leading_group(&summary[at..]) else { break };
            match tag.split_once(": ") {
                Some(("alias" | "aliases" | "default alias" | "default aliases", names)) => {
                    let names =
                        names.split(',').map(str::trim).filter(|name| is_command_name(name));
                    self.command.aliases.extend(names.map(str::to_owned));
                }
                None if tag == "default" => self.is_default = true,
                _ => break,
            }
            summary = summary[..at].trim_end();
        }
        self.command.summary = summary.into();
    }
}

/// Makes stubs of the rows, putting `cache clear` below `cache`.
fn nest(listed: Vec<Listed>, options: &PageOptions, dialect: &Dialect) -> Vec<Command> {
    let mut second_words = std::collections::HashMap::<String, Vec<String>>::new();
    for row in &listed {
        second_words
            .entry(row.command.name.clone())
            .or_default()
            .extend(row.words.first().cloned());
    }
    let mut root = Command::default();
    for mut row in listed {
        let seconds = &second_words[&row.command.name];
        let is_path = dialect.command_rows == CommandRows::Paths
            || seconds.iter().any(|word| Some(word) != seconds.first());
        let mut parent = &mut root;
        for word in row.words.iter().filter(|_| is_path) {
            let name = std::mem::replace(&mut row.command.name, word.clone());
            let group = Command { hidden: name == "help", ..Command::named(name) };
            parent = insert(parent, group);
            row.synopsis =
                row.synopsis.strip_prefix(word.as_str()).unwrap_or_default().trim_start().into();
        }
        let form = UsageLine::read(&row.synopsis, options, dialect);
        if dialect.is_handwritten {
            row.command.options = options.only_in(std::slice::from_ref(&form));
        }
        positionals::apply(&mut row.command, &[form], &[], options, dialect);
        row.command.unexplored &= !(row.is_default && dialect.shows_default_command);
        insert(parent, row.command);
    }
    root.subcommands
}

/// Adds `command` to `parent`, unless it has one of that name, and returns the one that it has.
pub(super) fn insert(parent: &mut Command, command: Command) -> &mut Command {
    let index = match parent.subcommands.iter().position(|known| known.name == command.name) {
        Some(index) => {
            let known = &mut parent.subcommands[index];
            known.unexplored |= command.unexplored;
            if known.summary.is_empty() {
                known.summary = command.summary;
            }
            index
        }
        None => {
            parent.subcommands.push(command);
            parent.subcommands.len() - 1
        }
    };
    &mut parent.subcommands[index]
}
