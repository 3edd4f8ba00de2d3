use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;

use super::read::ReadTerms;

/// What a tool does to the world. Each is declared or enforced, never guessed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Annotations {
    /// It changes nothing. Clients may skip approval for such tools.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: Option<bool>,
    /// It may destroy something.
    #[serde(skip_serializing_if = "is_default")]
    pub destructive: Option<bool>,
    /// Calling it again with the same arguments changes nothing more.
    #[serde(skip_serializing_if = "is_default")]
    pub idempotent: Option<bool>,
    /// It reaches beyond this machine.
    #[serde(skip_serializing_if = "is_default")]
    pub open_world: Option<bool>,
}

/// What an author or owner declared about one command's tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The command, and all below it, is unreachable by any route.
    #[serde(skip_serializing_if = "is_default")]
    pub skip: bool,
    /// The tool's whole name, in place of `{app}_{path}`.
    #[serde(skip_serializing_if = "is_default")]
    pub tool_name: Option<String>,
    /// The tool's name for people.
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// The tool's description, in place of the command's own words.
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// What the tool does to the world.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: Annotations,
    /// The person is asked before the command, or any below it, runs.
    #[serde(skip_serializing_if = "is_default")]
    pub confirm: bool,
    /// Exit statuses that count as success; empty means 0 alone.
    #[serde(skip_serializing_if = "is_default")]
    pub success_codes: Vec<i32>,
    /// The time after which a call is ended, in place of the server's own setting.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout_secs: Option<f64>,
    /// The JSON Schema of what the command prints.
    #[serde(skip_serializing_if = "is_default")]
    pub output_schema: Option<Value>,
    /// Its program's help shows it before most others, or its profile lists it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) everyday: Option<bool>,
    /// The flags of the options that most calls need.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) common: Option<Vec<String>>,
    /// It is a project's task, which its group's own tool can run by name too.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_task: bool,

    /// It waits for a person, unless its input answers for one.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) needs_terminal: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) read: ReadTerms,
}

impl Settings {
    pub(crate) fn is_destructive(&self) -> bool {
        self.annotations.destructive == Some(true)
    }

    /// Whether some or all of its uses are declared to be reads.
    pub(crate) fn may_read(&self) -> bool {
        self.annotations.read_only == Some(true) || self.read.can_read
    }
}
