//! Getting, setting and deleting the parts of a value.

use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use super::value::{Fault, Members, Value};
use super::write::describe;

/// jq's limit on an index that makes an array grow.
const MAX_INDEX: usize = (i32::MAX >> 2) as usize;

pub(super) fn get(value: &Value, key: &Value) -> Result<Value, Fault> {
    Ok(match (value, key, key.as_float()) {
        (Value::Object(members), Value::String(key), _) => {
            members.get(key).cloned().unwrap_or_default()
        }
        (Value::Array(items), _, Some(index)) => {
            position(index, items.len()).and_then(|at| items.get(at)).cloned().unwrap_or_default()
        }
        (Value::Array(items), Value::Object(bounds), _) => {
            items[slice(bounds, items.len())?].iter().cloned().collect()
        }
        (Value::String(text), Value::Object(bounds), _) => {
            let range = slice(bounds, text.chars().count())?;
            text.chars().skip(range.start).take(range.len()).collect::<String>().into()
        }
        (Value::Array(items), Value::Array(part), _) => occurrences(items, part),
        (Value::Null, Value::String(_) | Value::Object(_), _) | (Value::Null, _, Some(_)) => {
            Value::Null
        }
        _ => return Err(cannot_index(value, key)),
    })
}

pub(super) fn occurrences<T: PartialEq>(items: &[T], part: &[T]) -> Value {
    let starts = (0..items.len()).filter(|&at| !part.is_empty() && items[at..].starts_with(part));
    starts.map(Value::from).collect()
}

pub(super) fn get_path(value: &Value, path: &[Value]) -> Result<Value, Fault> {
    path.iter().try_fold(value.clone(), |value, key| get(&value, key))
}

/// Makes the objects and arrays that the path lacks.
pub(super) fn set_path(value: &mut Value, path: &[Value], new: Value) -> Result<(), Fault> {
    match path.split_first() {
        Some((key, rest)) => change(value, key, |part| set_path(part, rest, new)),
        None => {
            *value = new;
            Ok(())
        }
    }
}

fn change(
    value: &mut Value,
    key: &Value,
    change: impl FnOnce(&mut Value) -> Result<(), Fault>,
) -> Result<(), Fault> {
    match (&*value, key) {
        (Value::Null, Value::String(_)) => *value = Value::object([]),
        (Value::Null, Value::Number(_) | Value::Literal(_) | Value::Object(_)) => {
            *value = Value::from_iter([])
        }
        _ => {}
    }
    match (value, key, key.as_float()) {
        (Value::Object(members), Value::String(key), _) => {
            change(Rc::make_mut(members).entry(key.clone()).or_default())
        }
        (Value::Array(items), _, Some(index)) => {
            let at = position(index, items.len())
                .ok_or_else(|| Fault::str("Out of bounds negative array index"))?;
            if at > MAX_INDEX {
                return Err(Fault::str("Array index too large"));
            }
            let items = Rc::make_mut(items);
            items.resize(items.len().max(at + 1), Value::Null);
            change(&mut items[at])
        }
        (Value::Array(items), Value::Object(bounds), _) => {
            let (range, items) = (slice(bounds, items.len())?, Rc::make_mut(items));
            let mut part = items[range.clone()].iter_mut().map(take).collect();
            change(&mut part)?;
            let part = part.as_array().ok_or_else(|| {
                Fault::str("A slice of an array can only be assigned another array")
            })?;
            items.splice(range, part.iter().cloned());
            Ok(())
        }
        (value, ..) => Err(cannot_index(value, key)),
    }
}

/// Deletes all at once, so that each index means what it did at the start.
pub(super) fn delete_paths(value: &mut Value, mut paths: Vec<&[Value]>) -> Result<(), Fault> {
    paths.sort();
    if paths.first().is_some_and(|path| path.is_empty()) {
        *value = Value::Null;
        return Ok(());
    }
    let mut keys = Vec::new();
    for group in paths.chunk_by(|left, right| left[0] == right[0]) {
        let key = &group[0][0];
        if group[0].len() == 1 {
            keys.push(key);
        } else if !matches!(get(value, key)?, Value::Null) {
            change(value, key, |part| {
                delete_paths(part, group.iter().map(|path| &path[1..]).collect())
            })?;
        }
    }
    let mut is_kept = match value {
        Value::Array(items) => vec![true; items.len()],
        Value::Object(members) => vec![true; members.len()],
        _ => Vec::new(),
    };
    for key in keys {
        let one =
            |at: Option<usize>| at.filter(|at| *at < is_kept.len()).map_or(0..0, |at| at..at + 1);
        let range = match (&*value, key, key.as_float()) {
            (Value::Null, ..) => 0..0,
            (Value::Object(members), Value::String(key), _) => one(members.get_index_of(key)),
            (Value::Array(items), _, Some(index)) => one(position(index, items.len())),
            (Value::Array(items), Value::Object(bounds), _) => slice(bounds, items.len())?,
            _ => {
                return Err(Fault::str(format!(
                    "Cannot delete {} from {}",
                    describe(key),
                    value.kind()
                )));
            }
        };
        is_kept[range].fill(false);
    }
    let mut is_kept = is_kept.into_iter();
    match value {
        Value::Array(items) => Rc::make_mut(items).retain(|_| is_kept.next() == Some(true)),
        Value::Object(members) => Rc::make_mut(members).retain(|_, _| is_kept.next() == Some(true)),
        _ => {}
    }
    Ok(())
}

/// A negative index counts from the end.
fn position(index: f64, length: usize) -> Option<usize> {
    let at = index.trunc() + if index <= -1.0 { length as f64 } else { 0.0 };
    (at >= 0.0).then_some(at as usize)
}

fn slice(bounds: &Members, length: usize) -> Result<Range<usize>, Fault> {
    let length = length as f64;
    let bound = |name: &str, usual: f64| {
        let bound = match bounds.get(&name.to_owned()) {
            Some(Value::Null) => Some(usual),
            bound => bound.and_then(Value::as_float),
        };
        let bound =
            bound.ok_or_else(|| Fault::str("Array/string slice indices must be integers"))?;
        Ok(if bound < 0.0 { bound + length } else { bound }.clamp(0.0, length))
    };
    let (start, end) = (bound("start", 0.0)? as usize, bound("end", length)?.ceil() as usize);
    Ok(start..end.max(start))
}

fn cannot_index(value: &Value, key: &Value) -> Fault {
    Fault::str(format!("Cannot index {} with {}", value.kind(), describe(key)))
}
