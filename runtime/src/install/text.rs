//! Changes one server's entry in the text of a configuration file, and no other byte.

use serde_json::{Map, Value};

use super::slot::{Format, Members, Slot};
use super::{json, toml};
use crate::Error;

impl Slot<'_> {
    /// The entry that `text` holds. Errors say what is wrong with the text.
    pub fn get(&self, text: &str) -> Result<Option<Value>, Error> {
        Ok(self.split(text)?.0)
    }

    /// The entries that `text` holds under other names.
    pub fn others(&self, text: &str) -> Map<String, Value> {
        let servers = self.split(text).ok().and_then(|(_, mut rest)| rest.remove(self.key));
        servers.and_then(|servers| servers.as_object().cloned()).unwrap_or_default()
    }

    /// `text` with this entry in the slot, or with none.
    pub fn put(&self, text: &str, entry: Option<&Members>) -> Result<String, Error> {
        let (_, rest) = self.split(text)?;
        let edited = match self.format {
            Format::Json => json::put(text, self, entry)?,
            Format::Toml => toml::put(text, self, entry)?,
        };
        // The file is someone's only copy, so the result is read back before it is trusted.
        let wanted = entry.map(|members| Value::Object(members.iter().cloned().collect()));
        if self.split(&edited) != Ok((wanted, rest)) {
            return Err(Error::new(format!(
                "`{}` is laid out in a way that cannot be edited safely",
                self.key
            )));
        }
        Ok(edited)
    }

    /// Whether two texts mean the same, an empty table of servers apart.
    pub fn agree(&self, one: &str, other: &str) -> bool {
        self.split(one).is_ok_and(|meaning| self.split(other) == Ok(meaning))
    }

    /// The entry, and all else that the text says.
    fn split(&self, text: &str) -> Result<(Option<Value>, Map<String, Value>), Error> {
        let mut rest = match self.format {
            Format::Json => json::read(text)?,
            Format::Toml => toml::read(text)?,
        };
        let mut servers = match rest.remove(self.key) {
            Some(Value::Object(servers)) => servers,
            None => Map::new(),
            Some(_) => {
                return Err(Error::new(format!("`{}` does not hold servers by name", self.key)));
            }
        };
        let entry = servers.remove(self.name);
        rest.insert(self.key.to_owned(), servers.into());
        Ok((entry, rest))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    const JSON: Slot<'_> = Slot { format: Format::Json, key: "servers", name: "shop" };
    const TOML: Slot<'_> = Slot { format: Format::Toml, ..JSON };

    fn entry(word: &str) -> Vec<(String, Value)> {
        vec![("command".into(), json!(word)), ("env".into(), json!({ "A.B": word }))]
    }

    #[test]
    fn an_entry_is_removed_wherever_it_stands() {
        for (slot, before, after) in [
            (JSON, r#"{"servers":{"a":1,"shop":{}}}"#, r#"{"servers":{"a":1}}"#),
            (JSON, r#"{"servers":{"shop":{} /* c */,"a":1}}"#, r#"{"servers":{ /* c */"a":1}}"#),
            (
                JSON,
                "{\"servers\": {\n  \"a\": 1, // mine\n  \"shop\": {\n  }\n}}",
                "{\"servers\": {\n  \"a\": 1 // mine\n}}",
            ),
            (
                TOML,
                "[servers.shop]\na = [\n1]\n\n# mine\n[x]\n\n[servers.shop.env]\nb = 1\n",
                "\n# mine\n[x]\n",
            ),
            (TOML, "[servers]\nshop = { a = 1 }\nx.a = 1\n", "[servers]\nx.a = 1\n"),
            (TOML, "servers.shop.a = 1\nx = 1\nservers.shop.b = 2\n", "x = 1\n"),
        ] {
            assert_eq!(slot.put(before, None).as_deref(), Ok(after));
        }
    }

    #[test]
    fn what_cannot_be_edited_is_refused() {
        for (slot, text, problem) in [
            (JSON, "{\n\"a\": 1 \"b\": 2}", "line 2"),
            (JSON, "{'a': 1}", "line 1"),
            (JSON, "[]", "object"),
            (JSON, r#"{"servers": []}"#, "by name"),
            (JSON, r#"{"servers": {}, "servers": {}}"#, "twice"),
            (TOML, "a = 1\nb = \n", "line 2"),
            (TOML, "servers = { a = {} }", "safely"),
        ] {
            let error = slot.put(text, Some(&entry("x"))).unwrap_err();
            assert!(error.to_string().contains(problem), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

        #[test]
        fn adding_only_inserts_and_removing_undoes_it(
            gaps in prop::collection::vec(
                prop::sample::select(&["", " ", "\n", "\r\n\t", "\n\n    ", "/* } */", " // ,\n"][..]),
                9,
            ),
            mark in "\u{feff}?",
            word in any::<String>(),
        ) {
            let tokens = ["{", "\"servers\"", ":", "{", "\"é\"", ":1", "}", "}", ""];
            let text = gaps.iter().zip(tokens).fold(mark, |text, (gap, token)| text + gap + token);
            let added = JSON.put(&text, Some(&entry(&word))).unwrap();
            let updated = JSON.put(&added, Some(&entry("other"))).unwrap();
            prop_assert_eq!(JSON.put(&updated, None).unwrap(), text);
        }

        #[test]
        fn any_text_survives_in_toml(word in "(?s).*", end in "\r?\n", mark in "\u{feff}?") {
            let text = format!("{mark}# mine{end}[servers.other]{end}a = 1979-05-27{end}");
            let added = TOML.put(&text, Some(&entry(&word))).unwrap();
            prop_assert!(added.starts_with(&text));
            let updated = TOML.put(&added, Some(&entry("other"))).unwrap();
            prop_assert_eq!(TOML.put(&updated, None).unwrap(), text);
        }
    }
}
