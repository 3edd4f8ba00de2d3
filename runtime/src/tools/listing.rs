//! Chooses what `tools/list` shows: every command while that fits, and past that the everyday ones and search.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::builtin::{BuiltIn, call_command, find_command, help, read_output, run};
use super::catalog::{Catalog, CommandTool};
use super::room::{Room, json_size};
use crate::config::ListingMode;
use crate::model::Command;
use crate::text::shorten;
use crate::toolbox::Tool;

pub(super) const MAX_TOOLS: usize = 48;
/// Clients count 32 kB in their own spelling of JSON, which may escape more than ours.
const MAX_BYTES: usize = 31_000;
const MAX_SHARED_OPTIONS_BYTES: usize = 700;
const MAX_SHARED_HELP_BYTES: usize = 50;

pub(crate) struct Listing {
    pub tools: Arc<[Tool]>,
    /// It offers search, since not every command has its own tool.
    pub searches: bool,
}

impl Listing {
    /// For a part of a program, of which nothing tells whether the whole will fit.
    pub(super) fn of_part(catalog: &Catalog) -> Self {
        match catalog.serving.settings.tools.listing {
            ListingMode::All => Self::of(catalog),
            ListingMode::Auto | ListingMode::Search => {
                Self { tools: with_search(catalog).into(), searches: true }
            }
        }
    }

    pub(super) fn of(catalog: &Catalog) -> Self {
        match whole(catalog) {
            Some(tools) => Self { tools: tools.into(), searches: false },
            None => Self { tools: with_search(catalog).into(), searches: true },
        }
    }
}

/// Every command as a tool, unless search is asked for or they would not fit.
fn whole(catalog: &Catalog) -> Option<Vec<Tool>> {
    let all: Vec<_> = catalog.entries.iter().collect();
    let ours = || {
        let mut tools =
            Vec::from_iter(needs_call_tool(catalog).then(|| call_command::tool(catalog)));
        tools.extend(
            call_command::read_tool(&[(catalog, &all)])
                .into_iter()
                .chain(in_every_listing(catalog)),
        );
        tools
    };
    match catalog.serving.settings.tools.listing {
        ListingMode::All => {
            Some(all.iter().map(|entry| catalog.tool(entry)).chain(ours()).collect())
        }
        ListingMode::Auto if all.len() <= MAX_TOOLS && !is_curated(catalog) => {
            let ours = Some(ours()).filter(|ours| all.len() + ours.len() <= MAX_TOOLS)?;
            let within = |room| beside(catalog, &all, room, ours.clone());
            [Room::WIDE, Room::NARROW, Room::LEAN].into_iter().map(within).find(fits)
        }
        ListingMode::Auto | ListingMode::Search => None,
    }
}

/// Whether a declaration chooses among the commands. One subtree of them may well fit whole.
pub(super) fn is_curated(catalog: &Catalog) -> bool {
    let program = &catalog.program;
    program.everyday.is_some()
        && program.fixed_path.is_empty()
        && catalog.serving.settings.rules.groups.is_empty()
}

/// Whether some command's own tool refuses a call that the command would take.
fn needs_call_tool(catalog: &Catalog) -> bool {
    let is_limited = |entry| {
        catalog
            .strict_read(entry)
            .is_some_and(|read| catalog.serving.confines_reads || read.has_exceptions())
    };
    !catalog.serving.limits().read_only && catalog.entries.iter().any(is_limited)
}

fn with_search(catalog: &Catalog) -> Vec<Tool> {
    let mut everyday = everyday(catalog);
    let is_everyday = |entry: &CommandTool, everyday: &[&CommandTool]| {
        everyday.iter().any(|it| it.path == entry.path)
    };
    // A profile declares many, of which most are not learned when the first listing is made.
    let mut destructive: Vec<_> = catalog
        .entries
        .iter()
        .filter(|entry| {
            catalog.is_destructive(entry)
                && !catalog.program.profile_destructive.contains(&entry.path)
        })
        .filter(|entry| !is_everyday(entry, &everyday))
        .take(MAX_TOOLS)
        .collect();
    loop {
        let listed = [&everyday[..], &destructive].concat();
        let mut ours = vec![find_command::tool(catalog, &everyday), call_command::tool(catalog)];
        ours.extend(call_command::read_tool(&[(catalog, &listed)]));
        ours.extend(call_command::destructive_tool(&[(catalog, &listed)]));
        ours.extend(in_every_listing(catalog));
        let tools = beside(catalog, &listed, Room::LEAN, ours);
        if fits(&tools) || listed.is_empty() {
            return tools;
        }
        if std::mem::take(&mut destructive).is_empty() {
            everyday.pop();
        }
    }
}

pub(super) fn everyday(catalog: &Catalog) -> Vec<&CommandTool> {
    if catalog.serving.settings.tools.listing == ListingMode::Search {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let paths =
        catalog.program.everyday_commands().into_iter().filter(|path| seen.insert(path.clone()));
    paths.filter_map(|path| catalog.entries.iter().find(|entry| entry.path == path)).collect()
}

pub(super) fn fits(tools: &Vec<Tool>) -> bool {
    tools.len() <= MAX_TOOLS && json_size(tools) <= MAX_BYTES
}

/// The tools of `entries` and then `ours`, in which an inherited option is described once.
pub(super) fn beside(
    catalog: &Catalog,
    entries: &[&CommandTool],
    room: Room,
    mut ours: Vec<Tool>,
) -> Vec<Tool> {
    let is_listed = |name: &&str| {
        catalog.serving.served.set.is_some() || ours.iter().any(|tool| tool.name == *name)
    };
    let guide = [BuiltIn::FindCommand, BuiltIn::Help]
        .map(|it| catalog.built_in.of(it))
        .into_iter()
        .find(is_listed);
    let room = if guide.is_none() {
        Room { names_bytes: room.names_bytes.max(Room::NARROW.names_bytes), ..room }
    } else {
        room
    };
    let mut described = HashSet::new();
    let mut tool = |entry: &&CommandTool| {
        let signature = catalog.signature(entry);
        let mut tool = catalog.tool_from(entry, &signature, room, guide);
        for inherited in
            signature.offered().filter(|it| it.depth < entry.path.len() && !it.is_required())
        {
            let property = tool
                .input_schema
                .get_mut("properties")
                .and_then(|all| all.get_mut(&inherited.name));
            if let Some(Value::Object(property)) = property
                && !described
                    .insert((entry.path[..inherited.depth].to_vec(), inherited.key().to_owned()))
            {
                property.remove("description");
            }
        }
        tool
    };
    let mut tools: Vec<_> = entries.iter().map(&mut tool).collect();
    let shared = entries
        .first()
        .filter(|_| !room.shows_inherited && catalog.serving.served.set.is_none())
        .and_then(|entry| shared_options(catalog, entry));
    let carrier = ours.iter_mut().find(|tool| Some(&*tool.name) == guide).or(tools.first_mut());
    if let Some((description, shared)) =
        carrier.and_then(|tool| tool.description.as_mut()).zip(shared)
    {
        *description += &shared;
    }
    tools.append(&mut ours);
    tools
}

/// Tells of the root's options, as `entry` inherits them.
fn shared_options(catalog: &Catalog, entry: &CommandTool) -> Option<String> {
    let signature = catalog.signature(entry);
    let shared: Vec<_> =
        signature.offered().filter(|it| it.depth == 0 && !entry.path.is_empty()).collect();
    let listed = |help_bytes| {
        let item = |it: &&crate::argv::Parameter<'_>| match shorten(it.help(), help_bytes) {
            help if help_bytes > 0 && !help.is_empty() => {
                format!("{} ({})", it.name, help.trim_end_matches('.'))
            }
            _ => it.name.clone(),
        };
        shared.iter().map(item).collect::<Vec<_>>().join(", ")
    };
    let described =
        Some(listed(MAX_SHARED_HELP_BYTES)).filter(|it| it.len() <= MAX_SHARED_OPTIONS_BYTES);
    let list = described.unwrap_or_else(|| shorten(&listed(0), MAX_SHARED_OPTIONS_BYTES));
    (!shared.is_empty()).then(|| format!("\n\nEvery command also takes: {list}"))
}

fn in_every_listing(catalog: &Catalog) -> Vec<Tool> {
    let mut tools = Vec::new();
    if catalog.serving.has_hatches() {
        tools.extend([help::tool(catalog), run::tool(catalog)]);
    }
    tools.extend(catalog.starts_processes().then(|| read_output::tool(catalog)));
    tools
}

/// Whether there are already too many commands to list, however many more are still to be learned.
pub(super) fn outgrows_listing(root: &Command) -> bool {
    // Our own tools are listed too.
    root.offered().filter(|command| command.is_callable()).count() + 3 > MAX_TOOLS
}
