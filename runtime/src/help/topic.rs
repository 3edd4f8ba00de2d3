//! Tells from a heading what its section holds.

/// What a heading announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// What the command does, or text under no heading.
    Prose,
    Options,
    Commands,
    Arguments,
    Aliases,
    /// Examples, variables and the like, whose rows only look like options or commands.
    Aside,
    /// A heading of the author's own, such as "Output control".
    Other,
}

pub(super) fn topic(title: &str) -> Topic {
    let title = title.split(" (").next().unwrap_or(title);
    let words: Vec<&str> = title.split(|char: char| !char.is_alphanumeric()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let lists_commands = has(&["commands", "subcommands", "subgroups"])
        || matches!(title, "command" | "subcommand" | "topics" | "groups" | "available services");
    if has(&["example", "examples"]) || title.starts_with("additional help") {
        Topic::Aside
    } else if matches!(title, "" | "description" | "name" | "about" | "overview") {
        Topic::Prose
    } else if has(&["options", "flags", "switches"]) || title == "optional arguments" {
        Topic::Options
    } else if lists_commands && !title.contains("help topics") {
        Topic::Commands
    } else if has(&["arguments", "positionals", "positional", "args", "parameters"]) {
        Topic::Arguments
    } else if matches!(title, "aliases" | "alias") {
        Topic::Aliases
    } else if has(&["variables", "topics", "codes", "guides"])
        || matches!(title, "environment" | "see also" | "learn more" | "exit status" | "files")
    {
        Topic::Aside
    } else {
        Topic::Other
    }
}
