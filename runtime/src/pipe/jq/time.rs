//! Dates, in UTC.

use jaq_core::{Exn, ValX};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;

use super::value::{Fault, Value, fatal};
use super::write::fault;

/// The directives on which jiff agrees with C.
const WRITTEN: &str = "%AaBbDdeFHIjMmpRSsTuwYyz";
const READ: &str = "%AaBbdeFHMmSTYyz";

/// `gmtime`.
pub(super) fn to_fields<'a>(seconds: &Value) -> ValX<'a, Value> {
    let float = seconds.as_float().ok_or_else(|| fault(seconds, "is no number of seconds"))?;
    Ok(fields(at(float)?, float - float.floor()))
}

/// `mktime`.
pub(super) fn to_seconds<'a>(fields: &Value) -> ValX<'a, Value> {
    let zoned = TimeZone::UTC.to_zoned_datetime(from_fields(fields)?).map_err(fatal)?;
    Ok((zoned.timestamp().as_second() as f64).into())
}

pub(super) fn format<'a>(time: &Value, layout: &Value) -> ValX<'a, Value> {
    let time = match time.as_float() {
        Some(seconds) => at(seconds)?,
        None => from_fields(time)?,
    };
    let zoned = TimeZone::UTC.to_zoned_datetime(time).map_err(fatal)?;
    strtime::format(checked(layout, WRITTEN)?, &zoned).map(Value::from).map_err(fatal)
}

/// As in jq, an offset is read and then ignored.
pub(super) fn parse<'a>(text: &Value, layout: &Value) -> ValX<'a, Value> {
    let layout = checked(layout, READ)?;
    let text = text
        .as_str()
        .ok_or_else(|| Fault::str("strptime/1 requires string inputs and arguments"))?;
    let mismatch = |_| Fault::str(format!(r#"date "{text}" does not match format "{layout}""#));
    // C takes a `Z` for an offset.
    let with_offset =
        text.strip_suffix('Z').filter(|_| layout.ends_with("%z")).map(|it| format!("{it}+0000"));
    let text = with_offset.as_deref().unwrap_or(text);
    let read =
        strtime::parse(layout, text).or_else(|_| strtime::parse(layout.replace("%z", "%:z"), text));
    Ok(fields(read.map_err(mismatch)?.to_datetime().map_err(fatal)?, 0.0))
}

fn checked<'a, 'v>(layout: &'v Value, known: &str) -> Result<&'v str, Exn<'a, Value>> {
    let text = layout.as_str().ok_or_else(|| fault(layout, "is no format"))?;
    let mut rest = text.chars();
    while rest.any(|c| c == '%') {
        if !rest.next().is_some_and(|letter| known.contains(letter)) {
            return Err(fatal(format!(
                "in the format {layout}, a % may only come before one of {known}"
            )));
        }
    }
    Ok(text)
}

fn at<'a>(seconds: f64) -> Result<DateTime, Exn<'a, Value>> {
    Timestamp::from_second(seconds as i64).map(|it| TimeZone::UTC.to_datetime(it)).map_err(fatal)
}

fn fields(time: DateTime, fraction: f64) -> Value {
    let [month, day, hour, minute, second, weekday] = [
        time.month() - 1,
        time.day(),
        time.hour(),
        time.minute(),
        time.second(),
        time.weekday().to_sunday_zero_offset(),
    ]
    .map(f64::from);
    let (year, day_of_year) = (time.year().into(), (time.day_of_year() - 1).into());
    [year, month, day, hour, minute, second + fraction, weekday, day_of_year]
        .into_iter()
        .map(Value::Number)
        .collect()
}

fn from_fields<'a>(value: &Value) -> Result<DateTime, Exn<'a, Value>> {
    let numbers: Option<Vec<_>> =
        value.as_array().and_then(|it| it.iter().map(Value::as_float).collect());
    let numbers = numbers.ok_or_else(|| {
        fault(value, "is no time: use a number, or what gmtime or strptime gives")
    })?;
    let field = |at: usize| numbers.get(at).copied().unwrap_or(0.0);
    let [month, day, hour, minute, second] =
        [field(1) + 1.0, field(2), field(3), field(4), field(5)].map(|it| it as i8);
    DateTime::new(field(0) as i16, month, day, hour, minute, second, 0).map_err(fatal)
}
