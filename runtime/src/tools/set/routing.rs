//! Finds the program that a call to a set is for.

use serde_json::Value;

use super::programs::{Absent, Started};
use crate::argv;
use crate::refusal::Refusal;
use crate::text::{did_you_mean, quoted};
use crate::toolbox::Arguments;
use crate::tools::builtin::{BuiltIn, text_argument};
use crate::tools::catalog::after_word;
use crate::tools::names::{is_named_after, joined};

pub(super) struct Router<'a> {
    pub members: &'a [Started],
    pub absent: &'a [Absent],
}

impl<'a> Router<'a> {
    /// The member for a call to one of our own tools, with the arguments as it takes them.
    pub fn built_in(
        &self,
        tool: BuiltIn,
        arguments: &Arguments,
    ) -> Result<(&'a Started, Arguments), Refusal> {
        let key = match tool {
            BuiltIn::Run => "args",
            BuiltIn::Help => "path",
            _ => "command",
        };
        let missing = || {
            Refusal::invalid(format!("`{key}` is required, and starts with a program."))
                .hint(self.choices())
        };
        let mut arguments = arguments.clone();
        let member = if tool == BuiltIn::Run {
            let words = argv::words(arguments.get(key).unwrap_or(&Value::Null))
                .map_err(|it| it.about(key))?;
            let (program, rest) = words.split_first().ok_or_else(missing)?;
            arguments.insert(key.into(), rest.into());
            self.members
                .iter()
                .find(|it| it.name() == program)
                .ok_or_else(|| self.unknown(program))?
        } else {
            let written = text_argument(&arguments, key)?
                .filter(|it| !it.trim().is_empty())
                .ok_or_else(missing)?;
            let member = self.command(written.trim()).ok_or_else(|| self.unknown(&written))?;
            if tool == BuiltIn::Help {
                arguments.insert(
                    key.into(),
                    after_word(&written, member.name()).unwrap_or(&written).into(),
                );
            }
            member
        };
        if matches!(tool, BuiltIn::Run | BuiltIn::Help) && !member.commands.serving.has_hatches() {
            return Err(Refusal::forbidden(format!(
                "`{}` offers only its typed commands.",
                member.name()
            )));
        }
        Ok((member, arguments))
    }

    /// The member for a tool's name, or for a command with its program.
    pub fn command(&self, written: &str) -> Option<&'a Started> {
        let declares =
            |it: &&Started| it.declared_names.iter().any(|name| joined([name.as_str()]) == written);
        let owners = self.members.iter().filter(|it| is_of(written, it.name()));
        // `git-lfs` before `git`
        self.members.iter().find(declares).or_else(|| owners.max_by_key(|it| it.name().len()))
    }

    /// Why the program that `written` starts with cannot serve, if it is one of those.
    pub fn absence(&self, written: &str) -> Option<Refusal> {
        let Absent { name, why } = self.absent.iter().find(|it| is_of(written.trim(), &it.name))?;
        Some(Refusal::unavailable(format!("`{name}` is not available: {why}")))
    }

    fn unknown(&self, written: &str) -> Refusal {
        self.absence(written).unwrap_or_else(|| {
            let first = written.split_whitespace().next().unwrap_or_default();
            let advice = did_you_mean(first, self.members.iter().map(Started::name));
            Refusal::invalid(format!("There is no program {}.{advice}", quoted(first)))
                .hint(self.choices())
        })
    }

    fn choices(&self) -> String {
        format!(
            "Start with one of: {}.",
            self.members.iter().map(Started::name).collect::<Vec<_>>().join(", ")
        )
    }
}

fn is_of(written: &str, program: &str) -> bool {
    after_word(written, program).is_some() || is_named_after(written, program)
}
