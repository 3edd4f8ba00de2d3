//! What a call sets a parameter to.

use super::signature::Parameter;
use crate::refusal::Refusal;

/// What a call sets one parameter to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// The values of each occurrence; a bare flag has none.
    On(Vec<Vec<String>>),
    /// The switch is to be turned off explicitly.
    Off,
}

/// A parameter that a call sets.
pub(crate) struct Bound<'s, 'a> {
    pub parameter: &'s Parameter<'a>,
    pub setting: Setting,
}

impl Bound<'_, '_> {
    pub fn is_on(&self) -> bool {
        self.setting != Setting::Off
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        let occurrences = match &self.setting {
            Setting::On(occurrences) => occurrences.as_slice(),
            Setting::Off => &[],
        };
        occurrences.iter().flatten()
    }

    pub fn refusal(&self, problem: Refusal) -> Refusal {
        problem.about(&self.parameter.name)
    }
}
