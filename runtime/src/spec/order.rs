//! Between the format's keys for the order of a line, and the model's.

use super::error::SpecError;
use super::fields::{changed, check_name};
use super::format::{PositionEntry, SequenceEntry};
use crate::model::{Form, Place, Position, Sequence};

const MAX_NAME_CHARS: usize = 64;

/// Gives the keys of the parameters that some flags or labels name.
pub(super) type Keys<'a> = &'a dyn Fn(&'static str, &[String]) -> Result<Vec<String>, SpecError>;

/// Reads one line of `usage`.
pub(super) fn form(words: &[String], keys: Keys<'_>) -> Result<Form, SpecError> {
    let mut form = Form::default();
    for word in words {
        if word.starts_with('-') {
            form.needs
                .push(keys("usage", &word.split('|').map(str::to_owned).collect::<Vec<_>>())?);
            continue;
        }
        let once = word.strip_suffix("...");
        let stem = once.unwrap_or(word);
        let inside = stem
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .filter(|it| is_balanced(it));
        form.places.push(Place {
            label: inside.unwrap_or(stem).into(),
            optional: inside.is_some(),
            repeats: once.is_some(),
        });
    }
    Ok(form)
}

/// False for the inside of `[USER][:GROUP]`, which is one label.
fn is_balanced(text: &str) -> bool {
    let step = |depth: usize, c| match c {
        '[' => Some(depth + 1),
        ']' => depth.checked_sub(1),
        _ => Some(depth),
    };
    text.chars().try_fold(0, step) == Some(0)
}

impl SequenceEntry {
    pub(super) fn read(&self, keys: Keys<'_>) -> Result<Sequence, SpecError> {
        check_name("name", &self.name, MAX_NAME_CHARS)?;
        Ok(Sequence {
            name: self.name.clone(),
            description: self.description.clone(),
            sets: self.sets.iter().map(|set| keys("sets", set)).collect::<Result<_, _>>()?,
            position: self.position.map(Position::from).unwrap_or_default(),
            operators: self.operators.clone(),
            brackets: self.brackets.clone(),
        })
    }

    pub(super) fn of(sequence: &Sequence, existing: impl Fn(&[String]) -> Vec<String>) -> Self {
        let Sequence { name, description, sets, position, operators, brackets } = sequence.clone();
        let sets = sets.iter().map(|set| existing(set)).collect();
        Self { name, description, sets, position: PositionEntry::of(position), operators, brackets }
    }
}

impl PositionEntry {
    /// `None` for the usual one.
    pub(super) fn of(position: Position) -> Option<Self> {
        changed(&Position::default(), &position).map(|position| match position {
            Position::Leading => Self::Leading,
            Position::First => Self::First,
            Position::AsSent => Self::AsSent,
            Position::Last => Self::Last,
            Position::Trailing => Self::Trailing,
        })
    }
}

impl From<PositionEntry> for Position {
    fn from(entry: PositionEntry) -> Self {
        match entry {
            PositionEntry::Leading => Self::Leading,
            PositionEntry::First => Self::First,
            PositionEntry::AsSent => Self::AsSent,
            PositionEntry::Last => Self::Last,
            PositionEntry::Trailing => Self::Trailing,
        }
    }
}
