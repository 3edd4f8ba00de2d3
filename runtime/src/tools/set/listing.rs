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
    let shown: Vec<Vec<&CommandTool>> =
        toolsets
            .iter()
            .map(|it| {
                if it.listing().searches { everyday(&it.catalog) } else { all_by_need(&it.catalog) }
            })
            .collect();
    let within = |room| with_ours(&catalogs, &shown, &typed(&catalogs, &shown, room), is_complete);
    if catalogs.iter().all(|it| it.serving.settings.tools.listing == ListingMode::All) {
        return within(Room::UNLIMITED);
    }
    let count = shown.iter().map(Vec::len).sum::<usize>();
    let rooms = [Room::WIDE, Room::NARROW].into_iter().filter(|_| count <= MAX_TOOLS);
    if let Some(tools) = rooms.map(within).find(fits) {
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
    let lean = typed(&catalogs, &first(count.min(MAX_TOOLS)), Room::LEAN);
    let with_first = |count| with_ours(&catalogs, &first(count), &lean, is_complete);
    with_first(counts.partition_point(|count| fits(&with_first(*count))).saturating_sub(1))
}

/// The tools of each program's `shown` entries.
fn typed(catalogs: &[&Catalog], shown: &[Vec<&CommandTool>], room: Room) -> Vec<Vec<Tool>> {
    let tools = |(catalog, entries): (&&Catalog, &Vec<&CommandTool>)| {
        let room = match catalog.serving.settings.tools.listing {
            ListingMode::All => Room::UNLIMITED,
            _ if entries.len() < catalog.entries.len() => Room::LEAN,
            _ => room,
        };
        beside(catalog, entries, room, Vec::new())
    };
    catalogs.iter().zip(shown).map(tools).collect()
}

/// As many of each program's `typed` tools as it has `shown` entries, and then ours.
fn with_ours(
    catalogs: &[&Catalog],
    shown: &[Vec<&CommandTool>],
    typed: &[Vec<Tool>],
    is_complete: bool,
) -> Vec<Tool> {
    let ours = ours(catalogs, shown, is_complete);
    let mut names: HashSet<_> = ours.iter().map(|it| it.name.clone()).collect();
    let each = typed.iter().zip(shown).flat_map(|(tools, entries)| &tools[..entries.len()]);
    each.filter(|tool| names.insert(tool.name.clone())).cloned().chain(ours).collect()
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
