//! The order in which a call's keys were sent, which `serde_json::Map` forgets.
//!
//! Its `preserve_order` feature would keep it, but would also change what a user's app prints.

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The member below which the arguments of an inner call lie.
const WRAPPER: &str = "arguments";

/// The keys of one JSON object, each with those of its value if it is the [`WRAPPER`].
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyOrder(Vec<(String, KeyOrder)>);

impl KeyOrder {
    /// Empty unless `json` is an object.
    pub fn of(json: &[u8]) -> Self {
        serde_json::from_slice(json).unwrap_or_default()
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().rposition(|(name, _)| name == key)
    }

    pub fn rename(&mut self, key: &str, new: &str) {
        self.0
            .iter_mut()
            .filter(|(name, _)| name == key)
            .for_each(|(name, _)| new.clone_into(name));
    }
    pub fn into_member(mut self, key: &str) -> Self {
        self.position(key).map(|index| self.0.swap_remove(index).1).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for KeyOrder {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Keys)
    }
}

struct Keys;

impl<'de> Visitor<'de> for Keys {
    type Value = KeyOrder;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("any JSON")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<KeyOrder, M::Error> {
        let mut keys = Vec::new();
        while let Some(key) = members.next_key::<String>()? {
            let inner = if key == WRAPPER {
                members.next_value()?
            } else {
                members.next_value::<IgnoredAny>().map(|_| KeyOrder::default())?
            };
            keys.push((key, inner));
        }
        Ok(KeyOrder(keys))
    }

    /// Clients may send an object as JSON in a string.
    fn visit_str<E: Error>(self, text: &str) -> Result<KeyOrder, E> {
        Ok(if text.trim_start().starts_with('{') {
            KeyOrder::of(text.as_bytes())
        } else {
            KeyOrder::default()
        })
    }

    // A program may have a parameter of a wrapper's name, and of any type.

    fn visit_seq<S: SeqAccess<'de>>(self, items: S) -> Result<KeyOrder, S::Error> {
        IgnoredAny.visit_seq(items).map(|_| KeyOrder::default())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<KeyOrder, E> {
        Ok(KeyOrder::default())
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<KeyOrder, E> {
        Ok(KeyOrder::default())
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<KeyOrder, E> {
        Ok(KeyOrder::default())
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<KeyOrder, E> {
        Ok(KeyOrder::default())
    }

    fn visit_unit<E: Error>(self) -> Result<KeyOrder, E> {
        Ok(KeyOrder::default())
    }
}
