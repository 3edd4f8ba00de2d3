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
use crate::tools::room::{OwnParameters, Room};
use crate::tools::schema::annotations;

/// Some clients cut descriptions at 4,096 characters.
const MAX_OVERVIEW_BYTES: usize = 3400;
/// For where everyday commands have tools of their own.
const BRIEF_OVERVIEW_BYTES: usize = 700;
const MAX_GROUP_SUMMARY_BYTES: usize = 70;
const MAX_MATCHES: usize = 8;
const MAX_MATCHES_OF_NAME: usize = 5;
const MAX_SCHEMAS: usize = 3;
const MAX_ANSWER_BYTES: usize = 4000;
const MAX_SECTION_BYTES: usize = 2000;
const MAX_LINE_BYTES: usize = 90;

/// Its overview leaves out the commands that are `listed`.
pub(crate) fn tool(catalog: &Catalog, listed: &[&CommandTool]) -> Tool {
    let offered: HashSet<_> =
        catalog.entries.iter().filter_map(|entry| entry.path.first()).collect();
    let is_offered = |group: &&Command| {
        offered.contains(&group.name)
            && listed.iter().all(|entry| *entry.path != [group.name.as_str()])
    };
    let groups: Vec<_> = catalog.program.root.subcommands.iter().filter(is_offered).collect();
    let description = format!(
        "Find the `{}` command for a task, or all the parameters of one. Returns schemas, and the tool to run each with.{}",
        catalog.spelling(&[]),
        overview(
            &groups,
            if listed.is_empty() { MAX_OVERVIEW_BYTES } else { BRIEF_OVERVIEW_BYTES }
        )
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
fn overview(groups: &[&Command], most: usize) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let line = |group: &&Command| match shorten(&group.summary, MAX_GROUP_SUMMARY_BYTES) {
        summary if summary.is_empty() => format!("\n{}", group.name),
        summary => format!("\n{}: {summary}", group.name),
    };
    let described: String = groups.iter().map(line).collect();
    if described.len() <= most && groups.iter().any(|group| !group.summary.is_empty()) {
        return format!("\n\nCommands and groups:{described}");
    }
    let names: Vec<_> = groups.iter().map(|group| group.name.as_str()).collect();
    format!("\n\nCommands and groups: {}", shorten(&names.join(", "), most))
}

/// A command that a search has found.
pub(crate) struct Match<'a> {
    pub catalog: &'a Catalog,
    pub entry: &'a CommandTool,
    /// Names the tool that runs it.
    pub route: String,
}

pub(crate) fn query(arguments: &Arguments) -> Result<String, Refusal> {
    only(arguments, &["query"])?;
    text_argument(arguments, "query")?.ok_or_else(|| Refusal::invalid("`query` is required."))
}

/// `matches` are the best first. With `is_part`, some commands were not searched.
pub(crate) fn answer<'a>(
    query: &str,
    matches: impl Iterator<Item = Match<'a>>,
    is_part: bool,
) -> String {
    let caveat = if is_part {
        "\nThe program is still being learned, so commands or details may be missing."
    } else {
        ""
    };
    let mut matches: Vec<_> = matches.take(MAX_MATCHES).collect();
    let Some(best) = matches.first() else {
        return format!(
            "No command matches. Try other words, or a name from this tool's description.{caveat}"
        );
    };
    // Whoever names a command wants its parameters, and no other's.
    let is_named = best.catalog.entry(query.trim()).is_some();
    matches.truncate(if is_named { MAX_MATCHES_OF_NAME } else { MAX_MATCHES });
    let mut answer = String::from("Best matches first:\n");
    for Match { catalog, entry, .. } in &matches {
        let command = catalog.command_of(entry);
        let summary = shorten(
            command.settings.description.as_ref().unwrap_or(&command.summary),
            MAX_LINE_BYTES,
        );
        let _ = writeln!(answer, "- {}: {summary}", catalog.command_name(&entry.path));
    }
    let ending = format!("\nFor all of a command's parameters, search for its name.{caveat}");
    for (rank, found) in matches.iter().take(if is_named { 1 } else { MAX_SCHEMAS }).enumerate() {
        let left = MAX_ANSWER_BYTES.saturating_sub(answer.len() + ending.len());
        let most = if is_named { left } else { left.min(MAX_SECTION_BYTES) };
        answer.extend(
            section(found, most).or_else(|| (rank == 0).then(|| brief_section(found, left))),
        );
    }
    answer + &ending
}

/// A command's description and schema in at most `bytes`, if it can be had in so few.
fn section(found: &Match<'_>, bytes: usize) -> Option<String> {
    let Match { catalog, entry, .. } = *found;
    let help = catalog.serving.has_hatches().then(|| catalog.built_in.of(BuiltIn::Help));
    let within = |eighths: usize| {
        let room = Room {
            schema_bytes: bytes * eighths / 8,
            prose_bytes: bytes / 10,
            names_bytes: bytes / 6,
            own_parameters: OwnParameters::LeftOut,
            ..Room::NARROW
        };
        let tool = catalog.tool_within(entry, room, help);
        let description = tool.description.unwrap_or_default().replace("\n\n", "\n");
        format!(
            "{}{description}\nArguments: {}\n",
            heading(found),
            Value::Object(tool.input_schema)
        )
    };
    [7, 5, 3].into_iter().map(within).find(|section| section.len() <= bytes)
}

/// For a command whose needed parameters alone take more than `bytes`: their names.
fn brief_section(found: &Match<'_>, bytes: usize) -> String {
    let (signature, heading) = (found.catalog.signature(found.entry), heading(found));
    let mut parameters: Vec<_> = signature.offered().collect();
    parameters.sort_by_key(|it| !it.is_required());
    let names: Vec<_> = parameters
        .iter()
        .map(|it| format!("{}{}", it.name, if it.is_required() { " (required)" } else { "" }))
        .collect();
    let room = bytes.saturating_sub(heading.len() + "Arguments: ...\n".len());
    format!("{heading}Arguments: {}\n", shorten(&names.join(", "), room))
}

fn heading(Match { catalog, entry, route }: &Match<'_>) -> String {
    format!("\n## {}\nUse {route}.\n", catalog.command_name(&entry.path))
}
