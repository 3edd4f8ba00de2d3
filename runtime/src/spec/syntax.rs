//! Between the format's `syntax` table and the model's.

use super::fields::{changed, set};
use super::format::{HazardEntry, Parser, Separator, SyntaxEntry};
use crate::frameworks;
use crate::model::{DoubleDash, Hazard, LongValue, Syntax};

impl SyntaxEntry {
    pub(super) fn apply(&self, syntax: &mut Syntax) {
        set(syntax, self.like.and_then(|Parser(name)| frameworks::preset(name)));
        let long_value = |equals| if equals { LongValue::Equals } else { LongValue::Separate };
        set(&mut syntax.long_value, self.long_equals.map(long_value));
        set(&mut syntax.takes_dashed_value, self.takes_dashed_value);
        set(&mut syntax.short_attaches, self.short_attaches);
        set(&mut syntax.short_equals, self.short_equals);
        set(&mut syntax.optional_takes_next, self.optional_takes_next);
        set(&mut syntax.switch_takes_false, self.switch_takes_false);
        set(&mut syntax.double_dash, self.double_dash.map(DoubleDash::from));
        set(&mut syntax.negative_numbers, self.negative_numbers);
        set(&mut syntax.commands_are_exact, self.commands_are_exact);
        set(&mut syntax.commands_end_lists, self.commands_end_lists);
        set(&mut syntax.chains_commands, self.chains_commands);
        set(&mut syntax.takes_any_word, self.takes_any_word);
        if let Some(hazards) = &self.hazards {
            syntax.hazards = hazards.iter().map(Hazard::from).collect();
        }
    }

    /// What turns `inherited` into `syntax`. It never uses `like`, whose meaning may be refined.
    pub(super) fn between(inherited: &Syntax, syntax: &Syntax) -> Self {
        let Syntax {
            long_value,
            takes_dashed_value,
            short_attaches,
            short_equals,
            optional_takes_next,
            switch_takes_false,
            double_dash,
            negative_numbers,
            commands_are_exact,
            commands_end_lists,
            chains_commands,
            takes_any_word,
            hazards,
        } = syntax;
        Self {
            like: None,
            long_equals: changed(&inherited.long_value, long_value)
                .map(|long_value| long_value == LongValue::Equals),
            takes_dashed_value: changed(&inherited.takes_dashed_value, takes_dashed_value),
            short_attaches: changed(&inherited.short_attaches, short_attaches),
            short_equals: changed(&inherited.short_equals, short_equals),
            optional_takes_next: changed(&inherited.optional_takes_next, optional_takes_next),
            switch_takes_false: changed(&inherited.switch_takes_false, switch_takes_false),
            double_dash: changed(&inherited.double_dash, double_dash).map(Separator::from),
            negative_numbers: changed(&inherited.negative_numbers, negative_numbers),
            commands_are_exact: changed(&inherited.commands_are_exact, commands_are_exact),
            commands_end_lists: changed(&inherited.commands_end_lists, commands_end_lists),
            chains_commands: changed(&inherited.chains_commands, chains_commands),
            takes_any_word: changed(&inherited.takes_any_word, takes_any_word),
            hazards: changed(&inherited.hazards, hazards)
                .map(|hazards| hazards.into_iter().map(HazardEntry::from).collect()),
        }
    }
}

impl From<Separator> for DoubleDash {
    fn from(separator: Separator) -> Self {
        match separator {
            Separator::Unknown => Self::Unknown,
            Separator::EndsOptions => Self::EndsOptions,
            Separator::EndsOptionsAndCommands => Self::EndsOptionsAndCommands,
        }
    }
}

impl From<DoubleDash> for Separator {
    fn from(double_dash: DoubleDash) -> Self {
        match double_dash {
            DoubleDash::Unknown => Self::Unknown,
            DoubleDash::EndsOptions => Self::EndsOptions,
            DoubleDash::EndsOptionsAndCommands => Self::EndsOptionsAndCommands,
        }
    }
}

impl From<&HazardEntry> for Hazard {
    fn from(entry: &HazardEntry) -> Self {
        match entry {
            HazardEntry::ArgumentFile(sign) => Self::ArgumentFile(*sign),
            HazardEntry::DropsDoubleDash => Self::DropsDoubleDash,
            HazardEntry::StripsQuotes => Self::StripsQuotes,
            HazardEntry::FlagPrefix(sign) => Self::FlagPrefix(*sign),
            HazardEntry::DashedValue => Self::DashedValue,
            HazardEntry::DashedOptionalValue => Self::DashedOptionalValue,
            HazardEntry::ExpandsOnWindows => Self::ExpandsOnWindows,
            HazardEntry::ReservedWord(word) => Self::ReservedWord(word.clone()),
        }
    }
}

impl From<Hazard> for HazardEntry {
    fn from(hazard: Hazard) -> Self {
        match hazard {
            Hazard::ArgumentFile(sign) => Self::ArgumentFile(sign),
            Hazard::DropsDoubleDash => Self::DropsDoubleDash,
            Hazard::StripsQuotes => Self::StripsQuotes,
            Hazard::FlagPrefix(sign) => Self::FlagPrefix(sign),
            Hazard::DashedValue => Self::DashedValue,
            Hazard::DashedOptionalValue => Self::DashedOptionalValue,
            Hazard::ExpandsOnWindows => Self::ExpandsOnWindows,
            Hazard::ReservedWord(word) => Self::ReservedWord(word),
        }
    }
}
