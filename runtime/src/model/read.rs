use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_default;

/// What a declaration says of the reads at and below one command. Parameters are named by a flag
/// or by a positional's label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReadTerms {
    /// The read tool runs this command, though its own tool may do more.
    #[serde(skip_serializing_if = "is_default")]
    pub can_read: bool,
    /// This command is a read only where the kernel can hold it to that.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_sandbox: bool,
    /// The only parameters of its own that this command takes as a read.
    #[serde(skip_serializing_if = "is_default")]
    pub only: Option<Vec<String>>,
    /// The parameters that make a call more than a read.
    #[serde(skip_serializing_if = "is_default")]
    pub except: Vec<String>,
    /// The same for values, as patterns by parameter. `*` stands for every parameter.
    #[serde(skip_serializing_if = "is_default")]
    pub except_values: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub needs: ReadNeeds,
}

/// What a read may use beyond ordinary files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReadNeeds {
    #[serde(skip_serializing_if = "is_default")]
    pub network: Option<bool>,
    /// The folders that it may write.
    #[serde(skip_serializing_if = "is_default")]
    pub caches: Vec<String>,
    /// The credential stores that are its own; `None` for those that bear the program's name.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: Option<Vec<String>>,
    /// Patterns for the secret variables that are its own.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: Option<Vec<String>>,
    /// The other programs that it may start; `None` for any.
    #[serde(skip_serializing_if = "is_default")]
    pub programs: Option<Vec<String>>,
    /// Variables to set.
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
}

impl ReadTerms {
    /// Takes over what holds for the commands below `above`.
    pub fn inherit(&mut self, above: &Self) {
        self.except.extend_from_slice(&above.except);
        for (name, patterns) in &above.except_values {
            self.except_values.entry(name.clone()).or_default().splice(..0, patterns.clone());
        }
        let own = std::mem::replace(&mut self.needs, above.needs.clone());
        self.needs.add(&own);
    }
}

impl ReadNeeds {
    /// Lists add up, and `more` decides the rest.
    pub fn add(&mut self, more: &Self) {
        self.network = more.network.or(self.network);
        self.caches.extend_from_slice(&more.caches);
        for (list, more) in [
            (&mut self.credentials, &more.credentials),
            (&mut self.variables, &more.variables),
            (&mut self.programs, &more.programs),
        ] {
            if let Some(more) = more {
                list.get_or_insert_default().extend_from_slice(more);
            }
        }
        self.env.extend(more.env.clone());
    }
}
