//! What the installed CLI offers, going by its help.

use std::collections::HashSet;

use super::FIXED_FLAGS;

/// Deeper lines continue a description, which may mention any flag.
const MAX_INDENT: usize = 8;
const REPORTED: [(&str, &str); 4] = [
    ("bareMode", "--bare"),
    ("jsonOutput", "--output-format"),
    ("jsonSchema", "--json-schema"),
    ("sessionResume", "--resume"),
];

pub struct Capabilities {
    flags: HashSet<String>,
}

impl Capabilities {
    /// `None` if the help lists no flags.
    pub fn from_help(help: &str) -> Option<Self> {
        let entries =
            help.lines().filter(|line| line.len() - line.trim_start().len() <= MAX_INDENT);
        let flags: HashSet<_> = entries
            .flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')))
            .map(|word| word.trim_end_matches(',').to_owned())
            .collect();
        (!flags.is_empty()).then_some(Self { flags })
    }

    /// For example `bareMode=true, jsonOutput=true`.
    pub fn summary(found: Option<&Self>) -> String {
        let has = |flag| found.map_or("unknown".into(), |it| it.flags.contains(flag).to_string());
        REPORTED.map(|(name, flag)| format!("{name}={}", has(flag))).join(", ")
    }

    /// The flags that every call passes, and that this CLI lacks.
    pub fn missing(&self) -> Vec<&'static str> {
        let names = FIXED_FLAGS.map(|flag| flag.split_once('=').map_or(flag, |(name, _)| name));
        let needed = names.into_iter().chain(["--tools", "--model"]);
        needed.filter(|name| !self.flags.contains(*name)).collect()
    }
}
