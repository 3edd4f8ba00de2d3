//! The commands that a request may be about, as far as can be told before they are learned.

use crate::model::{Command, CommandPath};

/// Texts that name commands: a tool's name, a path, a rule, a command line. A command is in focus
/// if the names on its path stand in one of them, in order. That may be more than is meant, and
/// never less.
#[derive(Clone, Debug, Default)]
pub(crate) struct Focus(Vec<Vec<String>>);

impl Focus {
    #[must_use]
    pub fn and(mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let owned = |text: &str| pieces(text).map(str::to_owned).collect();
        self.0.extend(texts.into_iter().map(|text| owned(text.as_ref())));
        self
    }

    #[must_use]
    pub fn with(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Whether the command at `path` is in focus, by its names or by the aliases that `root` knows.
    pub fn holds(&self, root: &Command, path: &[String]) -> bool {
        let chain = root.chain(path);
        let is_named_in = |text: &Vec<String>| {
            let after = |rest, (depth, name): (usize, &String)| {
                let aliases = chain.get(depth + 1).into_iter().flat_map(|it| &it.aliases);
                let rests = aliases.chain([name]).filter_map(|word| after_word(rest, word));
                rests.max_by_key(|rest| rest.len())
            };
            path.iter().enumerate().try_fold(&text[..], after).is_some()
        };
        path.is_empty() || self.0.iter().any(is_named_in)
    }

    /// Whether it holds each command below `root` that `other` holds.
    pub fn covers(&self, other: &Self, root: &Command) -> bool {
        let mut pending = vec![(CommandPath::default(), root)];
        while let Some((path, command)) = pending.pop() {
            if !self.holds(root, &path) {
                return false;
            }
            let below = command.subcommands.iter().map(|sub| (path.child(&sub.name), sub));
            pending.extend(below.filter(|(path, _)| other.holds(root, path)));
        }
        true
    }
}

/// A tool's name keeps only these of a command's.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// What follows the first place at which `text` has `word`.
fn after_word<'a>(text: &'a [String], word: &str) -> Option<&'a [String]> {
    let wanted: Vec<_> = pieces(word).collect();
    let starts_with_word =
        |rest: &[String]| rest.get(..wanted.len()).is_some_and(|it| it == wanted);
    (0..=text.len()).find(|at| starts_with_word(&text[*at..])).map(|at| &text[at + wanted.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root() -> Command {
        let subcommands = ["list", "list-all", "add"].map(Command::named).into();
        let item = Command { aliases: vec!["i".into()], subcommands, ..Command::named("item") };
        Command { subcommands: vec![item, Command::named("list")], ..Command::default() }
    }

    fn focus(text: &str) -> Focus {
        Focus::default().and([text])
    }

    #[test]
    fn a_command_is_in_focus_however_its_path_is_written() {
        for (text, path, is_held) in [
            ("shop_item_list_all", "item list-all", true),
            ("shop_item_list", "item list-all", false),
            ("i.add", "item add", true),
            ("--store x item -q add", "item add", true),
            ("add item", "item add", false),
            ("items add", "item", false),
            ("later on", "later on", true),
            ("", "", true),
        ] {
            assert_eq!(focus(text).holds(&root(), &CommandPath::parse(path)), is_held, "{text}");
        }
    }

    #[test]
    fn a_focus_covers_one_that_names_no_further_command() {
        assert!(focus("i add").covers(&focus("shop_item_add"), &root()));
        assert!(focus("item add").covers(&focus("item"), &root()));
        assert!(!focus("item").covers(&focus("item add"), &root()));
    }
}
