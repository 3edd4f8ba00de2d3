//! The tool that searches the commands, for a program with too many to list.

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::{Value, json};

use super::names::BuiltIn;
use super::shared::{describe, only, text_argument};
use crate::model::{Annotations, Command};
use crate::refusal::Refusal;
use crate::text::shorten;
use crate::toolbox::{Arguments, Tool};
use crate::tools::catalog::{Catalog, CommandTool};
use crate::tools::schema::annotations;

/// Some clients cut descriptions at 4,096 characters.
const MAX_OVERVIEW_BYTES: usize = 3400;
const MAX_GROUP_SUMMARY_BYTES: usize = 70;
const MAX_MATCHES: usize = 10;
const MAX_SCHEMAS: usize = 3;
const MAX_ANSWER_BYTES: usize = 15_000;
const MAX_LINE_BYTES: usize = 120;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let offered: HashSet<_> =
        catalog.entries.iter().filter_map(|entry| entry.path.first()).collect();
    let is_offered = |group: &&Command| offered.contains(&group.name);
    let groups: Vec<_> = catalog.program.root.subcommands.iter().filter(is_offered).collect();
    let description = format!(
        "Find the `{}` command for a task. Returns the best matches with their input schemas; run one with {}.{}",
        catalog.spelling(&[]),
        catalog.built_in.of(BuiltIn::CallCommand),
        overview(&groups)
    );
    let query =
        json!({"type": "string", "description": "The task in a few words, or a command's name"});
    // Searching reads our own index, and starts no process.
    let effects =
        Annotations { read_only: Some(true), open_world: Some(false), ..Annotations::default() };
    let tool =
        describe(catalog, BuiltIn::FindCommand, description, json!({"query": query}), &["query"]);
    Tool { annotations: annotations(&effects), ..tool }
}

/// The top-level commands, with their summaries where those fit.
fn overview(groups: &[&Command]) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let line = |group: &&Command| match shorten(&group.summary, MAX_GROUP_SUMMARY_BYTES) {
        summary if summary.is_empty() => format!("\n{}", group.name),
        summary => format!("\n{}: {summary}", group.name),
    };
    let described: String = groups.iter().map(line).collect();
    if described.len() <= MAX_OVERVIEW_BYTES {
        return format!("\n\nCommands and groups:{described}");
    }
    let names: Vec<_> = groups.iter().map(|group| group.name.as_str()).collect();
    format!("\n\nCommands and groups: {}", shorten(&names.join(", "), MAX_OVERVIEW_BYTES))
}

pub(crate) fn answer(catalog: &Catalog, arguments: &Arguments) -> Result<String, Refusal> {
    only(arguments, &["query"])?;
    let query = text_argument(arguments, "query")?
        .ok_or_else(|| Refusal::invalid("`query` is required."))?;
    let matches = catalog.search(&query);
    if matches.is_empty() {
        return Ok(
            "No command matches. Try other words, or a name from this tool's description.".into()
        );
    }
    let mut answer = String::from("Best matches first:\n");
    for entry in matches.iter().take(MAX_MATCHES) {
        let command = catalog.command_of(entry);
        let summary = shorten(
            command.settings.description.as_ref().unwrap_or(&command.summary),
            MAX_LINE_BYTES,
        );
        let _ = writeln!(answer, "- {}: {summary}", command_name(catalog, entry));
    }
    for (rank, entry) in matches.iter().take(MAX_SCHEMAS).enumerate() {
        let mut section = schema_section(catalog, entry, true);
        if rank == 0 && section.len() > MAX_ANSWER_BYTES {
            section = schema_section(catalog, entry, false);
        }
        if rank == 0 || answer.len() + section.len() <= MAX_ANSWER_BYTES {
            answer.push_str(&section);
        }
    }
    answer.push_str("\nFor another command's schema, search for its name.");
    Ok(answer)
}

/// What `call_command` knows the entry by.
fn command_name(catalog: &Catalog, entry: &CommandTool) -> String {
    if entry.path.is_empty() { catalog.spelling(&[]) } else { entry.path.join(" ") }
}

fn schema_section(catalog: &Catalog, entry: &CommandTool, describes_parameters: bool) -> String {
    let mut tool = catalog.tool(entry);
    if !describes_parameters {
        let properties = tool.input_schema.get_mut("properties").and_then(Value::as_object_mut);
        for (_, property) in properties.into_iter().flatten() {
            property.as_object_mut().map(|property| property.remove("description"));
        }
    }
    let name = command_name(catalog, entry);
    let route = if catalog.stands_apart(entry) {
        format!("It is destructive, so call its own tool, {}", entry.name)
    } else {
        format!("Call {} with command {name:?}", catalog.built_in.of(BuiltIn::CallCommand))
    };
    let description = tool.description.unwrap_or_default().replace("\n\n", "\n");
    format!(
        "\n## {name}\n{description}\n{route}. Arguments: {}\n",
        Value::Object(tool.input_schema)
    )
}
