//! The functions that are written in Rust: jaq's where they agree with jq's, and our own.

use std::cell::RefCell;
use std::time::SystemTime;

use jaq_core::box_iter::box_once;
use jaq_core::data::JustLut;
use jaq_core::native::{Fun, bome, unary, v};
use jaq_core::{Bind, Cv, Exn, Native, RunPtr, ValT, ValX};

use super::value::{Fault, Value, fatal};
use super::write::{describe, fault};
use super::{formats, paths, read, regex, time};
use crate::Error;

pub(super) type Data = JustLut<Value>;

thread_local! {
    /// The values that the filter has not yet been given.
    pub(super) static INPUTS: RefCell<Box<dyn Iterator<Item = Result<Value, Error>>>> =
        RefCell::new(Box::new(std::iter::empty()));
}

pub(super) fn next_input() -> Option<Result<Value, Error>> {
    INPUTS.with_borrow_mut(Iterator::next)
}

pub(super) fn all() -> Vec<Fun<Data>> {
    let mut all = own();
    for (name, arguments, run) in jaq_core::funs().chain(jaq_std::base_funs()) {
        let name = match name {
            "floor" | "round" | "ceil" | "reverse" | "halt" => continue,
            // The library checks their arguments. jaq's own definitions use `skip` as it is.
            "range" => "_range",
            "limit" => "_limit",
            _ => name,
        };
        all.push((name, arguments, run));
    }
    all
}

/// Functions of one number.
macro_rules! math {
    ($($name:ident)*) => {
        [$((stringify!($name), 0, (|cv| bome(float(&cv.1).map(|it| libm::$name(it).into()))) as RunPtr<Data>)),*]
    };
}

fn own() -> Vec<Fun<Data>> {
    let math = math!(floor ceil round trunc rint fabs sqrt cbrt exp exp2 exp10 log log2 log10 sin cos tan asin acos atan);
    let with_values: &[(_, _, RunPtr<Data>)] = &[
        ("null", 0, |_| bome(Ok(Value::Null))),
        ("true", 0, |_| bome(Ok(true.into()))),
        ("false", 0, |_| bome(Ok(false.into()))),
        ("nan", 0, |_| bome(Ok(f64::NAN.into()))),
        ("infinite", 0, |_| bome(Ok(f64::INFINITY.into()))),
        ("isnan", 0, |cv| bome(Ok(cv.1.as_float().is_some_and(f64::is_nan).into()))),
        ("pow", 2, |mut cv| {
            let (power, base) = (cv.0.pop_var(), cv.0.pop_var());
            bome(float(&base).and_then(|base| Ok(libm::pow(base, float(&power)?).into())))
        }),
        ("type", 0, |cv| bome(Ok(cv.1.kind().into()))),
        ("length", 0, |cv| bome(length(cv.1))),
        ("has", 1, |cv| unary(cv, has)),
        ("contains", 1, |cv| unary(cv, contains)),
        ("indices", 1, |cv| unary(cv, indices)),
        ("join", 1, |cv| unary(cv, join)),
        ("tojson", 0, |cv| bome(Ok(cv.1.to_string().into()))),
        ("fromjson", 0, |cv| bome(from_json(&cv.1))),
        ("tonumber", 0, |cv| bome(to_number(cv.1))),
        ("setpath", 2, |mut cv| {
            let (new, path) = (cv.0.pop_var(), cv.0.pop_var());
            bome(steps(&path).and_then(|path| paths::set_path(&mut cv.1, path, new)).map(|()| cv.1))
        }),
        ("delpaths", 1, |cv| unary(cv, |value, all| delete(value, steps(&all)?))),
        ("inputs", 0, |_| Box::new(std::iter::from_fn(next_input).map(|it| it.map_err(fatal)))),
        ("halt", 0, |_| box_once(Err(Exn::halt(0)))),
        ("_fail", 0, |cv| box_once(Err(fatal(formats::text(&cv.1))))),
        ("_describe", 0, |cv| bome(Ok(describe(&cv.1).into()))),
        ("test", 2, |cv| box_once(with_regex(cv, regex::test))),
        ("_matches", 2, |cv| box_once(with_regex(cv, regex::matches))),
        ("_gaps", 2, |cv| box_once(with_regex(cv, regex::gaps))),
        ("@csv", 0, |cv| bome(formats::csv(&cv.1))),
        ("@tsv", 0, |cv| bome(formats::tsv(&cv.1))),
        ("@sh", 0, |cv| bome(formats::shell(&cv.1))),
        ("@html", 0, |cv| bome(Ok(formats::html(&cv.1)))),
        ("@uri", 0, |cv| bome(Ok(formats::uri(&cv.1)))),
        ("@base64", 0, |cv| bome(Ok(formats::to_base64(&cv.1)))),
        ("@base64d", 0, |cv| bome(formats::from_base64(&cv.1))),
        ("now", 0, |_| {
            bome(
                SystemTime::UNIX_EPOCH
                    .elapsed()
                    .map(|it| it.as_secs_f64().into())
                    .map_err(Fault::str),
            )
        }),
        ("gmtime", 0, |cv| box_once(time::to_fields(&cv.1))),
        ("mktime", 0, |cv| box_once(time::to_seconds(&cv.1))),
        ("strftime", 1, |mut cv| box_once(time::format(&cv.1, &cv.0.pop_var()))),
        ("strptime", 1, |mut cv| box_once(time::parse(&cv.1, &cv.0.pop_var()))),
    ];
    let with_filters: [(_, _, RunPtr<Data>); _] = [
        ("_update", 2, |cv| box_once(update(cv))),
        ("_last_or_null", 1, |mut cv| {
            let (filter, context) = cv.0.pop_fun();
            box_once(filter.run((context, cv.1)).try_fold(Value::Null, |_, output| output))
        }),
    ];
    let with_values = math
        .iter()
        .chain(with_values)
        .map(|&(name, count, run)| (name, v(count), Native::<Data>::new(run)));
    let with_filters = with_filters.map(|(name, count, run)| {
        (name, vec![Bind::Fun(()); count].into(), Native::<Data>::new(run))
    });
    // jaq's own builds an object to iterate over, which each `select` would pay for.
    let empty = Native::<Data>::new(|_| Box::new(std::iter::empty()))
        .with_paths(|_| Box::new(std::iter::empty()));
    with_values.chain(with_filters).chain([("empty", v(0), empty)]).collect()
}

/// `places |= change`. A place for which `change` gives nothing is deleted.
fn update((mut context, mut value): Cv<'_, Data>) -> ValX<'_, Value> {
    let ((change, its_context), (places, context)) = (context.pop_fun(), context.pop_fun());
    let places = places.paths((context, (value.clone(), Default::default())));
    let places = places.map(|place| place.map(|(_, path)| Vec::from_iter(path.iter().cloned())));
    let mut unwanted = Vec::new();
    for mut path in places.collect::<Result<Vec<_>, _>>()? {
        path.reverse();
        match change.run((its_context.clone(), paths::get_path(&value, &path)?)).next() {
            Some(new) => paths::set_path(&mut value, &path, new?)?,
            None => unwanted.push(Value::from_iter(path)),
        }
    }
    Ok(delete(value, &unwanted)?)
}

fn delete(mut value: Value, all: &[Value]) -> Result<Value, Fault> {
    if !all.is_empty() {
        paths::delete_paths(&mut value, all.iter().map(steps).collect::<Result<_, _>>()?)?;
    }
    Ok(value)
}

fn with_regex<'a>(
    mut cv: Cv<'a, Data>,
    work: fn(&regex::Search<'_>) -> Result<Value, Error>,
) -> ValX<'a, Value> {
    let (flags, pattern) = (cv.0.pop_var(), cv.0.pop_var());
    let text =
        cv.1.as_str().ok_or_else(|| fault(&cv.1, "cannot be matched, as it is not a string"))?;
    let flags = if matches!(flags, Value::Null) { "" } else { string(&flags)? };
    work(&regex::Search { text, pattern: string(&pattern)?, flags }).map_err(fatal)
}

fn float(value: &Value) -> Result<f64, Fault> {
    value.as_float().ok_or_else(|| fault(value, "number required"))
}

fn string(value: &Value) -> Result<&str, Fault> {
    value.as_str().ok_or_else(|| fault(value, "is not a string"))
}

fn steps(path: &Value) -> Result<&[Value], Fault> {
    path.as_array().ok_or_else(|| Fault::str("Path must be specified as an array"))
}

fn length(value: Value) -> Result<Value, Fault> {
    Ok(match &value {
        Value::Null => 0usize.into(),
        Value::Bool(_) => return Err(fault(&value, "has no length")),
        Value::Number(_) | Value::Literal(_) if float(&value)?.is_sign_negative() => (-value)?,
        Value::Number(_) | Value::Literal(_) => value,
        Value::String(text) => text.chars().count().into(),
        Value::Array(items) => items.len().into(),
        Value::Object(members) => members.len().into(),
    })
}

fn has(value: Value, key: Value) -> Result<Value, Fault> {
    match (&value, &key, key.as_float()) {
        (Value::Null, ..) => Ok(false.into()),
        (Value::Object(members), Value::String(key), _) => Ok(members.contains_key(key).into()),
        (Value::Array(items), _, Some(at)) => {
            Ok((0.0..items.len() as f64).contains(&at.trunc()).into())
        }
        _ => Err(Fault::str(format!(
            "Cannot check whether {} has a {} key",
            value.kind(),
            key.kind()
        ))),
    }
}

fn contains(whole: Value, part: Value) -> Result<Value, Fault> {
    fn holds(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::String(whole), Value::String(part)) => whole.contains(&**part),
            (Value::Array(whole), Value::Array(parts)) => {
                parts.iter().all(|part| whole.iter().any(|item| holds(item, part)))
            }
            (Value::Object(whole), Value::Object(parts)) => {
                parts.iter().all(|(key, part)| whole.get(key).is_some_and(|item| holds(item, part)))
            }
            _ => whole == part,
        }
    }
    // To jq, true and false are of different kinds.
    if (whole.kind(), whole.is_true()) != (part.kind(), part.is_true()) {
        return Err(fault(
            &whole,
            &format!("and {} cannot have their containment checked", describe(&part)),
        ));
    }
    Ok(holds(&whole, &part).into())
}

fn indices(whole: Value, part: Value) -> Result<Value, Fault> {
    match (&whole, &part) {
        (Value::String(text), Value::String(part)) => {
            Ok(paths::occurrences(&Vec::from_iter(text.chars()), &Vec::from_iter(part.chars())))
        }
        (Value::Array(items), _) if part.as_array().is_none() => {
            Ok(paths::occurrences(items, &[part]))
        }
        _ => paths::get(&whole, &part),
    }
}

fn join(items: Value, separator: Value) -> Result<Value, Fault> {
    items.values().enumerate().try_fold(Value::from(""), |text, (index, item)| {
        let text = if index == 0 { text } else { (text + separator.clone())? };
        match item? {
            item @ (Value::Bool(_) | Value::Number(_) | Value::Literal(_)) => {
                text + item.into_string()
            }
            item => text + item,
        }
    })
}

fn from_json(value: &Value) -> Result<Value, Fault> {
    let text = value.as_str().ok_or_else(|| fault(value, "only strings can be parsed"))?;
    read::single(text).map_err(|why| fault(value, &format!("is not JSON: {why}")))
}

fn to_number(value: Value) -> Result<Value, Fault> {
    let number = match value.as_str() {
        Some(text) => Value::number(text).or_else(|| text.parse::<f64>().ok().map(Value::from)),
        None => value.as_float().map(|_| value.clone()),
    };
    number.ok_or_else(|| fault(&value, "cannot be parsed as a number"))
}
