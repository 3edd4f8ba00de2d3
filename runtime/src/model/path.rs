//! The names that lead from a root to one of its commands, and sets of those.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::command::Command;

/// No source looks deeper than this many commands below the root.
pub(crate) const MAX_DEPTH: usize = 8;

/// The words that lead from a root to a command; none for the root itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct CommandPath(Vec<String>);

impl CommandPath {
    /// The words of a command that is written with spaces or dots.
    pub fn parse(written: &str) -> Self {
        written.split(['.', ' ', '\t']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// The names of the command below `root` that `written` selects. It may start with any end of
    /// `prefix`, the words that lead to that root.
    pub fn resolve(root: &Command, prefix: &[String], written: &str) -> Option<Self> {
        Self::find_reading(root, prefix, written, |chain, words| chain.len() > words.len())
    }

    /// The same for the command at which `written` leaves what was learned, if that one was not read.
    pub fn resolve_unread(root: &Command, prefix: &[String], written: &str) -> Option<Self> {
        Self::find_reading(root, prefix, written, |chain, _| {
            chain[1..].last().is_some_and(|it| it.unexplored)
        })
    }

    fn find_reading(
        root: &Command,
        prefix: &[String],
        written: &str,
        fits: impl Fn(&[&Command], &[String]) -> bool,
    ) -> Option<Self> {
        Self::readings(written).iter().find_map(|words| {
            let mut ends = (0..=prefix.len())
                .rev()
                .filter_map(|skipped| words.strip_prefix(&prefix[skipped..]));
            ends.find_map(|words| {
                let chain = root.chain(words);
                fits(&chain, words).then(|| Self::of(&chain))
            })
        })
    }

    /// A name may itself hold a dot.
    fn readings(written: &str) -> [Self; 2] {
        [written.split_whitespace().map(str::to_owned).collect(), Self::parse(written)]
    }

    /// The path of the last command of `chain`, which starts at the root.
    pub fn of(chain: &[&Command]) -> Self {
        chain[1..].iter().map(|command| command.name.clone()).collect()
    }

    pub fn child(&self, name: &str) -> Self {
        self.then(&[name.to_owned()])
    }

    pub fn then(&self, below: &[String]) -> Self {
        Self([&self.0, below].concat())
    }

    /// The path of its group, and its own name.
    pub fn split(&self) -> Option<(Self, &str)> {
        self.0.split_last().map(|(name, above)| (above.into(), name.as_str()))
    }
}

impl Deref for CommandPath {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl From<&[String]> for CommandPath {
    fn from(words: &[String]) -> Self {
        Self(words.to_vec())
    }
}

impl FromIterator<String> for CommandPath {
    fn from_iter<I: IntoIterator<Item = String>>(words: I) -> Self {
        Self(words.into_iter().collect())
    }
}

impl fmt::Display for CommandPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(" "))
    }
}

/// Some commands, each with all below it. Members are as an owner wrote them, so they may hold
/// aliases, which count as far as the root at hand knows them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PathSet(Vec<CommandPath>);

impl PathSet {
    /// Every path that `rules` may mean. Before a program is learned, nothing tells whether a rule's
    /// first words repeat its `name` or a command among its `fixed_args`.
    pub fn of_rules<'a>(
        rules: impl IntoIterator<Item = &'a str>,
        name: &str,
        fixed_args: &[String],
    ) -> Self {
        let mut members = Vec::new();
        for words in rules.into_iter().flat_map(CommandPath::readings) {
            let repeated =
                words.iter().take_while(|word| *word == name || fixed_args.contains(word)).count();
            members.extend((0..=repeated).map(|skipped| CommandPath::from(&words[skipped..])));
        }
        members.retain(|member| !member.is_empty());
        members.sort();
        members.dedup();
        Self(members)
    }

    /// The members at or below the command at `path`, as seen from there. If that command is itself
    /// covered, the result covers everything.
    pub fn below(&self, root: &Command, path: &[String]) -> Self {
        if self.0.is_empty() {
            return Self::default();
        }
        let chain = root.chain(path);
        let leads_there = |member: &&CommandPath| {
            let is_same = |depth: usize, word: &str| {
                path[depth] == word || chain.get(depth + 1).is_some_and(|it| it.answers_to(word))
            };
            member.iter().take(path.len()).enumerate().all(|(depth, word)| is_same(depth, word))
        };
        let rest = |member: &CommandPath| member.get(path.len()..).unwrap_or_default().into();
        Self(self.0.iter().filter(leads_there).map(rest).collect())
    }

    /// Whether the command at `path` is a member, or lies below one.
    pub fn covers(&self, root: &Command, path: &[String]) -> bool {
        self.below(root, path).0.iter().any(|rest| rest.is_empty())
    }

    /// Whether it is covered, or some command below it is.
    pub fn touches(&self, root: &Command, path: &[String]) -> bool {
        !self.below(root, path).0.is_empty()
    }

    pub fn members(&self) -> &[CommandPath] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root() -> Command {
        let remove = Command { aliases: vec!["rm".into()], ..Command::named("remove") };
        let subcommands = vec![remove, Command::named("list"), Command::named("v1.2")];
        let item = Command { aliases: vec!["i".into()], subcommands, ..Command::named("item") };
        Command { subcommands: vec![item], ..Command::default() }
    }

    #[test]
    fn a_path_is_resolved_through_aliases_dots_and_the_words_that_lead_to_the_root() {
        let prefix = ["shop", "admin"].map(String::from);
        for (written, path) in [
            ("i.rm", Some("item remove")),
            ("shop admin item", Some("item")),
            ("admin item v1.2", Some("item v1.2")),
            (".", Some("")),
            ("shop item", None),
            ("item add", None),
        ] {
            let resolved = CommandPath::resolve(&root(), &prefix, written);
            assert_eq!(resolved.map(|it| it.to_string()).as_deref(), path, "{written}");
        }
    }

    #[test]
    fn a_set_follows_aliases_and_names_that_are_not_learned_yet() {
        let set = PathSet::of_rules(["shop i rm", "later.on"], "shop", &[]);
        for (path, is_covered, is_touched) in [
            ("", false, true),
            ("item", false, true),
            ("item remove", true, true),
            ("item remove all", true, true),
            ("item list", false, false),
            ("later on", true, true),
        ] {
            let words = CommandPath::parse(path);
            assert_eq!(
                (set.covers(&root(), &words), set.touches(&root(), &words)),
                (is_covered, is_touched),
                "{path}"
            );
        }
    }
}
