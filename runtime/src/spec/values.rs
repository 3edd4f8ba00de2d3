//! What the keys of a parameter say about its values.

use serde_json::{Number, Value};

use super::error::SpecError;
use super::fields::set;
use super::format::{ParameterEntry, Takes, Type};
use crate::model::{Arity, Choice, Delimiter, Kind, ValueType};
use crate::text::did_you_mean;

/// More than any command line could hold.
const MAX_COUNT: usize = 10_000;

impl ParameterEntry {
    pub(super) fn arity(&self, known: Arity) -> Result<Arity, SpecError> {
        let has_bounds = self.min_count.is_some() || self.max_count.is_some();
        if let Some(count) = self.count {
            if self.takes.is_some() || has_bounds || !(2..=MAX_COUNT).contains(&count) {
                let message = "`count` is 2 or more, and stands in place of `takes` and its bounds";
                return Err(SpecError::at("count", message));
            }
            return Ok(Arity::Fixed(count));
        }
        let describes_a_value = self.r#type.is_some() || self.choices.is_some();
        let arity = match (self.takes, known) {
            (Some(Takes::Nothing), _) => Arity::Switch,
            (Some(Takes::One), _) => Arity::One,
            (Some(Takes::Optional), _) => Arity::Optional,
            (Some(Takes::Many), _) => Arity::Many { min: 1, max: None },
            (None, Arity::Switch) if describes_a_value => {
                let message = "say whether this option takes a value, as in `takes = \"one\"`";
                return Err(SpecError::at("flag", message));
            }
            (None, known) => known,
        };
        let key = if self.max_count.is_some() { "max-count" } else { "min-count" };
        match arity {
            Arity::Many { min, max } => {
                let (min, max) = (self.min_count.unwrap_or(min), self.max_count.or(max));
                if min > max.unwrap_or(MAX_COUNT) {
                    return Err(SpecError::at(key, "`min-count` is more than the most allowed"));
                }
                Ok(Arity::Many { min, max })
            }
            _ if has_bounds => Err(SpecError::at(key, format!("`{key}` needs `takes = \"many\"`"))),
            other => Ok(other),
        }
    }

    pub(super) fn apply_to_value(&self, value: &mut ValueType) -> Result<(), SpecError> {
        if let Some(kind) = self.r#type.map(Kind::from) {
            if matches!(kind, Kind::String | Kind::Boolean) {
                (value.minimum, value.maximum) = (None, None);
            }
            value.kind = kind;
            (value.accepts_text, value.json_schema) = (false, None);
            value.kinds_by_place.clear();
        }
        if let Some(types) = &self.types {
            value.kinds_by_place = types.iter().copied().map(Kind::from).collect();
        }
        set(&mut value.accepts_text, self.accepts_text);
        set(&mut value.label, self.value_name.clone());
        set(&mut value.secret, self.secret);
        set(&mut value.suggestions, self.suggestions.clone());
        if let Some(written) = &self.json_schema {
            value.json_schema = Some(schema("json-schema", written)?);
        }
        if let Some(written) = &self.minimum {
            value.minimum = Some(number("minimum", written)?);
        }
        if let Some(written) = &self.maximum {
            value.maximum = Some(number("maximum", written)?);
        }
        if let Some(written) = &self.delimiter {
            value.delimiter = delimiter(written)?;
        }
        self.apply_to_choices(&mut value.choices)
    }

    fn apply_to_choices(&self, choices: &mut Vec<Choice>) -> Result<(), SpecError> {
        if let Some(words) = &self.choices {
            *choices = words.iter().map(Choice::from).collect();
        }
        for (word, description) in self.choice_descriptions.iter().flatten() {
            let Some(choice) = choices.iter_mut().find(|choice| choice.value == *word) else {
                let near = did_you_mean(word, choices.iter().map(|choice| choice.value.as_str()));
                let message = format!("`{word}` is not one of the choices.{near}");
                return Err(SpecError::at("choice-descriptions", message));
            };
            choice.help.clone_from(description);
        }
        Ok(())
    }

    pub(super) fn default_value(&self) -> Result<Option<Value>, SpecError> {
        match (&self.default, &self.default_json) {
            (Some(value), _) if !is_plain(value) => Err(SpecError::at(
                "default",
                "expected text, a number, true, false or a list; put a date in quotes",
            )),
            (None, Some(text)) => json("default-json", text).map(Some),
            (value, _) => Ok(value.clone()),
        }
    }
}

/// Whether `value` is the same thing in TOML as in JSON. TOML's dates arrive as objects.
pub(super) fn is_plain(value: &Value) -> bool {
    match value {
        Value::Null | Value::Object(_) => false,
        Value::Number(number) => number.is_i64() || number.is_f64(),
        Value::Array(items) => items.iter().all(is_plain),
        Value::Bool(_) | Value::String(_) => true,
    }
}

/// A JSON Schema, written as a table or as JSON text.
pub(crate) fn schema(key: &'static str, written: &Value) -> Result<Value, SpecError> {
    let schema = match written {
        Value::String(text) => json(key, text)?,
        table => table.clone(),
    };
    if schema.is_object() || schema.is_boolean() {
        Ok(schema)
    } else {
        Err(SpecError::at(key, "expected a JSON Schema, such as { type = \"array\" }"))
    }
}

fn json(key: &'static str, text: &str) -> Result<Value, SpecError> {
    serde_json::from_str(text)
        .map_err(|error| SpecError::at(key, format!("this text is not JSON: {error}")))
}

fn number(key: &'static str, written: &Value) -> Result<Number, SpecError> {
    let quoted = || written.as_str()?.parse().ok();
    written
        .as_number()
        .cloned()
        .or_else(quoted)
        .ok_or_else(|| SpecError::at(key, "expected a number"))
}

fn delimiter(written: &str) -> Result<Option<Delimiter>, SpecError> {
    match (written, written.parse()) {
        ("", _) => Ok(None),
        ("csv", _) => Ok(Some(Delimiter::Csv)),
        ("csv-pairs", _) => Ok(Some(Delimiter::CsvPairs)),
        ("perhaps-csv", _) => Ok(Some(Delimiter::PerhapsCsv)),
        (_, Ok(character)) => Ok(Some(Delimiter::Char(character))),
        _ => Err(SpecError::at("delimiter", "expected one character, \"csv\", or \"\" for none")),
    }
}

impl From<Type> for Kind {
    fn from(written: Type) -> Self {
        match written {
            Type::String => Self::String,
            Type::Integer => Self::Integer,
            Type::Number => Self::Number,
            Type::Boolean => Self::Boolean,
        }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::String => Self::String,
            Kind::Integer => Self::Integer,
            Kind::Number => Self::Number,
            Kind::Boolean => Self::Boolean,
        }
    }
}
