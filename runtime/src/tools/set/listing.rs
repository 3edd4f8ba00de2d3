//! Shares one listing among several programs.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use crate::config::ListingMode;
use crate::text::shorten;
use crate::toolbox::Tool;
use crate::tools::builtin::{call_command, find_command, help, in_turn, read_output, run};
use crate::tools::catalog::{Catalog, CommandTool};
use crate::tools::listing::{MAX_TOOLS, beside, everyday, fits};
use crate::tools::room::Room;
use crate::tools::toolset::Toolset;

const MAX_SUMMARY_BYTES: usize = 70;
const MAX_OVERVIEW_BYTES: usize = 3400;

/// `toolsets` is not empty. With `is_complete`, no program is still to come.
pub(super) fn tools(toolsets: &[Arc<Toolset>], is_complete: bool) -> Vec<Tool> {
    let catalogs: Vec<_> = toolsets.iter().map(|it| &it.catalog).collect();
    let mut shown: Vec<Vec<&CommandTool>> = toolsets
        .iter()
        .map(
            |it| if it.listing.searches { everyday(&it.catalog) } else { all_by_need(&it.catalog) },
        )
        .collect();
    let within = |shown: &[Vec<&CommandTool>], room: Room| {
        let each = catalogs.iter().zip(shown).flat_map(|(catalog, entries)| {
            let is_all = catalog.serving.settings.tools.listing == ListingMode::All;
            let is_large = entries.len() < catalog.entries.len();
            beside(
                catalog,
                entries,
                if is_all {
                    Room::UNLIMITED
                } else if is_large {
                    Room::LEAN
                } else {
                    room
                },
                Vec::new(),
            )
        });
        let mut names = HashSet::new();
        let ours = ours(&catalogs, shown, is_complete);
        names.extend(ours.iter().map(|it| it.name.clone()));
        each.filter(|tool| names.insert(tool.name.clone())).chain(ours).collect::<Vec<_>>()
    };
    if catalogs.iter().all(|it| it.serving.settings.tools.listing == ListingMode::All) {
        return within(&shown, Room::UNLIMITED);
    }
    let count = shown.iter().map(Vec::len).sum::<usize>();
    let rooms = [Room::WIDE, Room::NARROW].into_iter().filter(|_| count <= MAX_TOOLS);
    if let Some(tools) = rooms.map(|room| within(&shown, room)).find(fits) {
        return tools;
    }
    // Each program gets a tool in turn, for as long as there is room.
    let turns = in_turn(
        shown.iter().enumerate().map(|(index, entries)| vec![index; entries.len()]).collect(),
    );
    let first = |count: usize| -> Vec<Vec<&CommandTool>> {
        let share = |index| turns[..count].iter().filter(|it| **it == index).count();
        shown.iter().enumerate().map(|(index, entries)| entries[..share(index)].to_vec()).collect()
    };
    let counts: Vec<_> = (0..=count.min(MAX_TOOLS)).collect();
    let most = counts.partition_point(|count| fits(&within(&first(*count), Room::LEAN)));
    shown = first(most.saturating_sub(1));
    within(&shown, Room::LEAN)
}

/// Every entry, the everyday ones first.
fn all_by_need(catalog: &Catalog) -> Vec<&CommandTool> {
    let mut entries = everyday(catalog);
    let first: HashSet<_> = entries.iter().map(|it| &it.name).collect();
    entries.extend(catalog.entries.iter().filter(|it| !first.contains(&it.name)));
    entries
}

/// Our own tools. Each is marked only as it would be for every one of the programs.
fn ours(catalogs: &[&Catalog], shown: &[Vec<&CommandTool>], is_complete: bool) -> Vec<Tool> {
    let with_hatches: Vec<_> =
        catalogs.iter().copied().filter(|it| it.serving.has_hatches()).collect();
    let shared = |catalogs: &[&Catalog], make: &dyn Fn(&Catalog) -> Tool, description: String| {
        let mut each = catalogs.iter().map(|catalog| make(catalog));
        let first = each.next()?;
        let is_same = each.all(|other| other.annotations == first.annotations) && is_complete;
        Some(Tool {
            description: Some(description),
            annotations: first.annotations.clone().filter(|_| is_same),
            ..first
        })
    };
    let described = |mut tool: Tool, parameter: &str, text: &str| {
        tool.input_schema["properties"][parameter]["description"] = Value::from(text);
        tool
    };
    let with_command =
        |tool| described(tool, "command", "With its program, as `program group name`");
    let programs: Vec<_> = catalogs.iter().copied().zip(shown.iter().map(Vec::as_slice)).collect();
    let find = format!(
        "Find the command for a task, or all the parameters of one. Returns schemas, and the tool to run each with.{}{}",
        overview(catalogs),
        if is_complete {
            ""
        } else {
            "\nOthers are still being learned, and can be called already."
        }
    );
    let call = "Run a command that has no tool here, or one whose read-only tool will not do.";
    let run = "Run a program with any arguments, for what no typed tool covers. There is no shell: no globs, redirection or quoting.";
    [
        Some(Tool { description: Some(find), ..find_command::tool(catalogs[0], &[]) }),
        shared(catalogs, &call_command::tool, call.into()).map(with_command),
        call_command::read_tool(&programs).map(with_command),
        call_command::destructive_tool(&programs).map(with_command),
        shared(
            &with_hatches,
            &help::tool,
            "Show the full help of a program, or of one of its commands.".into(),
        )
        .map(|tool| described(tool, "path", "The program, and any command of it")),
        shared(&with_hatches, &run::tool, run.into()).map(|tool| {
            described(tool, "args", "The program and its arguments, one word per item")
        }),
        Some(read_output::tool(catalogs[0])),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn overview(catalogs: &[&Catalog]) -> String {
    let most = MAX_SUMMARY_BYTES.min(MAX_OVERVIEW_BYTES / catalogs.len());
    let line = |catalog: &&Catalog| match shorten(&catalog.program.root.summary, most) {
        summary if summary.is_empty() => format!("\n{}", catalog.serving.app),
        summary => format!("\n{}: {summary}", catalog.serving.app),
    };
    format!("\n\nPrograms:{}", catalogs.iter().map(line).collect::<String>())
}
