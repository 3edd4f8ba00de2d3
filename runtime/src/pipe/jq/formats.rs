//! `@csv` and its like.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;

use super::value::{Fault, Value};
use super::write::fault;

pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn csv(row: &Value) -> Result<Value, Fault> {
    let cells = row.as_array().ok_or_else(|| fault(row, "cannot be csv-formatted, only array"))?;
    joined(cells, ",", "", "is not valid in a csv row", |text| {
        format!("\"{}\"", text.replace('"', "\"\""))
    })
}

pub(super) fn tsv(row: &Value) -> Result<Value, Fault> {
    let cells = row.as_array().ok_or_else(|| fault(row, "cannot be tsv-formatted, only array"))?;
    let escapes = [('\\', r"\\"), ('\t', r"\t"), ('\r', r"\r"), ('\n', r"\n")];
    joined(cells, "\t", "", "is not valid in a csv row", |text| escaped(text, &escapes))
}

pub(super) fn shell(value: &Value) -> Result<Value, Fault> {
    let words = value.as_array().unwrap_or(std::slice::from_ref(value));
    joined(words, " ", "null", "can not be escaped for shell", |text| {
        format!("'{}'", text.replace('\'', r"'\''"))
    })
}

pub(super) fn html(value: &Value) -> Value {
    let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&apos;"), ('"', "&quot;")];
    escaped(&text(value), &escapes).replace('\0', r"\0").into()
}

pub(super) fn uri(value: &Value) -> Value {
    let spell = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    text(value).bytes().map(spell).collect::<String>().into()
}

pub(super) fn to_base64(value: &Value) -> Value {
    BASE64_STANDARD.encode(text(value)).into()
}

pub(super) fn from_base64(value: &Value) -> Result<Value, Fault> {
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::RequireNone)
        .with_decode_allow_trailing_bits(true);
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
        .decode(text(value).split('=').next().unwrap_or_default())
        .map_err(|_| fault(value, "is not valid base64 data"))?;
    Ok(Value::from(&*String::from_utf8_lossy(&bytes)))
}

fn joined(
    cells: &[Value],
    separator: &str,
    null: &str,
    if_nested: &str,
    quote: impl Fn(&str) -> String,
) -> Result<Value, Fault> {
    let cells = cells.iter().map(|cell| match cell {
        Value::Array(_) | Value::Object(_) => Err(fault(cell, if_nested)),
        Value::String(text) => Ok(quote(text).replace('\0', r"\0")),
        _ if matches!(cell, Value::Null) || cell.as_float().is_some_and(f64::is_nan) => {
            Ok(null.into())
        }
        _ => Ok(cell.to_string()),
    });
    Ok(cells.collect::<Result<Vec<_>, _>>()?.join(separator).into())
}

/// The escape character itself comes first.
fn escaped(text: &str, escapes: &[(char, &str)]) -> String {
    escapes.iter().fold(text.into(), |text, (from, to)| {
        if text.contains(*from) { text.replace(*from, to) } else { text }
    })
}
