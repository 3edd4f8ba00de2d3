//! Symfony Console, which describes all its commands in JSON.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::framework::{Dump, Framework};
use crate::model::{Arity, Command, Opt, Positional, Repeat};

pub(super) const FRAMEWORK: Framework = Framework {
    name: "symfony",
    // Its pages go to the framework that copies it.
    syntax: super::cleo::FRAMEWORK.syntax,
    dump: Some(Dump {
        interpreter: "php",
        // Asked for help without a command, it describes its `list` command.
        is_offered: |page| {
            ["  list [", "--format=FORMAT", "Do not ask any interactive question"]
                .iter()
                .all(|mark| page.contains(mark))
        },
        args: &["list", "--format=json"],
        read,
    }),
    ..Framework::BASE
};

#[derive(Deserialize)]
struct Application {
    commands: Vec<DumpedCommand>,
}

#[derive(Deserialize)]
struct DumpedCommand {
    name: String,
    description: Option<String>,
    help: Option<String>,
    /// Its synopsis, its examples and its aliases.
    usage: Vec<String>,
    definition: Definition,
    #[serde(default)]
    hidden: bool,
}

#[derive(Deserialize)]
struct Definition {
    #[serde(deserialize_with = "values")]
    arguments: Vec<DumpedArgument>,
    #[serde(deserialize_with = "values")]
    options: Vec<DumpedOption>,
}

#[derive(Deserialize)]
struct DumpedArgument {
    name: String,
    description: String,
    is_required: bool,
    is_array: bool,
}

#[derive(Deserialize)]
struct DumpedOption {
    name: String,
    /// Such as `-v|-vv|-vvv`.
    shortcut: String,
    description: String,
    accept_value: bool,
    is_value_required: bool,
    is_multiple: bool,
}

/// Defaults are left out, since nothing tells which of them came from the user's settings.
fn read(printed: &str) -> Option<Command> {
    // A program may print a warning before it, or after.
    let json = &printed[printed.find("{\"")?..];
    let application =
        Application::deserialize(&mut serde_json::Deserializer::from_str(json)).ok()?;
    let mut subcommands: Vec<_> = application.commands.into_iter().map(command).collect();
    let mut options = subcommands.first()?.options.clone();
    options.retain(|option| subcommands.iter().all(|sub| sub.options.contains(option)));
    for sub in &mut subcommands {
        sub.options.retain(|option| !options.contains(option));
    }
    options.iter_mut().for_each(|option| option.global = true);
    Some(Command {
        options,
        subcommands,
        help_args: vec!["list".into()],
        syntax: (FRAMEWORK.syntax)(),
        ..Command::default()
    })
}

fn command(dumped: DumpedCommand) -> Command {
    let DumpedCommand { name, description, help, usage, definition, hidden } = dumped;
    let is_alias = |line: &String| *line != name && !line.contains(' ');
    // Before version 5.1, the argument that names the command is among its own.
    let is_own = |(at, it): &(usize, DumpedArgument)| {
        *at > 0 || it.name != "command" || it.description != "The command to execute"
    };
    let arguments = definition.arguments.into_iter().enumerate().filter(is_own);
    Command {
        aliases: usage.into_iter().filter(is_alias).collect(),
        summary: plain(&description.unwrap_or_default()),
        description: plain(&help.unwrap_or_default()),
        options: definition.options.into_iter().map(option).collect(),
        positionals: arguments.map(|(_, argument)| positional(argument)).collect(),
        hidden,
        // It may pass `--help` on to whatever a command runs.
        help_args: vec!["help".into(), name.clone()],
        syntax: (FRAMEWORK.syntax)(),
        ..Command::named(name)
    }
}

fn option(dumped: DumpedOption) -> Opt {
    let letters = dumped.shortcut.split('|').filter(|flag| flag.chars().count() == 2);
    let arity = match (dumped.accept_value, dumped.is_value_required) {
        (false, _) => Arity::Switch,
        (true, true) => Arity::One,
        (true, false) => Arity::Optional,
    };
    Opt {
        help: plain(&dumped.description),
        repeat: if dumped.is_multiple { Repeat::Yes } else { Repeat::No },
        ..Opt::new([dumped.name.as_str()].into_iter().chain(letters), arity)
    }
}

fn positional(dumped: DumpedArgument) -> Positional {
    let list = Arity::Many { min: dumped.is_required.into(), max: None };
    Positional {
        help: plain(&dumped.description),
        arity: if dumped.is_array { list } else { Arity::One },
        required: dumped.is_required,
        ..Positional::labelled(dumped.name)
    }
}

/// Without tags such as `<info>` and `<fg=red>`. A placeholder such as `<name>` stays.
fn plain(text: &str) -> String {
    let is_style = |tag: &str| {
        let name = tag.trim_start_matches('/').split('=').next().unwrap_or_default();
        ["", "info", "comment", "question", "error", "warning", "fg", "bg", "options", "href"]
            .contains(&name)
    };
    let mut pieces = text.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |shown, piece| match piece.split_once('>') {
        Some((tag, rest)) if is_style(tag) => shown + rest,
        _ => shown + "<" + piece,
    })
}

/// The values of an object, in their order. PHP writes an empty one as `[]`.
fn values<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    struct Values<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Values<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("an object or an array")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<T>, A::Error> {
            let entries = std::iter::from_fn(|| map.next_entry::<String, T>().transpose());
            entries.map(|entry| entry.map(|(_, value)| value)).collect()
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            std::iter::from_fn(|| items.next_element().transpose()).collect()
        }
    }

    from.deserialize_any(Values(PhantomData))
}
