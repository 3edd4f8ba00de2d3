//! Makes commands of the entries that a page tags with a name and its arguments.

use std::collections::HashMap;

use super::options::opening;
use super::roff::{self, TaggedParagraph};
use crate::help::brackets::is_command_name;
use crate::help::dialect::Dialect;
use crate::help::options::PageOptions;
use crate::help::positionals;
use crate::help::usage::UsageLine;
use crate::model::{Command, Origin, Positional};

/// So many commands must show that a page, or one of its sections, lists them.
const MIN_COMMANDS: usize = 3;

/// The commands that the page of `group` documents, and that its help does not list.
pub(crate) fn documented_commands(source: &str, group: &Command) -> Vec<Command> {
    let page = roff::parse_tagged(source, true);
    let mut sections = HashMap::<&str, Vec<&TaggedParagraph>>::new();
    for entry in page.entries.iter().filter(|entry| is_command_name(name_of(entry))) {
        sections.entry(&entry.section).or_default().push(entry);
    }
    let has_list = group.is_group();
    let has_heading =
        page.lines.iter().any(|(section, _)| matches!(&**section, "COMMANDS" | "SUBCOMMANDS"));
    let lists_commands = |(section, entries): (&str, &Vec<&TaggedParagraph>)| {
        if has_list {
            let known =
                entries.iter().filter(|entry| group.subcommand(name_of(entry)).is_some()).count();
            known >= MIN_COMMANDS && known * 2 >= entries.len()
        } else {
            // Settings are tagged in the same way, but take no flags.
            let with_flags = entries.iter().filter(|entry| entry.head.contains("[-")).count();
            has_heading
                && (matches!(section, "COMMANDS" | "SUBCOMMANDS") || with_flags * 2 > entries.len())
        }
    };
    sections.retain(|section, entries| lists_commands((section, entries)));
    let mut commands: Vec<Command> = Vec::new();
    for entry in page.entries.iter().filter(|entry| sections.contains_key(&*entry.section)) {
        let name = name_of(entry);
        if is_command_name(name)
            && name != "help"
            && group.subcommand(name).is_none()
            && commands.iter().all(|it| it.name != name)
        {
            commands.push(command(entry, group));
        }
    }
    if has_list || commands.len() >= MIN_COMMANDS { commands } else { Vec::new() }
}

fn name_of(entry: &TaggedParagraph) -> &str {
    entry.head.split([' ', ',']).next().unwrap_or_default()
}

fn command(entry: &TaggedParagraph, group: &Command) -> Command {
    let (name, dialect) = (name_of(entry), &Dialect::HANDWRITTEN);
    let mut command = Command {
        syntax: group.syntax.clone(),
        origins: vec![Origin::Manual],
        ..Command::named(name)
    };
    let prose = entry.prose.first().map_or("", String::as_str);
    let (alias, prose) =
        prose.strip_prefix("(alias: ").and_then(|it| it.split_once(')')).unwrap_or(("", prose));
    command.aliases.extend(is_command_name(alias).then(|| alias.to_owned()));
    command.summary = opening(prose);
    // `add, put NAME` may be two names or two commands, so nothing is said of their arguments.
    let arguments = entry.head[name.len()..].strip_prefix(' ').unwrap_or_default();
    let mut options = PageOptions::default();
    let form = UsageLine::read(arguments, &options, dialect);
    form.flags.iter().for_each(|flag| options.add_from_usage(flag, dialect));
    command.options = options.clone().finish();
    positionals::apply(&mut command, &[form], &[], &options, dialect);
    if command.positionals.is_empty() && command.options.is_empty() {
        command.positionals.push(Positional::unnamed());
    }
    command
}
