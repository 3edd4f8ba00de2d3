//! Version 1 of the file format.
//!
//! Users keep these files, so a key is never renamed or given another meaning. The doc comments
//! become the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::{Options, WrapOptions};
use crate::frameworks;
use crate::model::is_default;

/// The newest format that this build reads, and the one that it writes.
pub(super) const VERSION: i64 = 1;

/// Corrections to what cli2mcp learns about a program, or a whole description of it.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "cli2mcp spec file")]
pub(super) struct File {
    /// The version of the format.
    #[schemars(range(min = 1, max = VERSION))]
    pub version: i64,
    /// The program to serve: a name on PATH, or a path relative to this file.
    pub program: Option<String>,
    /// Arguments that follow the program in every call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed_args: Vec<String>,
    /// The file describes the whole program, which is then never probed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub complete: bool,
    /// In a complete file: how many of the fixed arguments lead to the root command.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed_path_length: usize,
    /// In a complete file: the names of the commands among those.
    pub fixed_path: Option<Vec<String>>,
    /// Ask for help in a scratch folder that holds these files, by relative path and contents, for a
    /// program whose help depends on where it starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub probe_files: BTreeMap<String, String>,
    /// What an agent should know first, in place of the server's usual words.
    pub instructions: Option<String>,
    /// The commands to list as tools of their own when all cannot be, the most needed first.
    pub everyday: Option<Vec<String>>,
    /// Where a project keeps the tasks that the program runs by name. Each becomes a command.
    pub tasks: Option<TasksEntry>,
    /// The options of `wrap`, named as their flags are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: OptionsTable,
    /// The commands to change or add, parents first.
    #[serde(default, rename = "command", skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandEntry>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct OptionsTable {
    #[serde(flatten)]
    pub wrap: WrapOptions,
    #[serde(flatten)]
    pub serve: Options,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct TasksEntry {
    /// How they are written.
    pub notation: NotationEntry,
    /// The names of the file. The first that exists counts.
    pub files: Vec<String>,
    /// It is also looked for in the folders above the project's.
    #[serde(default)]
    pub upward: bool,
    /// The commands after which a task is named, if not the program itself.
    #[serde(default)]
    pub under: Vec<String>,
    /// For a justfile: the arguments that print it as JSON.
    #[serde(default)]
    pub ask: Vec<String>,
    /// The flag with which fixed arguments may name another file.
    pub file_option: Option<String>,
    /// The flag with which fixed arguments may name another folder.
    pub folder_option: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum NotationEntry {
    Makefile,
    Justfile,
    PackageJson,
}
/// One command. A key that is left out keeps what was learned.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct CommandEntry {
    /// The words that select it, such as `pr list`; `.` for the program itself.
    pub path: String,
    /// Further commands for which all of this entry holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    /// Its place among the file's entries, which it shares with those made from `also`.
    #[serde(skip)]
    pub index: usize,
    /// Add the command if it was not found. In a complete file, a `summary` does that too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub add: bool,
    /// Other words that select it.
    pub aliases: Option<Vec<String>>,
    /// One line on what it does.
    pub summary: Option<String>,
    /// What its help says after the summary.
    pub details: Option<String>,
    /// Command lines that show its use.
    pub examples: Option<Vec<String>>,
    /// The tool's description, in place of the summary and details.
    pub description: Option<String>,
    /// The tool's whole name.
    pub tool_name: Option<String>,
    /// The tool's name for people.
    pub title: Option<String>,
    /// Give it no tool.
    pub hidden: Option<bool>,
    /// Refuse it, and all below it, whichever tool asks.
    pub skip: Option<bool>,
    /// Ask the person before it, or any command below it, runs.
    pub confirm: Option<bool>,
    /// It changes nothing. Clients may then skip approval, and the kernel holds a wrapped program to it.
    pub read_only: Option<bool>,
    /// Some of its uses change nothing. The read tool runs those, and its own tool stays as it is.
    pub can_read: Option<bool>,
    /// What the reads at and below it may be sent, and what they need.
    pub read: Option<ReadEntry>,
    /// It may destroy something.
    pub destructive: Option<bool>,
    /// Calling it again with the same arguments changes nothing more.
    pub idempotent: Option<bool>,
    /// It reaches beyond this machine.
    pub open_world: Option<bool>,
    /// It is a project's task, which its group's own tool can run by name too.
    pub task: Option<bool>,
    /// The commands that it runs too. Excluding or confirming one of those then covers it.
    pub runs: Option<Vec<String>>,
    /// It waits for a person, so a typed call is refused unless it has `stdin_text`.
    pub needs_terminal: Option<bool>,
    /// Its program's help shows it before most others. That counts where `everyday` is not given.
    pub prominent: Option<bool>,
    /// The flags of the options that most calls need, which are listed before any other.
    pub common: Option<Vec<String>>,
    /// The exit statuses that count as success, such as `[0, 1]` for grep.
    pub success_codes: Option<Vec<i32>>,
    /// End a call after this many seconds.
    pub timeout: Option<f64>,
    /// The JSON Schema of what it prints, as a table or as JSON text.
    pub output_schema: Option<Value>,
    /// It is a group that also does work when no subcommand is named.
    pub runs_alone: Option<bool>,
    /// The subcommand that runs when none is named.
    pub default_subcommand: Option<String>,
    /// Nothing is known about it but its name.
    pub unexplored: Option<bool>,
    /// The framework from whose own objects these facts were read. They are then relied on more.
    pub read_from: Option<String>,
    /// The arguments that print its help, with its own path.
    pub help_args: Option<Vec<String>>,
    /// Sets of positionals that are accepted although earlier ones are absent.
    pub forms: Option<Vec<Vec<String>>>,
    /// Its usage lines as far as any `--`, each a list of `LABEL`, `[LABEL]`, `LABEL...` and `[LABEL]...`,
    /// and of the flags that select the line, as `-d|-D`. The first that has room for a call's words
    /// must put each in the place that it was sent for.
    pub usage: Option<Vec<Vec<String>>>,
    /// The labels of all its positionals, in order. Others are removed, and missing ones added.
    pub positionals: Option<Vec<String>>,
    /// Constraints between its parameters, by flag or positional label.
    pub rules: Option<Vec<RuleEntry>>,
    /// How its parser, and that of the commands below it, reads a command line.
    pub syntax: Option<SyntaxEntry>,
    /// The options and positionals to change or add.
    #[serde(default, rename = "parameter", skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<ParameterEntry>,
    /// Options whose order carries meaning.
    #[serde(default, rename = "sequence", skip_serializing_if = "Vec::is_empty")]
    pub sequences: Vec<SequenceEntry>,
}

/// The terms of reads. A parameter is named by a flag, or by a positional's label. A path may start
/// with `~` or `$NAME`. Lists add to those of the commands above, and of a profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ReadEntry {
    /// The only parameters of its own that this command takes as a read.
    pub only: Option<Vec<String>>,
    /// The parameters that make a call more than a read.
    #[serde(skip_serializing_if = "is_default")]
    pub except: Vec<String>,
    /// The values that do, as patterns by parameter, or by `*` for all. In a pattern `*` is any text,
    /// and case is ignored. The last that fits decides, and one that starts with `!` lets the value pass.
    #[serde(skip_serializing_if = "is_default")]
    pub except_values: BTreeMap<String, Vec<String>>,
    /// A read may use sockets. Without this key, `open-world` decides.
    pub network: Option<bool>,
    /// The folders that a read may write.
    #[serde(skip_serializing_if = "is_default")]
    pub caches: Vec<String>,
    /// The credential stores that a read may open.
    pub credentials: Option<Vec<String>>,
    /// Patterns for the secret variables that a read is given.
    pub variables: Option<Vec<String>>,
    /// The only other programs that a read may start: names on PATH, or paths from the program's folder.
    pub programs: Option<Vec<String>>,
    /// Variables to set for a read. A value may start with `$TMPDIR`.
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// This command is no read where the kernel cannot hold it to that, as in a profile.
    pub needs_sandbox: Option<bool>,
}
/// Options whose order carries meaning. They get one parameter that is a list of words.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct SequenceEntry {
    /// That parameter's name.
    pub name: String,
    /// That parameter's description.
    pub description: String,
    /// The options, by flag, in sets. Options of two sets can be sent as parameters of their own
    /// only if they differ in `position`, and are sent in that order.
    pub sets: Vec<Vec<String>>,
    /// Where the list's words stand.
    pub position: Option<PositionEntry>,
    /// Words without a dash that the list may hold, such as `!`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub operators: Vec<String>,
    /// The words to write before and after the list, such as `["(", ")"]`.
    pub brackets: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum PositionEntry {
    /// Before all else, even a positional with `before-options`.
    Leading,
    /// Before the other options.
    First,
    /// Among the options, in the order in which they were sent.
    AsSent,
    /// After the other options.
    Last,
    /// After the positionals.
    Trailing,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RuleEntry {
    /// No two of these may be given together.
    AtMostOne(Vec<String>),
    /// One of these, or more, must be given.
    AtLeastOne(Vec<String>),
}

/// An option, selected by `flag`, or a positional, selected by `positional`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ParameterEntry {
    /// Any flag of the option, with its dashes.
    pub flag: Option<String>,
    /// The positional's label, such as `FILE`. One that is added comes last.
    pub positional: Option<String>,
    /// Add the parameter if it was not found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub add: bool,
    /// The option's other flags. When this is given, `flag` is the one that is sent.
    pub aliases: Option<Vec<String>>,
    /// Flags that turn the option off, such as `--no-cache`.
    pub negations: Option<Vec<String>>,
    /// The name that callers use.
    pub name: Option<String>,
    /// What the program's help says about it. The schema shows the start of this.
    pub help: Option<String>,
    /// What the schema says about it, in full, in place of `help`.
    pub description: Option<String>,
    /// How many values it takes.
    pub takes: Option<Takes>,
    /// It takes exactly this many values.
    pub count: Option<usize>,
    /// With `takes = "many"`: the fewest values.
    pub min_count: Option<usize>,
    /// With `takes = "many"`: the most values.
    pub max_count: Option<usize>,
    /// The option may be given several times.
    pub repeats: Option<bool>,
    /// The type of each value.
    pub r#type: Option<Type>,
    /// With `count`: the type at each place, where these differ.
    pub types: Option<Vec<Type>>,
    /// Text that is not of that type, such as `10k`, is passed on for the program to judge.
    pub accepts_text: Option<bool>,
    /// The value is JSON that fits this schema, given as a table or as JSON text.
    pub json_schema: Option<Value>,
    /// The placeholder for its value, such as `KEY=VALUE`.
    pub value_name: Option<String>,
    /// The only values that are accepted; `[]` for any.
    pub choices: Option<Vec<String>>,
    /// Values to name in its description. Unlike `choices`, they rule nothing out.
    pub suggestions: Option<Vec<String>>,
    /// What each choice means.
    pub choice_descriptions: Option<BTreeMap<String, String>>,
    /// The smallest number accepted; in quotes if it is too large for TOML.
    pub minimum: Option<Value>,
    /// The largest number accepted; in quotes if it is too large for TOML.
    pub maximum: Option<Value>,
    /// The character at which the program splits a value; `csv`, `csv-pairs` or `perhaps-csv`; or `""` for none.
    pub delimiter: Option<String>,
    /// The value is kept out of audit logs.
    pub secret: Option<bool>,
    /// What applies when it is absent. It is shown, never sent.
    pub default: Option<Value>,
    /// The default as JSON text, where TOML cannot hold it.
    pub default_json: Option<String>,
    /// A value that is always sent, and that callers neither see nor override.
    pub pin: Option<Value>,
    /// Every call must give it.
    pub required: Option<bool>,
    /// Leave it out of the schema.
    pub hidden: Option<bool>,
    /// The option waits for a person, so a typed call is refused unless it has `stdin_text`.
    pub needs_terminal: Option<bool>,
    /// The option is accepted by name, but listed only with `--tools all`.
    pub rare: Option<bool>,
    /// The option's value can set any other, so it is refused wherever one of those is denied or pinned.
    pub sets_others: Option<bool>,
    /// A plain word after the positionals sets the option too.
    pub by_place: Option<bool>,
    /// Refuse the option, whichever tool asks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: bool,
    /// Subcommands accept the option too, after their own name.
    pub global: Option<bool>,
    /// Subcommands do not inherit the option.
    pub local: Option<bool>,
    /// The option goes on taking the plain words after it, even when written `--x=v`.
    pub greedy: Option<bool>,
    /// The option takes its value only when attached, as in `--x=v`.
    pub attached_only: Option<bool>,
    /// The option's values may start with a dash.
    pub takes_dashed_values: Option<bool>,
    /// The option's values may be negative numbers.
    pub takes_negative_numbers: Option<bool>,
    /// The option's list may take even the flags after it, so it is written at the end of the line.
    pub runs_on: Option<bool>,
    /// Where the option stands.
    pub position: Option<PositionEntry>,
    /// The word that ends its list of values, such as `;`.
    pub terminator: Option<String>,
    /// Last values that end the option's list by themselves, such as `["{}", "+"]`.
    pub closing_words: Option<Vec<String>>,
    /// For an ancestor's option that is pinned here: how many words of the path come before it.
    pub written_at: Option<usize>,
    /// `--` is written before the positional.
    pub after_separator: Option<bool>,
    /// The positional takes every remaining word as it is.
    pub takes_rest: Option<bool>,
    /// The positional stands in for unknown ones, and goes when a correction names any. With
    /// `takes-rest` it holds any words, as `extra_args` does.
    pub stand_in: Option<bool>,
    /// The positional is another command with its arguments, so no option may follow it.
    pub runs_command: Option<bool>,
    /// The options end at the positional before this one, so its words may look like flags.
    pub passed_on: Option<bool>,
    /// The positional is written before the options.
    pub before_options: Option<bool>,
    /// The positional is written before the subcommand's name.
    pub before_subcommand: Option<bool>,
    /// Options that take the positional's place when given.
    pub replaced_by: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Takes {
    /// It is a switch.
    Nothing,
    /// Exactly one value.
    One,
    /// One value, or none.
    Optional,
    /// Any number of separate words.
    Many,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Type {
    String,
    Integer,
    Number,
    Boolean,
}

/// How a parser reads a command line. A key that is left out is inherited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct SyntaxEntry {
    /// Start from what this parser does.
    pub like: Option<Parser>,
    /// Write `--name=value` rather than `--name value`.
    pub long_equals: Option<bool>,
    /// A flag takes the next word as its value even if it starts with a dash.
    pub takes_dashed_value: Option<bool>,
    /// `-xVALUE` is accepted.
    pub short_attaches: Option<bool>,
    /// `-x=VALUE` is accepted, and the sign is dropped.
    pub short_equals: Option<bool>,
    /// A flag whose value is optional takes the next plain word.
    pub optional_takes_next: Option<bool>,
    /// `--name=false` turns a switch off.
    pub switch_takes_false: Option<bool>,
    /// What `--` means.
    pub double_dash: Option<Separator>,
    /// Negative numbers are values, not flags.
    pub negative_numbers: Option<bool>,
    /// Only the listed names and aliases select a subcommand.
    pub commands_are_exact: Option<bool>,
    /// A subcommand's name ends an option's list of values.
    pub commands_end_lists: Option<bool>,
    /// Another subcommand may follow the arguments of the first.
    pub chains_commands: Option<bool>,
    /// It has no options, so every word is a positional, even one with a dash.
    pub takes_any_word: Option<bool>,
    /// Ways in which the parser changes or acts on values, which are then refused.
    pub hazards: Option<Vec<HazardEntry>>,
}

/// The name of a framework.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Parser(pub &'static str);

impl<'de> Deserialize<'de> for Parser {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = frameworks::NAMES.iter().find(|known| **known == name);
        known
            .map(|name| Self(name))
            .ok_or_else(|| serde::de::Error::unknown_variant(&name, frameworks::NAMES))
    }
}

impl JsonSchema for Parser {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Parser".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": frameworks::NAMES})
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Separator {
    /// Nothing, so no positional may start with a dash.
    Unknown,
    /// The words after it are positionals, or a subcommand's name.
    EndsOptions,
    /// The words after it are positionals.
    EndsOptionsAndCommands,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum HazardEntry {
    /// A word that starts with this character names a file of further arguments.
    ArgumentFile(char),
    /// A value that is exactly `--` is dropped.
    DropsDoubleDash,
    /// Matching quotes around a value are removed.
    StripsQuotes,
    /// This word has a meaning of its own.
    ReservedWord(String),
    /// A word that starts with this character is read as a flag.
    FlagPrefix(char),
    /// An option's value that starts with a dash is misread even when it is attached.
    DashedValue,
    /// The same, but only where the value is optional.
    DashedOptionalValue,
    /// On Windows, it expands wildcards, variables and a leading `~` in every word.
    ExpandsOnWindows,
}
