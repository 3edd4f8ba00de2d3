//! The tools that tell about commands and run none: help and search.

use std::fmt::Write;

use serde_json::Value;

use super::builtin::BuiltIn;
use super::catalog::{Catalog, CommandTool};
use super::plan::{only, text_argument};
use crate::argv::{Author, Word};
use crate::model::{CommandPath, could_be_command};
use crate::policy::Route;
use crate::text::{did_you_mean, quoted, shorten};
use crate::toolbox::Arguments;

const MAX_MATCHES: usize = 10;
const MAX_SCHEMAS: usize = 3;
const MAX_ANSWER_BYTES: usize = 15_000;
const MAX_LINE_BYTES: usize = 120;
const MAX_HELP_CHARS: usize = 40_000;

impl Catalog {
    /// Blocks while the program is asked.
    pub(super) fn help(&self, arguments: &Arguments) -> Result<String, String> {
        only(arguments, &["path"])?;
        let path = self.help_path(&text_argument(arguments, "path")?.unwrap_or_default())?;
        let mut help =
            self.serving.runner.redact(&self.serving.served.source.help(&self.program, &path)?);
        let limit = self.serving.options.max_output.unwrap_or(MAX_HELP_CHARS);
        if let Some((cut, _)) = help.char_indices().nth(limit) {
            let lost = help[cut..].chars().count();
            help.replace_range(cut.., &format!("\n[{lost} more characters of help were cut]"));
        }
        Ok(help)
    }

    fn help_path(&self, written: &str) -> Result<CommandPath, String> {
        let root = &self.program.root;
        let path = CommandPath::resolve(root, &self.prefix, written)
            .unwrap_or_else(|| CommandPath::parse(written));
        if let Some(word) =
            path.iter().find(|word| !could_be_command(word) && root.find(&path).is_none())
        {
            return Err(format!(
                "{} is not a command's name. `path` holds names only.",
                quoted(word)
            ));
        }
        let mut command = root;
        for word in &*path {
            match command.subcommand(word) {
                Some(sub) if !sub.hidden && !sub.settings.skip => command = sub,
                // Help may list only some commands, so ask about others where that can do no harm.
                None if self.may_ask_about(&path) => {
                    break;
                }
                _ => {
                    let offered =
                        command.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip);
                    let advice = did_you_mean(word, offered.map(|sub| sub.name.as_str()));
                    return Err(format!(
                        "The command {} is not available.{advice}",
                        quoted(written)
                    ));
                }
            }
        }
        Ok(path)
    }

    /// Whether a caller's own words may be put to the program, which may well act on them.
    fn may_ask_about(&self, path: &[String]) -> bool {
        let admitted =
            || self.policy.admit(&self.program.root, Word::all(path, Author::Caller), Route::Hatch);
        self.serving.served.source.confines_help() && admitted().is_ok_and(|it| !it.needs_approval)
    }

    pub(super) fn find(&self, arguments: &Arguments) -> Result<String, String> {
        only(arguments, &["query"])?;
        let query = text_argument(arguments, "query")?.ok_or("`query` is required.")?;
        let matches = self.search(&query);
        if matches.is_empty() {
            return Ok(
                "No command matches. Try other words, or a name from this tool's description."
                    .into(),
            );
        }
        let mut answer = String::from("Best matches first:\n");
        for entry in matches.iter().take(MAX_MATCHES) {
            let command = self.command(&entry.path);
            let summary = shorten(
                command.settings.description.as_ref().unwrap_or(&command.summary),
                MAX_LINE_BYTES,
            );
            let _ = writeln!(answer, "- {}: {summary}", self.command_name(entry));
        }
        for (rank, entry) in matches.iter().take(MAX_SCHEMAS).enumerate() {
            let mut section = self.section(entry, true);
            if rank == 0 && section.len() > MAX_ANSWER_BYTES {
                section = self.section(entry, false);
            }
            if rank == 0 || answer.len() + section.len() <= MAX_ANSWER_BYTES {
                answer.push_str(&section);
            }
        }
        answer.push_str("\nFor another command's schema, search for its name.");
        Ok(answer)
    }

    /// What `call_command` knows the entry by.
    fn command_name(&self, entry: &CommandTool) -> String {
        if entry.path.is_empty() { self.spelling(&[]) } else { entry.path.join(" ") }
    }

    fn section(&self, entry: &CommandTool, describes_parameters: bool) -> String {
        let mut tool = self.tool(entry);
        if !describes_parameters {
            let properties = tool.input_schema.get_mut("properties").and_then(Value::as_object_mut);
            for (_, property) in properties.into_iter().flatten() {
                property.as_object_mut().map(|property| property.remove("description"));
            }
        }
        let name = self.command_name(entry);
        let route = if self.stands_apart(entry) {
            format!("It is destructive, so call its own tool, {}", entry.name)
        } else {
            format!("Call {} with command {name:?}", self.own.of(BuiltIn::CallCommand))
        };
        let description = tool.description.unwrap_or_default().replace("\n\n", "\n");
        format!(
            "\n## {name}\n{description}\n{route}. Arguments: {}\n",
            Value::Object(tool.input_schema)
        )
    }
}
