use serde::{Deserialize, Serialize};

use super::is_default;

/// Where an option stands among its command's words. Options of one position keep the order in
/// which they were sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Position {
    /// Before all else, even the positionals that precede the options.
    Leading,
    /// Before the other options, since it acts on what follows.
    First,
    /// Anywhere among the options.
    #[default]
    AsSent,
    /// After the other options, since it acts on what precedes.
    Last,
    /// After the positionals.
    Trailing,
}

/// Options whose order carries meaning. A client may reorder a call's keys, so these get one
/// parameter that is a list of words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sequence {
    /// That parameter's name.
    pub name: String,
    /// That parameter's description.
    pub description: String,
    /// The options, by key, in sets. Order matters between two sets, and not within one.
    pub sets: Vec<Vec<String>>,
    /// Where its words stand.
    #[serde(skip_serializing_if = "is_default")]
    pub position: Position,
    /// Words without a dash that it may hold, such as `!`.
    #[serde(skip_serializing_if = "is_default")]
    pub operators: Vec<String>,
    /// The words before and after it that make it one term among the other options.
    #[serde(skip_serializing_if = "is_default")]
    pub brackets: Option<[String; 2]>,
}

impl Sequence {
    /// The index of the set that holds the option with this key.
    pub(crate) fn set_of(&self, key: &str) -> Option<usize> {
        self.sets.iter().position(|set| set.iter().any(|member| member == key))
    }
}
