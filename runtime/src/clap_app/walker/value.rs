//! What an argument's values look like, as far as clap tells without running its parser.

use std::any::TypeId;
use std::num::NonZero;

use clap::{Arg, ArgAction};
use serde_json::{Number, Value};

use super::scope::plain;
use crate::model::{Choice, Delimiter, Kind, ValueType};

pub(super) fn type_of(arg: &Arg) -> ValueType {
    let offered = arg.get_possible_values().into_iter().filter(|value| !value.is_hide_set());
    let choices: Vec<_> = offered
        .map(|value| Choice { value: value.get_name().to_owned(), help: plain(value.get_help()) })
        .collect();
    let is_boolean = choices.len() == 2
        && ["true", "false"].iter().all(|word| choices.iter().any(|it| it.value == *word))
        && arg.get_value_parser().type_id() == TypeId::of::<bool>();
    let mut value = if is_boolean {
        ValueType::of(Kind::Boolean)
    } else if choices.is_empty() {
        number_of(arg).unwrap_or_default()
    } else {
        ValueType { choices, ..ValueType::default() }
    };
    value.label = arg.get_value_names().unwrap_or_default().join(" ");
    value.delimiter = arg.get_value_delimiter().map(Delimiter::Char);
    value.secret = arg.is_hide_env_values_set();
    value
}

/// The default as a value of `kind`, or a list of them if the argument takes several.
pub(crate) fn default_of(arg: &Arg, kind: Kind) -> Option<Value> {
    if arg.is_hide_default_value_set() {
        return None;
    }
    let mut values = default_words(arg).into_iter().map(|word| convert(word, kind));
    let takes_several = matches!(arg.get_action(), ArgAction::Append)
        || arg.get_value_delimiter().is_some()
        || arg.get_num_args().is_some_and(|range| range.max_values() > 1);
    if takes_several && values.len() > 0 { values.collect() } else { values.next()? }
}

fn default_words(arg: &Arg) -> Vec<&str> {
    let words = arg.get_default_values().iter().filter_map(|word| word.to_str());
    words.flat_map(|word| word.split(|c| Some(c) == arg.get_value_delimiter())).collect()
}

fn convert(word: &str, kind: Kind) -> Option<Value> {
    let number = || word.parse::<Number>().ok();
    match kind {
        Kind::String => Some(word.into()),
        Kind::Integer => number().filter(|number| !number.is_f64()).map(Value::Number),
        Kind::Number => number().map(Value::Number),
        Kind::Boolean => word.parse().ok().map(Value::Bool),
    }
}

/// The number that the parser produces. A custom parser that reads `10k` produces one too, and
/// cannot be told apart, so other text is let through.
fn number_of(arg: &Arg) -> Option<ValueType> {
    let produced = arg.get_value_parser().type_id();
    macro_rules! produces {
        ($($number:ty),*) => { $(produced == TypeId::of::<$number>())||* };
    }
    let (kind, minimum, maximum): (_, Option<i32>, Option<i32>) = if produces!(f32, f64) {
        (Kind::Number, None, None)
    } else if produces!(u8) {
        (Kind::Integer, Some(0), Some(u8::MAX.into()))
    } else if produces!(u16) {
        (Kind::Integer, Some(0), Some(u16::MAX.into()))
    } else if produces!(u32, u64, u128, usize) {
        (Kind::Integer, Some(0), None)
    } else if produces!(NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>) {
        (Kind::Integer, Some(1), None)
    } else if produces!(i8) {
        (Kind::Integer, Some(i8::MIN.into()), Some(i8::MAX.into()))
    } else if produces!(i16) {
        (Kind::Integer, Some(i16::MIN.into()), Some(i16::MAX.into()))
    } else if produces!(i32, i64, i128, isize, NonZero<i32>, NonZero<i64>, NonZero<isize>) {
        (Kind::Integer, None, None)
    } else {
        return None;
    };
    let default_is_a_number = default_words(arg).iter().all(|word| convert(word, kind).is_some());
    default_is_a_number.then(|| ValueType {
        accepts_text: true,
        minimum: minimum.map(Into::into),
        maximum: maximum.map(Into::into),
        ..ValueType::of(kind)
    })
}
