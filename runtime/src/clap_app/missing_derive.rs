//! Finds settings that the root cannot see, because a type on the way to them lacks the derive.
//!
//! Each type with settings registers itself at link time. A program may hold several apps, so a
//! registered type counts as lost only where its arguments or commands turn up in this one.

use clap::builder::Str;
use clap::{Arg, Command, Id};

use super::metadata::Metadata;
use crate::Error;

/// A type that has `#[mcp]` settings.
pub struct Declaring {
    pub path: &'static str,
    pub has_handler: bool,
    /// What the type adds to a command.
    pub shape: fn() -> Command,
}

inventory::collect!(Declaring);

pub fn shape_of_struct<T: clap::Args>() -> Command {
    T::augment_args(Command::new(""))
}

pub fn shape_of_enum<T: clap::Subcommand>() -> Command {
    T::augment_subcommands(Command::new(""))
}

pub fn shape_of_names(arguments: &[Id], commands: &[Str]) -> Command {
    let commands = commands.iter().cloned().map(Command::new);
    Command::new("").args(arguments.iter().cloned().map(Arg::new)).subcommands(commands)
}

pub(super) fn any_handler_is_linked() -> bool {
    inventory::iter::<Declaring>().any(|declaring| declaring.has_handler)
}

/// Fails if `built`, the app's command, holds a type with settings that `metadata` does not.
pub(super) fn check(built: &Command, metadata: &Metadata) -> Result<(), Error> {
    let shapes =
        inventory::iter::<Declaring>().map(|declaring| (declaring.path, (declaring.shape)()));
    search(built, Some(metadata), &[], &shapes.collect::<Vec<_>>())
}

fn search(
    command: &Command,
    metadata: Option<&Metadata>,
    foreign_above: &[&str],
    shapes: &[(&str, Command)],
) -> Result<(), Error> {
    let foreign = metadata.map_or(foreign_above, |metadata| &metadata.foreign_types);
    let is_lost = |(path, shape): &&(&str, Command)| {
        !foreign.is_empty()
            && metadata.is_none_or(|metadata| !metadata.derived_types.contains(path))
            && contains(command, shape)
    };
    if let Some((path, _)) = shapes.iter().find(is_lost) {
        let foreign =
            foreign.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ");
        return Err(Error::new(format!(
            "the #[mcp] settings of `{path}` would be lost: it is reached through {foreign}, \
             which lacks the derive"
        ))
        .hint(format!("add #[derive(McpTools)] to {foreign}, and to each type between the two")));
    }
    let is_generated =
        |sub: &Command| sub.get_name() == "help" && !command.is_disable_help_subcommand_set();
    command.get_subcommands().filter(|sub| !is_generated(sub)).try_for_each(|sub| {
        let inner = metadata.and_then(|metadata| metadata.find_subcommand(sub.get_name()));
        search(sub, inner, foreign, shapes)
    })
}

/// Clap names a group after each struct, which tells apart structs that have the same fields.
fn contains(command: &Command, shape: &Command) -> bool {
    let has_argument = |arg: &Arg| command.get_arguments().any(|it| it.get_id() == arg.get_id());
    let has_subcommand = |wanted: &Command| {
        command.find_subcommand(wanted.get_name()).is_some_and(|sub| {
            wanted.get_about().is_none_or(|about| sub.get_about() == Some(about))
                && contains(sub, wanted)
        })
    };
    shape.get_arguments().all(has_argument)
        && shape
            .get_groups()
            .all(|group| command.get_groups().any(|it| it.get_id() == group.get_id()))
        && shape.get_subcommands().all(has_subcommand)
}
