//! Admits a request for help, whose words reach the program too.

use std::ops::Deref;

use super::admit::{Policy, Route};
use crate::argv::{Author, Word};
use crate::model::{Command, CommandPath, could_be_command};
use crate::refusal::Refusal;
use crate::text::{did_you_mean, quoted};

/// A command whose help may be asked for. Only [`Policy::admit_help`] makes one.
#[derive(Debug)]
pub(crate) struct HelpPath(CommandPath);

impl Deref for HelpPath {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Policy {
    /// `prefix` leads to `root`. `page_of` gives a group's help, where that is asked for in a sandbox. A topic
    /// that the page lists may then be asked for too. Any other word might name a program or a script to run.
    pub fn admit_help(
        &self,
        root: &Command,
        prefix: &[String],
        written: &str,
        page_of: impl Fn(&HelpPath) -> Option<String>,
    ) -> Result<HelpPath, Refusal> {
        let resolved = CommandPath::resolve(root, prefix, written);
        let path = resolved.clone().unwrap_or_else(|| CommandPath::parse(written));
        if let Some(word) = path.iter().find(|word| resolved.is_none() && !could_be_command(word)) {
            return Err(Refusal::invalid(format!("{} is not a command's name.", quoted(word)))
                .hint("`path` holds names only."));
        }
        // The program may well act on a caller's own words.
        let may_run = || {
            self.admit(root, Word::all(&*path, Author::Caller), Route::Hatch)
                .is_ok_and(|line| !line.needs_approval())
        };
        let is_offered = |command: &&Command| !command.hidden && !command.settings.skip;
        let mut command = root;
        for (depth, word) in path.iter().enumerate() {
            let is_topic = || {
                // An entry of a list, and no heading or line of prose.
                let leads = |line: &str| {
                    let rest = line
                        .trim_start()
                        .strip_prefix(word.as_str())
                        .filter(|_| line.starts_with([' ', '\t']));
                    rest.is_some_and(|rest| {
                        [":", ",", "  ", "\t"].iter().any(|it| rest.starts_with(it))
                            || rest
                                .strip_prefix(' ')
                                .is_some_and(|it| it.starts_with(char::is_uppercase))
                    })
                };
                depth + 1 == path.len()
                    && command.is_group()
                    && page_of(&HelpPath(path[..depth].into()))
                        .is_some_and(|page| page.lines().any(leads))
            };
            match command.subcommand(word) {
                Some(sub) if is_offered(&sub) => command = sub,
                None if may_run() && is_topic() => break,
                _ => {
                    let advice = did_you_mean(
                        word,
                        command.subcommands.iter().filter(is_offered).map(|sub| sub.name.as_str()),
                    );
                    return Err(Refusal::forbidden(format!(
                        "The command {} is not available.{advice}",
                        quoted(written)
                    )));
                }
            }
        }
        Ok(HelpPath(path))
    }
}
