//! The further pages that a page of help may lead to.

/// Another page that tells more about the same command. Arguments follow the command's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Pointer {
    /// A fuller help: `--help all`.
    Fuller(Vec<String>),
    /// A fuller help, printed by `help` and then the command's path.
    HelpCommand,
    /// The same, where this page may be that of the group's default command, which has this name.
    Group(String),
    /// The options that all commands take: `help flags`.
    GlobalOptions(Vec<String>),
    /// More of its options, in a topic. These words do not follow its path: `help testflag`.
    Topic(Vec<String>),
    /// A longer list of commands: `help -a`.
    Commands(Vec<String>),
    /// The choices of its one positional, which are commands if they have help of their own.
    Choices(Vec<String>),
    /// How many values this flag takes, which the parser tells only when they are missing.
    ValueCount(String),
}
