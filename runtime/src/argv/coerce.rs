//! Reads one JSON value as a parameter's words, taking the one reading that the schema leaves.
//!
//! Errors continue a sentence that starts with the parameter's name.

use std::borrow::Cow;

use serde_json::{Number, Value};

use super::setting::Setting;
use super::signature::{Declared, Parameter};
use crate::model::{Arity, Kind, Opt, Repeat, Syntax, ValueType};
use crate::refusal::Refusal;
use crate::text::{did_you_mean, quoted};

const MAX_COUNT: u8 = u8::MAX;
/// From here on a float no longer holds every whole number, so digits may already be lost.
const FIRST_INEXACT_FLOAT: f64 = 9_007_199_254_740_992.0;
const MAX_CHOICES_SHOWN: usize = 40;

/// What `sent` sets `parameter` to, or `None` where it stands for absence.
pub(super) fn setting(
    parameter: &Parameter<'_>,
    syntax: &Syntax,
    sent: &Value,
) -> Result<Option<Setting>, Refusal> {
    if means_absent(parameter, sent) {
        return Ok(None);
    }
    let value = parameter.value();
    let occurrences = match (parameter.arity(), parameter.target) {
        (Arity::Switch, Declared::Option(option)) => return switch(option, syntax, sent),
        (Arity::Optional, Declared::Option(option))
            if truth(sent) == Some(false) && !takes_truth_values(value) =>
        {
            return Ok((!option.negations.is_empty()).then_some(Setting::Off));
        }
        (Arity::Fixed(length), _) => tuples(parameter, length, sent)?,
        (Arity::Many { min: 0, .. }, Declared::Option(_)) if *sent == Value::Bool(true) => {
            vec![vec![]]
        }
        (Arity::Many { min, max }, _) => several(value, min, max, sent)?,
        _ => singles(parameter, sent)?,
    };
    if !occurrences.is_empty() {
        return Ok(Some(Setting::On(occurrences)));
    }
    match parameter.default() {
        Some(default) if !is_empty(default) => {
            Err(Refusal::invalid("cannot be an empty list: the program would use its default.")
                .hint("Send the values, or leave it out."))
        }
        _ => Ok(None),
    }
}

/// Whether a default stands for no value at all.
pub(crate) fn is_empty(default: &Value) -> bool {
    default.is_null() || default == "" || default.as_array().is_some_and(Vec::is_empty)
}

fn means_absent(parameter: &Parameter<'_>, sent: &Value) -> bool {
    let value = parameter.value();
    let empty_is_text = match parameter.arity() {
        Arity::Switch | Arity::Fixed(_) => false,
        // It could mean the bare flag as well as absence, so it is refused later.
        Arity::Optional if !takes_truth_values(value) => true,
        _ if value.choices.is_empty() => value.kind == Kind::String,
        _ => value.choices.iter().any(|choice| choice.value.is_empty()),
    };
    sent.is_null() || (sent.as_str() == Some("") && !empty_is_text)
}

fn truth(sent: &Value) -> Option<bool> {
    match sent {
        Value::Bool(truth) => Some(*truth),
        Value::String(text) => text.to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}

pub(crate) fn takes_truth_values(value: &ValueType) -> bool {
    value.kind == Kind::Boolean || value.choices.iter().any(|choice| choice.value == "true")
}

fn switch(option: &Opt, syntax: &Syntax, sent: &Value) -> Result<Option<Setting>, Refusal> {
    let count = || integer(sent).and_then(|digits| digits.parse::<u8>().ok());
    let times = match (truth(sent).map(u8::from).or_else(count), option.repeat) {
        (Some(times), Repeat::Yes) | (Some(times @ (0 | 1)), _) => times,
        (_, Repeat::Yes) => {
            return Err(expected(&format!("a count from 0 to {MAX_COUNT}"), sent));
        }
        _ => return Err(expected("true or false", sent)),
    };
    if times > 0 {
        return Ok(Some(Setting::On(vec![Vec::new(); times.into()])));
    }
    // Help often gives `--no-x` the default of the `x` that it turns off.
    let is_on_by_default =
        option.default == Some(Value::Bool(true)) && !option.key().starts_with("--no-");
    if !option.negations.is_empty() || (is_on_by_default && syntax.switch_takes_false) {
        Ok(Some(Setting::Off))
    } else if is_on_by_default {
        Err(Refusal::invalid("is on by default, and the program shows no way to turn it off."))
    } else {
        Ok(None)
    }
}

fn singles(parameter: &Parameter<'_>, sent: &Value) -> Result<Vec<Vec<String>>, Refusal> {
    let value = parameter.value();
    let items = match sent {
        _ if parameter.is_list() => list(value, sent)?,
        _ if value.json_schema.is_some() => Cow::Borrowed(std::slice::from_ref(sent)),
        Value::Array(items) if items.len() <= 1 || parameter.repeat() == Repeat::Unknown => {
            Cow::Borrowed(items.as_slice())
        }
        Value::Array(_) => return Err(Refusal::invalid("takes one value, not a list.")),
        _ => Cow::Borrowed(std::slice::from_ref(sent)),
    };
    let is_optional = parameter.arity() == Arity::Optional;
    let occurrence = |item: &Value| {
        let switched = truth(item).filter(|_| is_optional && !takes_truth_values(value));
        if switched == Some(true) {
            Ok(Vec::new())
        } else if switched.is_some() {
            Err(Refusal::invalid("cannot hold false in a list.")
                .hint("Send false alone, or leave it out."))
        } else if is_optional && item == "" {
            Err(Refusal::invalid("cannot be empty.")
                .hint("Send true for the bare flag, or leave it out."))
        } else {
            Ok(vec![scalar(value, value.kind, item)?])
        }
    };
    items.iter().map(occurrence).collect()
}

fn several(
    value: &ValueType,
    min: usize,
    max: Option<usize>,
    sent: &Value,
) -> Result<Vec<Vec<String>>, Refusal> {
    let items = list(value, sent)?;
    match (items.len(), max) {
        (0, _) => Ok(Vec::new()),
        (count, _) if count < min => {
            Err(Refusal::invalid(format!("takes at least {min} values, not {count}.")))
        }
        (count, Some(max)) if count > max => {
            Err(Refusal::invalid(format!("takes at most {max} values, not {count}.")))
        }
        _ => {
            let words = items.iter().map(|item| scalar(value, value.kind, item));
            Ok(vec![words.collect::<Result<_, _>>()?])
        }
    }
}

fn tuples(
    parameter: &Parameter<'_>,
    length: usize,
    sent: &Value,
) -> Result<Vec<Vec<String>>, Refusal> {
    let value = parameter.value();
    let tuple = |items: &[Value]| {
        if items.len() != length {
            return Err(Refusal::invalid(format!(
                "takes exactly {length} values at a time, not {}.",
                items.len()
            )));
        }
        let kind = |place: usize| value.kinds_by_place.get(place).copied().unwrap_or(value.kind);
        items.iter().enumerate().map(|(place, item)| scalar(value, kind(place), item)).collect()
    };
    // One value cannot fill a tuple, so a string can only be the whole of it as JSON.
    let decoded = sent.as_str().and_then(|text| serde_json::from_str(text).ok());
    let items = list(value, decoded.as_ref().filter(|it: &&Value| it.is_array()).unwrap_or(sent))?;
    match items.iter().map(Value::as_array).collect::<Option<Vec<_>>>() {
        None => Ok(vec![tuple(&items)?]),
        Some(lists) if lists.len() > 1 && parameter.repeat() == Repeat::No => {
            Err(Refusal::invalid(format!("takes one list of {length} values, not several.")))
        }
        Some(lists) => lists.into_iter().map(|items| tuple(items)).collect(),
    }
}

/// The items of a list, which may have come as JSON in a string, or as a lone item.
///
/// Text such as the pattern `[12]` is JSON too, so only a list of strings is taken for a list of text.
fn list<'a>(value: &ValueType, sent: &'a Value) -> Result<Cow<'a, [Value]>, Refusal> {
    if let Value::Array(items) = sent {
        return Ok(Cow::Borrowed(items));
    }
    let is_text = value.kind == Kind::String && value.json_schema.is_none();
    match sent.as_str().and_then(|text| serde_json::from_str::<Vec<Value>>(text).ok()) {
        Some(items) if is_text && items.is_empty() => Err(Refusal::invalid(
            r#"cannot be "[]", which may mean no items or that text. Send a list: [] or ["[]"]."#,
        )),
        Some(items) if !is_text || items.iter().all(Value::is_string) => Ok(Cow::Owned(items)),
        _ => Ok(Cow::Borrowed(std::slice::from_ref(sent))),
    }
}

/// A list of words for a command line.
pub(crate) fn words(sent: &Value) -> Result<Vec<String>, Refusal> {
    if sent.is_null() || sent == "" {
        return Ok(Vec::new());
    }
    let text = ValueType::default();
    list(&text, sent)?.iter().map(|item| scalar(&text, Kind::String, item)).collect()
}

/// One word of the given kind, within the limits of `value`.
pub(crate) fn scalar(value: &ValueType, kind: Kind, sent: &Value) -> Result<String, Refusal> {
    let other_text = || sent.as_str().filter(|_| value.accepts_text).map(str::to_owned);
    let word = match kind {
        _ if value.json_schema.is_some() && (sent.is_object() || sent.is_array()) => {
            sent.to_string()
        }
        Kind::String => text(sent)?,
        Kind::Integer => {
            integer(sent).or_else(other_text).ok_or_else(|| expected("a whole number", sent))?
        }
        Kind::Number => {
            number(sent).or_else(other_text).ok_or_else(|| expected("a number", sent))?
        }
        Kind::Boolean => truth(sent).ok_or_else(|| expected("true or false", sent))?.to_string(),
    };
    if word.contains('\0') {
        return Err(Refusal::invalid("holds a NUL character, which no command line can carry."));
    }
    check_range(value, &word)?;
    choose(value, kind, word)
}

/// Text as it is; a whole number or a truth value as JSON writes it.
///
/// A fraction has lost its spelling, here or already in the client: `3.10` arrives as `3.1`.
pub(crate) fn text(sent: &Value) -> Result<String, Refusal> {
    match sent {
        Value::String(text) => Ok(text.clone()),
        _ if has_lost_digits(sent) => Err(expected("text", sent)),
        _ if sent.is_f64() => Err(Refusal::invalid(format!(
            "is text, and the number {sent} may have lost a digit, as 3.10 does."
        ))
        .hint("Send it as a string.")),
        Value::Bool(_) | Value::Number(_) => Ok(sent.to_string()),
        _ => Err(expected("text", sent)),
    }
}

fn has_lost_digits(sent: &Value) -> bool {
    sent.is_f64() && sent.as_f64().is_some_and(|float| float.abs() >= FIRST_INEXACT_FLOAT)
}

fn integer(sent: &Value) -> Option<String> {
    let written = number(sent).filter(|_| !has_lost_digits(sent)).or_else(|| text(sent).ok())?;
    let (whole, fraction) = written.trim().split_once('.').unwrap_or((written.trim(), ""));
    let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let is_whole = !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && fraction.bytes().all(|byte| byte == b'0');
    is_whole.then(|| whole.to_owned())
}

fn number(sent: &Value) -> Option<String> {
    match sent {
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if text.trim().parse().is_ok_and(f64::is_finite) => {
            Some(text.trim().to_owned())
        }
        _ => None,
    }
}

fn check_range(value: &ValueType, word: &str) -> Result<(), Refusal> {
    let compare = |bound: &Number| match (word.parse::<i128>(), bound.as_i128()) {
        (Ok(whole), Some(bound)) => Some(whole.cmp(&bound)),
        _ => word.parse::<f64>().ok()?.partial_cmp(&bound.as_f64()?),
    };
    match (&value.minimum, &value.maximum) {
        (Some(least), _) if compare(least).is_some_and(|order| order.is_lt()) => {
            Err(Refusal::invalid(format!("must be at least {least}, not {}.", quoted(word))))
        }
        (_, Some(most)) if compare(most).is_some_and(|order| order.is_gt()) => {
            Err(Refusal::invalid(format!("must be at most {most}, not {}.", quoted(word))))
        }
        _ => Ok(()),
    }
}

/// The choice that `word` stands for: a number or a truth value has several spellings.
fn choose(value: &ValueType, kind: Kind, word: String) -> Result<String, Refusal> {
    let choices = || value.choices.iter().map(|choice| choice.value.as_str());
    if value.choices.is_empty() || choices().any(|choice| choice == word) {
        return Ok(word);
    }
    let is_same = |choice: &&str| match kind {
        Kind::Number => choice.parse::<f64>().is_ok_and(|number| word.parse() == Ok(number)),
        Kind::Boolean => choice.eq_ignore_ascii_case(&word),
        Kind::String | Kind::Integer => false,
    };
    choices().find(is_same).map(str::to_owned).ok_or_else(|| {
        let shown = choices().take(MAX_CHOICES_SHOWN).collect::<Vec<_>>().join(", ");
        let more = if value.choices.len() > MAX_CHOICES_SHOWN { ", ..." } else { "" };
        let advice = did_you_mean(&word, choices());
        Refusal::invalid(format!("must be one of {shown}{more}, not {}.{advice}", quoted(&word)))
    })
}

fn expected(wanted: &str, sent: &Value) -> Refusal {
    let found = match sent {
        _ if has_lost_digits(sent) => {
            return Refusal::invalid("is too large for a JSON number to carry exactly.")
                .hint("Send its digits as a string.");
        }
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) => quoted(text),
        _ => sent.to_string(),
    };
    Refusal::invalid(format!("must be {wanted}, not {found}."))
}
