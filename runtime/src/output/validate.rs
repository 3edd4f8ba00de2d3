//! Checks a value against a JSON Schema.
//!
//! A full validator would add sixty crates. `format` and the keywords in `is_fully_checked` pass, as does
//! a `pattern` that the regex crate cannot compile or, without `wrap`, any.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use crate::Error;

/// Bounds references that lead to each other without descending into the value.
const MAX_HOPS: usize = 16;

/// Says where and how `value` first departs from `schema`.
pub(super) fn check(value: &Value, schema: &Value) -> Result<(), Error> {
    Checker { root: schema, is_exact: is_fully_checked(schema) }.check(value, schema, 0).map_err(
        |Fault { place, what }| {
            Error::new(format!("{} {what}", if place.is_empty() { "the value" } else { &place }))
        },
    )
}

struct Fault {
    place: String,
    what: String,
}

fn require(holds: bool, what: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { place: String::new(), what: what() }) }
}

struct Checker<'a> {
    root: &'a Value,
    /// Every keyword is checked, so passing proves a match, and `not` can rest on that.
    is_exact: bool,
}

impl Checker<'_> {
    fn check(&self, value: &Value, schema: &Value, hops: usize) -> Result<(), Fault> {
        let Value::Object(keywords) = schema else {
            return require(schema != false, || "is not allowed".into());
        };
        for (keyword, rule) in keywords {
            self.check_in_place(value, keyword, rule, hops)?;
            require(meets_bound(value, keyword, rule), || format!("breaks `{keyword}: {rule}`"))?;
        }
        if let Some(condition) = keywords.get("if").filter(|_| self.is_exact) {
            let branch = if self.check(value, condition, hops).is_ok() { "then" } else { "else" };
            self.check(value, &schema[branch], hops)?;
        }
        match value {
            Value::Object(members) => self.check_members(members, schema),
            Value::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let rule = schema["prefixItems"].get(index).or(schema["items"].get(index));
                self.check_part(item, rule.unwrap_or(&schema["items"]), &index.to_string())
            }),
            _ => Ok(()),
        }
    }

    fn check_in_place(
        &self,
        value: &Value,
        keyword: &str,
        rule: &Value,
        hops: usize,
    ) -> Result<(), Fault> {
        let list = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice);
        let against = |schema| self.check(value, schema, hops);
        match keyword {
            "$ref" => {
                let target =
                    rule.as_str().and_then(|target| self.root.pointer(target.strip_prefix('#')?));
                target
                    .filter(|_| hops < MAX_HOPS)
                    .map_or(Ok(()), |target| self.check(value, target, hops + 1))
            }
            "type" => require(list.iter().any(|kind| has_type(value, kind)), || {
                format!("is not of type {rule}")
            }),
            "const" => require(same(value, rule), || format!("is not {rule}")),
            "enum" => require(list.iter().any(|choice| same(value, choice)), || {
                format!("is not one of {rule}")
            }),
            "allOf" => list.iter().try_for_each(against),
            "anyOf" | "oneOf" => {
                let matches = list.iter().filter(|form| against(form).is_ok()).count();
                require(matches > 0, || "has none of the allowed forms".into())?;
                require(keyword == "anyOf" || matches == 1 || !self.is_exact, || {
                    "has several forms, where one is allowed".into()
                })
            }
            "not" if self.is_exact => {
                require(against(rule).is_err(), || "has a form that is ruled out".into())
            }
            "pattern" => {
                let verdict = value
                    .as_str()
                    .zip(rule.as_str())
                    .and_then(|(text, pattern)| matches_pattern(text, pattern));
                require(verdict != Some(false), || format!("does not match {rule}"))
            }
            _ => Ok(()),
        }
    }

    fn check_members(&self, members: &Map<String, Value>, schema: &Value) -> Result<(), Fault> {
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            require(members.contains_key(name), || format!("lacks `{name}`"))?;
        }
        for (name, member) in members {
            if let Some(rule) = schema["properties"].get(name) {
                self.check_part(member, rule, name)?;
                continue;
            }
            // Names are not matched against patterns, so any pattern's rule will do.
            let by_pattern =
                schema["patternProperties"].as_object().into_iter().flat_map(Map::values);
            if !by_pattern.into_iter().any(|rule| self.check(member, rule, 0).is_ok()) {
                self.check_part(member, &schema["additionalProperties"], name)?;
            }
        }
        Ok(())
    }

    fn check_part(&self, part: &Value, schema: &Value, name: &str) -> Result<(), Fault> {
        self.check(part, schema, 0)
            .map_err(|fault| Fault { place: format!("/{name:.60}{}", fault.place), ..fault })
    }
}

/// `None` where that cannot be told.
#[cfg(feature = "wrap")]
fn matches_pattern(text: &str, pattern: &str) -> Option<bool> {
    use std::cell::RefCell;
    use std::collections::HashMap;

    thread_local! {
        /// Patterns come from the owner's schemas, so there are few.
        static COMPILED: RefCell<HashMap<String, Option<regex::Regex>>> = RefCell::default();
    }
    COMPILED.with_borrow_mut(|compiled| {
        let regex =
            compiled.entry(pattern.to_owned()).or_insert_with(|| regex::Regex::new(pattern).ok());
        regex.as_ref().map(|regex| regex.is_match(text))
    })
}

#[cfg(not(feature = "wrap"))]
fn matches_pattern(_: &str, _: &str) -> Option<bool> {
    None
}

/// Whether `schema` holds no keyword that would pass unchecked.
fn is_fully_checked(schema: &Value) -> bool {
    const UNCHECKED: [&str; 10] = [
        "$dynamicRef",
        "contains",
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "multipleOf",
        "patternProperties",
        "propertyNames",
        "unevaluatedItems",
        "unevaluatedProperties",
    ];
    match schema {
        Value::Array(schemas) => schemas.iter().all(is_fully_checked),
        Value::Object(members) => {
            members.iter().all(|(keyword, rule)| match (keyword.as_str(), rule) {
                ("pattern", Value::String(pattern)) => matches_pattern("", pattern).is_some(),
                ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                    named.values().all(is_fully_checked)
                }
                ("const" | "enum" | "default" | "examples", _) => true,
                ("$ref", Value::String(target)) => target.starts_with("#/") || target == "#",
                _ => !UNCHECKED.contains(&keyword.as_str()) && is_fully_checked(rule),
            })
        }
        _ => true,
    }
}

fn has_type(value: &Value, kind: &Value) -> bool {
    match kind.as_str().unwrap_or_default() {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    let (left, right) = (left.as_number()?, right.as_number()?);
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

fn same(left: &Value, right: &Value) -> bool {
    left == right || compare(left, right) == Some(Ordering::Equal)
}

fn meets_bound(value: &Value, keyword: &str, bound: &Value) -> bool {
    let size = match (keyword, value) {
        ("minLength" | "maxLength", Value::String(text)) => text.chars().count().into(),
        ("minItems" | "maxItems", Value::Array(items)) => items.len().into(),
        ("minProperties" | "maxProperties", Value::Object(members)) => members.len().into(),
        ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_)) => {
            value.clone()
        }
        ("uniqueItems", Value::Array(items)) if bound == true => {
            return items.iter().collect::<std::collections::HashSet<_>>().len() == items.len();
        }
        _ => return true,
    };
    compare(&size, bound).is_none_or(|order| match keyword {
        "exclusiveMinimum" => order.is_gt(),
        "exclusiveMaximum" => order.is_lt(),
        _ if keyword.starts_with("min") => order.is_ge(),
        _ => order.is_le(),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use serde_json::json;

    use super::*;

    #[derive(schemars::JsonSchema, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only its shape matters")]
    struct Item {
        count: u8,
        pair: Option<(String, bool)>,
        by_id: Option<BTreeMap<u32, f64>>,
        tags: Option<BTreeSet<String>>,
        state: Option<Result<(), Box<Item>>>,
    }

    #[test]
    fn it_agrees_with_serde() {
        let schema = schemars::schema_for!(Item).to_value();
        for value in [
            json!({"count": 255, "pair": ["a", true], "by_id": {"1": 2}, "tags": ["a", "b"]}),
            json!({"count": 0, "pair": null, "state": {"Err": {"count": 1, "state": {"Ok": null}}}}),
            json!({"count": 256}),
            json!({"count": -1}),
            json!({"count": 1.5}),
            json!({"count": "1"}),
            json!({}),
            json!({"count": 1, "other": 1}),
            json!({"count": 1, "pair": ["a"]}),
            json!({"count": 1, "pair": [true, "a"]}),
            json!({"count": 1, "by_id": {"1": "x"}}),
            json!({"count": 1, "state": {"Err": {}}}),
        ] {
            let fits = serde_json::from_value::<Item>(value.clone()).is_ok();
            assert_eq!(check(&value, &schema).is_ok(), fits, "{value}");
        }
    }

    #[test]
    fn a_keyword_that_rules_a_form_out_holds_unless_it_rests_on_an_unchecked_one() {
        for (schema, good, bad) in [
            (json!({"not": {"type": "string"}}), json!(1), Some(json!("a"))),
            (json!({"oneOf": [{"minimum": 0}, {"maximum": 5}]}), json!(9), Some(json!(3))),
            (
                json!({"if": {"type": "string"}, "then": {"minLength": 2}, "else": {"const": 0}}),
                json!("ab"),
                Some(json!(1)),
            ),
            (json!({"pattern": "^a+$"}), json!("aa"), cfg!(feature = "wrap").then(|| json!("ab"))),
            (json!({"not": {"pattern": "^(?!a)"}}), json!("a"), None),
            (json!({"not": {"multipleOf": 2}}), json!(3), None),
            (
                json!({"properties": {"contains": {}}, "not": {"required": ["a"]}}),
                json!({}),
                Some(json!({"a": 1})),
            ),
        ] {
            assert_eq!(check(&good, &schema), Ok(()), "{schema}");
            assert!(bad.is_none_or(|bad| check(&bad, &schema).is_err()), "{schema}");
        }
    }

    #[test]
    fn a_circular_reference_ends() {
        assert_eq!(check(&json!(1), &json!({"$ref": "#"})), Ok(()));
    }
}
