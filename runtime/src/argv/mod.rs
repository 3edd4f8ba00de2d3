//! From a typed call's JSON to a command line: each value arrives as sent, or the call is refused.

mod arguments;
mod coerce;
mod flags;
mod level;
mod line;
pub(crate) mod masking;
mod order;
mod places;
mod signature;

use serde_json::Value;

use crate::model::Command;
pub(crate) use arguments::{Extras, read_arguments, unknown_parameter};
pub(crate) use coerce::{is_empty, scalar, takes_truth_values, text, words};
pub(crate) use flags::check_lone_word;
pub(crate) use line::{Author, Word, build_line, pinned_words};
pub(crate) use signature::{Declared, Layout, Parameter, ProcessParameter, Signature};

/// What a call sets one parameter to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    /// The values of each occurrence; a bare flag has none.
    On(Vec<Vec<String>>),
    /// The switch is to be turned off explicitly.
    Off,
}

/// A parameter that a call sets.
pub(super) struct Bound<'s, 'a> {
    pub parameter: &'s Parameter<'a>,
    pub setting: Setting,
}

impl Bound<'_, '_> {
    pub fn values(&self) -> impl Iterator<Item = &String> {
        let occurrences = match &self.setting {
            Setting::On(occurrences) => occurrences.as_slice(),
            Setting::Off => &[],
        };
        occurrences.iter().flatten()
    }

    fn refusal(&self, problem: &str) -> String {
        format!("`{}` {problem}", self.parameter.name)
    }
}

/// Why `pin` could never be sent, in words that follow the parameter's name.
pub(crate) fn check_pin(
    target: Declared<'_>,
    command: &Command,
    pin: &Value,
) -> Result<(), String> {
    let parameter = &Parameter { name: String::new(), depth: 0, target };
    match (coerce::setting(parameter, &command.syntax, pin)?, target) {
        (Some(setting), Declared::Option(option)) => {
            flags::spell(&Bound { parameter, setting }, option, command)
                .map(drop)
                .map_err(|refusal| refusal.trim_start_matches(['`', ' ']).to_owned())
        }
        (None, _) if parameter.is_required() => Err("is required.".to_owned()),
        _ => Ok(()),
    }
}
