//! jq's operators.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use super::value::{Fault, Members, Value};
use super::write::{describe, fault};

type Outcome = Result<Value, Fault>;

fn floats(left: &Value, right: &Value, done: &str) -> Result<(f64, f64), Fault> {
    left.as_float().zip(right.as_float()).ok_or_else(|| cannot(left, right, done))
}

fn cannot(left: &Value, right: &Value, done: &str) -> Fault {
    fault(left, &format!("and {} cannot be {done}", describe(right)))
}

impl Add for Value {
    type Output = Outcome;

    fn add(mut self, right: Self) -> Outcome {
        match (&mut self, right) {
            (Self::Null, right) => return Ok(right),
            (_, Self::Null) => {}
            (Self::String(text), Self::String(more)) => Rc::make_mut(text).push_str(&more),
            (Self::Array(items), Self::Array(more)) => Rc::make_mut(items).extend_from_slice(&more),
            (Self::Object(members), Self::Object(more)) => {
                Rc::make_mut(members).extend(Rc::unwrap_or_clone(more))
            }
            (left, right) => return floats(left, &right, "added").map(|(a, b)| (a + b).into()),
        }
        Ok(self)
    }
}

impl Sub for Value {
    type Output = Outcome;

    fn sub(self, right: Self) -> Outcome {
        match (&self, &right) {
            (Self::Array(items), Self::Array(unwanted)) => {
                Ok(items.iter().filter(|item| !unwanted.contains(item)).cloned().collect())
            }
            _ => floats(&self, &right, "subtracted").map(|(a, b)| (a - b).into()),
        }
    }
}

impl Mul for Value {
    type Output = Outcome;

    fn mul(mut self, right: Self) -> Outcome {
        if let (Self::Object(members), Self::Object(more)) = (&mut self, &right) {
            merge(Rc::make_mut(members), more);
            return Ok(self);
        }
        match self.as_str().zip(right.as_float()).or(right.as_str().zip(self.as_float())) {
            Some((text, times)) if text.len() as f64 * times >= f64::from(i32::MAX) => {
                Err(Fault::str("Repeat string result too long"))
            }
            Some((text, times @ 0.0..)) => Ok(text.repeat(times as usize).into()),
            Some(_) => Ok(Self::Null),
            None => floats(&self, &right, "multiplied").map(|(a, b)| (a * b).into()),
        }
    }
}

fn merge(members: &mut Members, more: &Members) {
    for (key, new) in more {
        match (members.entry(key.clone()).or_default(), new) {
            (Value::Object(old), Value::Object(new)) => merge(Rc::make_mut(old), new),
            (old, _) => *old = new.clone(),
        }
    }
}

impl Div for Value {
    type Output = Outcome;

    fn div(self, right: Self) -> Outcome {
        match self.as_str().zip(right.as_str()) {
            Some((text, separator)) if text.is_empty() || separator.is_empty() => {
                Ok(text.chars().map(|letter| letter.to_string().into()).collect())
            }
            Some((text, separator)) => Ok(text.split(separator).map(Self::from).collect()),
            None => match floats(&self, &right, "divided")? {
                (_, 0.0) => Err(cannot(&self, &right, "divided because the divisor is zero")),
                (a, b) => Ok((a / b).into()),
            },
        }
    }
}

impl Rem for Value {
    type Output = Outcome;

    fn rem(self, right: Self) -> Outcome {
        match floats(&self, &right, "divided (remainder)")? {
            (a, b) if a.is_nan() || b.is_nan() => Ok(f64::NAN.into()),
            (_, b) if b as i64 == 0 => {
                Err(cannot(&self, &right, "divided (remainder) because the divisor is zero"))
            }
            (a, b) => Ok(((a as i64).wrapping_rem(b as i64) as f64).into()),
        }
    }
}

impl Neg for Value {
    type Output = Outcome;

    fn neg(self) -> Outcome {
        match self {
            Self::Number(float) => Ok((0.0 - float).into()),
            Self::Literal(literal) => Ok(Self::Literal(Rc::new(literal.negated()))),
            _ => Err(fault(&self, "cannot be negated")),
        }
    }
}
