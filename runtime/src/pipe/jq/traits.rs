//! What jaq asks of a value.

use std::rc::Rc;

use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{ValR, ValX};

use super::paths;
use super::value::{Fault, Value, fatal};
use super::write::describe;

type Items<T> = Box<dyn Iterator<Item = ValR<T, Value>>>;

fn cannot_iterate<T: 'static>(value: &Value) -> Items<T> {
    Box::new(std::iter::once(Err(Fault::str(format!("Cannot iterate over {}", describe(value))))))
}

/// `rewrite.rs` turns each update into a call of `_update`, so jaq has none of its own to make.
fn unexpected_update<'a>() -> ValX<'a, Value> {
    Err(fatal("this form of update is not supported"))
}

impl jaq_core::ValT for Value {
    fn from_num(text: &str) -> ValR<Self> {
        Self::number(text).ok_or_else(|| Fault::str(format!("{text} is out of range")))
    }

    fn from_map<I: IntoIterator<Item = (Self, Self)>>(members: I) -> ValR<Self> {
        let members = members.into_iter().map(|(key, value)| match key {
            Self::String(key) => Ok((key, value)),
            _ => Err(Fault::str(format!("Cannot use {} as object key", describe(&key)))),
        });
        Ok(Self::Object(Rc::new(members.collect::<Result<_, _>>()?)))
    }

    fn key_values(self) -> Items<(Self, Self)> {
        match self {
            Self::Array(items) => {
                Box::new((0..items.len()).map(move |at| Ok((at.into(), items[at].clone()))))
            }
            Self::Object(members) => Box::new(
                Rc::unwrap_or_clone(members)
                    .into_iter()
                    .map(|(key, it)| Ok((Self::String(key), it))),
            ),
            _ => cannot_iterate(&self),
        }
    }

    fn values(self) -> Items<Self> {
        match self {
            Self::Array(items) => Box::new((0..items.len()).map(move |at| Ok(items[at].clone()))),
            Self::Object(members) => {
                Box::new((0..members.len()).map(move |at| Ok(members[at].clone())))
            }
            _ => cannot_iterate(&self),
        }
    }

    fn index(self, key: &Self) -> ValR<Self> {
        paths::get(&self, key)
    }

    fn range(self, range: Range<&Self>) -> ValR<Self> {
        paths::get(&self, &(range.start.cloned()..range.end.cloned()).into())
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        unexpected_update()
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: &Self,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        unexpected_update()
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        _: Range<&Self>,
        _: Opt,
        _: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        unexpected_update()
    }

    fn as_bool(&self) -> bool {
        self.is_true()
    }

    fn into_string(self) -> Self {
        if let Self::String(_) = self { self } else { self.to_string().into() }
    }
}

impl jaq_std::ValT for Value {
    fn into_seq<S: FromIterator<Self>>(self) -> Result<S, Self> {
        match self {
            Self::Array(items) => Ok(Rc::unwrap_or_clone(items).into_iter().collect()),
            _ => Err(self),
        }
    }

    fn is_int(&self) -> bool {
        self.as_isize().is_some()
    }

    fn as_isize(&self) -> Option<isize> {
        self.as_float().filter(|float| float.fract() == 0.0).map(|float| float as isize)
    }

    fn as_f64(&self) -> Option<f64> {
        self.as_float()
    }

    fn is_utf8_str(&self) -> bool {
        self.as_str().is_some()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.as_str().map(str::as_bytes)
    }

    fn as_sub_str(&self, part: &[u8]) -> Self {
        Self::from(&*String::from_utf8_lossy(part))
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self::from(&*String::from_utf8_lossy(bytes.as_ref()))
    }
}
