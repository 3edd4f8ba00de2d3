//! `inspect`: the tools, for a person or a script.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::call::unknown_tool;
use super::print::print;
use super::served::{Prepared, Ready};
use super::understanding::{Understanding, advice, tally};
use crate::Error;
use crate::model::Command;
use crate::text::{append, shorten};
use crate::toolbox::{Arguments, Tool};
use crate::tools::{Catalog, CommandTool, ToolRequest, Toolset, json_size};

const MAX_SUMMARY_BYTES: usize = 60;
const MAX_REASON_BYTES: usize = 200;

type ByPath<'a> = HashMap<&'a [String], Option<&'a CommandTool>>;

#[derive(Args, Debug)]
pub(super) struct InspectArgs {
    /// Show this tool, or this command, in detail
    pub tool: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args, Debug)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl InspectArgs {
    pub fn run(self, prepared: Prepared) -> Result<ExitCode, Error> {
        let arguments = &Arguments::new();
        let request = self.tool.as_deref().map(|name| ToolRequest { name, arguments });
        let text = prepared.use_once(request, async |ready| {
            if let Some(set) = ready.set.as_ref().filter(|_| self.tool.is_none()) {
                let programs = set.learned().await;
                return Ok(self.of_set(&programs, &ready.listing().await?));
            }
            let listing = ready.listing().await?;
            let toolset = ready.toolset.as_deref();
            match &self.tool {
                Some(name) => self.one(ready, &listing, name).await,
                None if self.format.json => {
                    Ok(format!("{:#}\n", everything_as_json(toolset, &listing)))
                }
                None => Ok(overview(toolset, &listing)),
            }
        })?;
        print(&text);
        Ok(ExitCode::SUCCESS)
    }

    fn of_set(
        &self,
        programs: &[(String, Result<Arc<Toolset>, Error>)],
        listing: &[Tool],
    ) -> String {
        if self.format.json {
            let program = |(name, learned): &(String, Result<Arc<Toolset>, Error>)| match learned {
                Ok(toolset) => {
                    json!({"name": name, "profile": toolset.catalog.program.profile, "commands": toolset.catalog.entries.iter().map(|it| &it.path).collect::<Vec<_>>(), "notes": toolset.catalog.program.notes})
                }
                Err(why) => json!({"name": name, "error": why.to_string()}),
            };
            let mut report = everything_as_json(None, listing);
            report["programs"] = programs.iter().map(program).collect();
            return format!("{report:#}\n");
        }
        let row = |(name, learned): &(String, Result<Arc<Toolset>, Error>)| match learned {
            Ok(toolset) => [name.clone(), format!("commands: {}", tally(&toolset.catalog))],
            Err(why) => {
                [name.clone(), format!("left out: {}", shorten(&why.to_string(), MAX_REASON_BYTES))]
            }
        };
        format!(
            "{}\n{}",
            overview(None, listing),
            table(&programs.iter().map(row).collect::<Vec<_>>())
        )
    }

    async fn one(&self, ready: &Ready, listing: &[Tool], name: &str) -> Result<String, Error> {
        let found = ready.catalog().and_then(|catalog| Some((catalog, catalog.entry(name)?)));
        let listed = || listing.iter().find(|tool| tool.name == name).cloned();
        let Some(tool) = found.map(|(catalog, entry)| catalog.tool(entry)).or_else(listed) else {
            return Err(unknown_tool(ready, name).await);
        };
        if self.format.json {
            return Ok(format!("{:#}\n", json!(tool)));
        }
        let source =
            found.map(|(catalog, entry)| format!("\nLearned: {}\n", verdict(catalog, entry)));
        Ok(detail(&tool) + &source.unwrap_or_default())
    }
}

fn origins(catalog: &Catalog, entry: &CommandTool) -> Vec<String> {
    catalog.command_of(entry).origins.iter().map(ToString::to_string).collect()
}

/// How well the command is known, with any sources that this does not imply.
fn verdict(catalog: &Catalog, entry: &CommandTool) -> String {
    let label = Understanding::of(catalog.command_of(entry)).label();
    let mut sources = origins(catalog, entry);
    sources.retain(|source| !label.ends_with(source));
    if sources.is_empty() { label.to_owned() } else { format!("{label} ({})", sources.join(", ")) }
}

fn everything_as_json(toolset: Option<&Toolset>, listing: &[Tool]) -> Value {
    let mut report = json!({"tools": listing, "bytes": json_size(&listing)});
    if let Some(toolset @ Toolset { catalog, .. }) = toolset {
        let command = |entry: &CommandTool| json!({"path": entry.path, "understanding": Understanding::of(catalog.command_of(entry)).label(), "sources": origins(catalog, entry), "tool": catalog.tool(entry)});
        report["search"] = toolset.listing().searches.into();
        report["commands"] = catalog.entries.iter().map(command).collect();
        report["profile"] = json!(catalog.program.profile);
        report["notes"] = json!(catalog.program.notes);
        report["advice"] = json!(advice(catalog));
        report["error"] = json!(catalog.program.own_error);
    }
    report
}

fn overview(toolset: Option<&Toolset>, listing: &[Tool]) -> String {
    let (catalog, mut rows) = (toolset.map(|it| &it.catalog), Vec::new());
    if let Some(catalog) = catalog {
        tree(catalog, &by_path(catalog), &catalog.program.root, &mut Vec::new(), &mut rows);
    }
    let entries = catalog.into_iter().flat_map(|catalog| &catalog.entries);
    let shown: HashSet<_> = entries.map(|entry| &entry.name).collect();
    for tool in listing.iter().filter(|tool| !shown.contains(&tool.name)) {
        let summary = shorten(tool.description.as_deref().unwrap_or_default(), MAX_SUMMARY_BYTES);
        rows.push([String::new(), tool.name.clone(), String::new(), summary]);
    }
    let mut text = table(&rows);
    let _ = write!(
        text,
        "\nListing: {} tools, {:.1} kB",
        listing.len(),
        json_size(&listing) as f64 / 1000.0
    );
    let Some(catalog) = catalog else { return text + "\n" };
    if toolset.is_some_and(|it| it.listing().searches) {
        let _ = write!(text, "; {} commands are reached through search", catalog.entries.len());
    }
    text.push('\n');
    let _ = writeln!(text, "Commands: {}", tally(catalog));
    if let Some(profile) = &catalog.program.profile {
        let _ = writeln!(text, "Profile: {profile} (--no-profile leaves it out)");
    }
    if !catalog.program.notes.is_empty() {
        text.push_str("\nNot understood, or left out:\n");
    }
    for note in &catalog.program.notes {
        let _ = writeln!(text, "  {}: {}", catalog.spelling(&note.path), note.message);
    }
    text.extend(catalog.program.own_error.iter().map(|error| format!("\nIt said: {error}\n")));
    text.extend(advice(catalog).map(|advice| format!("\n{advice}\n")));
    text
}

/// Each command that has a tool, with it, and each group above one.
fn by_path(catalog: &Catalog) -> ByPath<'_> {
    let mut shown = HashMap::new();
    for entry in &catalog.entries {
        for depth in 0..entry.path.len() {
            shown.entry(&entry.path[..depth]).or_insert(None);
        }
        shown.insert(&entry.path[..], Some(entry));
    }
    shown
}

/// Adds a row for `command` if it has a tool, or a descendant with one.
fn tree(
    catalog: &Catalog,
    shown: &ByPath<'_>,
    command: &Command,
    path: &mut Vec<String>,
    rows: &mut Vec<[String; 4]>,
) {
    if !path.is_empty() && !shown.contains_key(&path[..]) {
        return;
    }
    let entry = shown.get(&path[..]).copied().flatten();
    rows.push([
        if path.is_empty() {
            catalog.spelling(&[])
        } else {
            format!("{}{}", "  ".repeat(path.len()), command.name)
        },
        entry.map(|entry| entry.name.clone()).unwrap_or_default(),
        entry.map(|entry| verdict(catalog, entry) + catalog.effect(entry)).unwrap_or_default(),
        shorten(&command.summary, MAX_SUMMARY_BYTES),
    ]);
    for sub in &command.subcommands {
        path.push(sub.name.clone());
        tree(catalog, shown, sub, path, rows);
        path.pop();
    }
}

fn detail(tool: &Tool) -> String {
    let required = tool.input_schema.get("required").and_then(Value::as_array);
    let row = |(name, schema): (&String, &Value)| {
        let mut facts = Vec::new();
        if required.is_some_and(|names| names.iter().any(|required| required == name)) {
            facts.push("Required.".to_owned());
        }
        facts.extend(schema["description"].as_str().map(str::to_owned));
        let choices = schema.get("enum").or_else(|| schema["items"].get("enum"));
        facts.extend(choices.map(|choices| format!("One of {choices}.")));
        facts.extend(schema.get("minimum").map(|least| format!("At least {least}.")));
        facts.extend(schema.get("maximum").map(|most| format!("At most {most}.")));
        facts.extend(schema.get("default").map(|default| format!("Default: {default}.")));
        let mut said = String::new();
        facts.iter().for_each(|fact| append(&mut said, fact));
        [format!("  {name}"), type_name(schema), said]
    };
    let properties = tool.input_schema.get("properties").and_then(Value::as_object);
    let rows: Vec<_> = properties.into_iter().flatten().map(row).collect();
    let mut text = format!(
        "{}\n\n{}\n\n{}",
        tool.name,
        tool.description.as_deref().unwrap_or_default(),
        table(&rows)
    );
    if let Some(annotations) = &tool.annotations {
        let _ = writeln!(text, "\nAnnotations: {}", json!(annotations));
    }
    text
}

fn type_name(schema: &Value) -> String {
    match schema["type"].as_str() {
        Some("array") => format!("[{}]", type_name(&schema["items"])),
        name => name.unwrap_or("any").to_owned(),
    }
}

/// Aligns the columns, leaving out those that are empty throughout.
fn table<const N: usize>(rows: &[[String; N]]) -> String {
    const MAX_COLUMN_CHARS: usize = 200;
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_CHARS)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
        let line: String = cells.map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", line.trim_end())
    };
    rows.iter().map(line).collect()
}
