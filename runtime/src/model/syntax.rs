use serde::{Deserialize, Serialize};

use super::is_default;

/// How a value joins a flag of several letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LongValue {
    /// `--name value`.
    #[default]
    Separate,
    /// `--name=value`.
    Equals,
}

/// What a bare `--` means to the parser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DoubleDash {
    /// Nothing that we know of, so no positional may start with a dash.
    #[default]
    Unknown,
    /// The words after it are positionals, or a subcommand's name.
    EndsOptions,
    /// The words after it are positionals, even those that name a subcommand.
    EndsOptionsAndCommands,
}

/// A way in which a parser changes or acts on certain values, which must therefore be refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Hazard {
    /// A word that starts with this character names a file of further arguments.
    ArgumentFile(char),
    /// A value that is exactly `--` is dropped.
    DropsDoubleDash,
    /// Matching quotes around a value are removed.
    StripsQuotes,
    /// This word, as a positional or a detached value, has a meaning of its own.
    ReservedWord(String),
    /// A word that starts with this character is read as a flag, as one with a dash is.
    FlagPrefix(char),
    /// An option's value that starts with a dash is misread even when it is attached.
    DashedValue,
    /// The same, but only where the value is optional.
    DashedOptionalValue,
    /// On Windows, it expands wildcards, variables and a leading `~` in every word.
    ExpandsOnWindows,
}

/// How a command's parser reads its words. The default assumes the least.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Syntax {
    /// How a value joins a long flag.
    #[serde(skip_serializing_if = "is_default")]
    pub long_value: LongValue,
    /// A flag that needs a value takes the next word even if it starts with a dash.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_dashed_value: bool,
    /// A one-letter flag takes a value in the same word: `-xVALUE`.
    #[serde(skip_serializing_if = "is_default")]
    pub short_attaches: bool,
    /// A one-letter flag takes a value after `=`, and drops that sign: `-x=VALUE`.
    #[serde(skip_serializing_if = "is_default")]
    pub short_equals: bool,
    /// A flag whose value is optional takes the next plain word as its value.
    #[serde(skip_serializing_if = "is_default")]
    pub optional_takes_next: bool,
    /// Any switch is turned off by `--name=false`.
    #[serde(skip_serializing_if = "is_default")]
    pub switch_takes_false: bool,
    /// What `--` means.
    #[serde(skip_serializing_if = "is_default")]
    pub double_dash: DoubleDash,
    /// Negative numbers count as values and positionals, not as flags.
    #[serde(skip_serializing_if = "is_default")]
    pub negative_numbers: bool,
    /// Only the model's names and aliases select a subcommand: no prefix, and no unlisted alias.
    #[serde(skip_serializing_if = "is_default")]
    pub commands_are_exact: bool,
    /// A subcommand's name ends an option's list of values.
    #[serde(skip_serializing_if = "is_default")]
    pub commands_end_lists: bool,
    /// Another subcommand may follow the arguments of the first: `tool resize 2 rotate 90`.
    #[serde(skip_serializing_if = "is_default")]
    pub chains_commands: bool,
    /// It has no options, so every word is a positional as it stands.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) takes_any_word: bool,
    /// Values that cannot be delivered.
    #[serde(skip_serializing_if = "is_default")]
    pub hazards: Vec<Hazard>,
}

impl Syntax {
    /// What most parsers share: `--name=value`, `-xVALUE`, any word as a value, and `--` to end the options.
    pub(crate) fn standard() -> Self {
        Self {
            long_value: LongValue::Equals,
            takes_dashed_value: true,
            short_attaches: true,
            double_dash: DoubleDash::EndsOptions,
            ..Self::default()
        }
    }
}
