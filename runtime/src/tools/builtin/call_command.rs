//! The tools that make a typed call to the command that they are told. There are three, since a
//! client approves a tool: one for reads, one for destructive commands, and one for the rest.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::names::BuiltIn;
use super::shared::{describe, in_turn, only, text_argument};
use crate::model::{Annotations, CommandPath};
use crate::refusal::Refusal;
use crate::text::{did_you_mean, quoted, shorten};
use crate::toolbox::{Arguments, Context, KeyOrder, Tool};
use crate::tools::catalog::{Catalog, CommandTool};
use crate::tools::plan::Plan;
use crate::tools::schema::annotations;

const MAX_NAMES_BYTES: usize = 500;

/// A program, and those of its commands that a listing shows.
pub(crate) type Listed<'a> = (&'a Catalog, &'a [&'a CommandTool]);

/// The tool for any command that is not destructive.
pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let description = format!(
        "Run a `{}` command that has no tool here, or one whose read-only tool will not do.",
        catalog.spelling(&[])
    );
    with_command(catalog, BuiltIn::CallCommand, description, &catalog.serving.enforced())
}

/// The tool for reads, if there are any that are not listed as such. Each program comes with its listed entries.
pub(crate) fn read_tool(programs: &[Listed<'_>]) -> Option<Tool> {
    let unlisted = |&(catalog, listed): &Listed<'_>| {
        let declared =
            if catalog.policy.confines_reads { &catalog.program.profile_reads[..] } else { &[] };
        let mut paths = commands(catalog, declared, |entry| catalog.read(entry).is_some());
        paths.retain(|path| {
            !catalog.serving.limits().read_only
                && !listed
                    .iter()
                    .any(|entry| entry.path == **path && catalog.strict_read(entry).is_some())
        });
        names(catalog, paths)
    };
    let names = interleaved(programs.iter().map(unlisted).collect())?;
    let effects = Annotations { read_only: Some(true), ..Annotations::default() };
    Some(with_command(
        programs[0].0,
        BuiltIn::ReadCommand,
        format!("Run a command as a read, without approval: {names}"),
        &effects,
    ))
}

/// The same for destructive commands.
pub(crate) fn destructive_tool(programs: &[Listed<'_>]) -> Option<Tool> {
    let unlisted = |&(catalog, listed): &Listed<'_>| {
        let declared = if catalog.policy.declared_read_only {
            &[]
        } else {
            &catalog.program.profile_destructive[..]
        };
        let mut paths = commands(catalog, declared, |entry| catalog.is_destructive(entry));
        paths.retain(|path| listed.iter().all(|entry| entry.path != **path));
        names(catalog, paths)
    };
    let names = interleaved(programs.iter().map(unlisted).collect())?;
    let effects = Annotations { destructive: Some(true), ..Annotations::default() };
    Some(with_command(
        programs[0].0,
        BuiltIn::CallDestructive,
        format!("Run a destructive command: {names}"),
        &effects,
    ))
}

/// The entries of some kind, with the `declared` ones that are not learned yet.
fn commands<'a>(
    catalog: &'a Catalog,
    declared: &'a [CommandPath],
    is_wanted: impl Fn(&&CommandTool) -> bool,
) -> BTreeSet<&'a CommandPath> {
    let is_awaited = |path: &&CommandPath| {
        let chain = catalog.program.root.chain(path);
        chain.iter().any(|it| it.unexplored)
            && chain.iter().all(|it| !it.settings.skip && !it.hidden)
    };
    catalog
        .entries
        .iter()
        .filter(is_wanted)
        .map(|entry| &entry.path)
        .chain(declared.iter().filter(is_awaited))
        .collect()
}

fn names(catalog: &Catalog, paths: BTreeSet<&CommandPath>) -> Vec<String> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_key(|path| path.len());
    paths.iter().take(MAX_NAMES_BYTES).map(|path| catalog.command_name(path)).collect()
}

/// As many names as fit, from each program in turn.
fn interleaved(lists: Vec<Vec<String>>) -> Option<String> {
    let names = in_turn(lists);
    (!names.is_empty()).then(|| shorten(&names.join(", "), MAX_NAMES_BYTES))
}

fn with_command(
    catalog: &Catalog,
    tool: BuiltIn,
    description: String,
    effects: &Annotations,
) -> Tool {
    let command = json!({"type": "string", "description": "As `group name`"});
    let arguments = json!({"type": "object", "additionalProperties": true, "description": "Its parameters by name, pipe too"});
    let tool = describe(
        catalog,
        tool,
        description,
        json!({"command": command, "arguments": arguments}),
        &["command"],
    );
    Tool { annotations: annotations(effects), ..tool }
}

/// `route_of` gives the name of the tool to use for a command that this `tool` does not run.
pub(crate) fn plan(
    catalog: &Catalog,
    (tool, arguments, order): (BuiltIn, &Arguments, KeyOrder),
    route_of: impl Fn(&CommandTool) -> String,
    context: &Context,
) -> Result<Plan, Refusal> {
    // Only the command's signature tells which of the others are secret.
    let mut record = context.record();
    if let Some(command) = record.withhold_arguments().and_then(|mut it| it.remove("command")) {
        record.arguments.get_or_insert_default().insert("command".into(), command);
    }
    drop(record);
    only(arguments, &["command", "arguments"])
        .map_err(|refusal| refusal.hint("The command's own parameters go inside `arguments`."))?;
    let written = text_argument(arguments, "command")?
        .ok_or_else(|| Refusal::invalid("`command` is required."))?;
    let entry = catalog.entry(written.trim()).ok_or_else(|| unknown_command(catalog, &written))?;
    let misdirected =
        |cause: &str| Refusal::forbidden(cause).hint(format!("Use {}.", route_of(entry)));
    if catalog.is_destructive(entry) && tool != BuiltIn::CallDestructive {
        return Err(misdirected("That command is destructive."));
    }
    if tool == BuiltIn::ReadCommand && catalog.read(entry).is_none() {
        return Err(misdirected("That command is not declared to be a read."));
    }
    let inner = inner_arguments(arguments)
        .ok_or_else(|| Refusal::invalid("`arguments` must be an object."))?;
    let plan = Plan::typed(catalog, entry, &inner, order.into_member("arguments"), context);
    if let Some(recorded) = &mut context.record().arguments {
        let inner = ("arguments".to_owned(), std::mem::take(recorded).into());
        *recorded = Arguments::from_iter([("command".to_owned(), written.into()), inner]);
    }
    match (tool, plan?) {
        (BuiltIn::ReadCommand, plan) => plan.into_read(catalog),
        (BuiltIn::CallCommand, plan) => plan.unless_destructive(catalog),
        (_, plan) => Ok(plan),
    }
}

/// The command's own arguments; `None` if they are no object.
pub(crate) fn inner_arguments(arguments: &Arguments) -> Option<Arguments> {
    match arguments.get("arguments").filter(|sent| !sent.is_null() && *sent != "") {
        None => Some(Arguments::new()),
        Some(Value::String(json)) => serde_json::from_str(json).ok(),
        Some(sent) => sent.as_object().cloned(),
    }
}

fn unknown_command(catalog: &Catalog, written: &str) -> Refusal {
    let known: Vec<_> =
        catalog.entries.iter().map(|entry| catalog.command_name(&entry.path)).collect();
    let advice = did_you_mean(written, known.iter().map(String::as_str));
    Refusal::invalid(format!("There is no command {}.{advice}", quoted(written)))
        .hint(format!("{} finds commands.", catalog.built_in.of(BuiltIn::FindCommand)))
}
