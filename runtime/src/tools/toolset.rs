//! A catalog with its listing, which hands each call to the tool that it names.

use std::sync::{Arc, OnceLock};

use super::builtin::find_command::Match;
use super::builtin::{BuiltIn, call_command, find_command, help, read_output, run};
use super::catalog::{Catalog, CommandTool};
use super::execute::execute;
use super::listing::Listing;
use super::names::with_first_letter;
use super::plan::Plan;
use super::serving::Serving;
use crate::Error;
use crate::config::ListingMode;
use crate::model::{CommandPath, Program};
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Context, Reply};

pub(crate) struct Toolset {
    pub catalog: Catalog,
    /// Made when it is needed, since a part or a verb often only spells a call.
    listing: OnceLock<Listing>,
    /// Some of its commands are still to be learned.
    pub(super) is_part: bool,
}

impl Toolset {
    pub(super) fn new(serving: Arc<Serving>, program: Arc<Program>) -> Result<Self, Error> {
        let catalog = Catalog::new(serving, program)?;
        Ok(Self { listing: OnceLock::new(), catalog, is_part: false })
    }

    /// For calls to the commands that `part` has learned.
    pub(super) fn of_part(serving: Arc<Serving>, part: Program) -> Result<Self, Error> {
        let catalog = Catalog::new(serving, Arc::new(part))?;
        Ok(Self { listing: OnceLock::new(), catalog, is_part: true })
    }

    pub fn listing(&self) -> &Listing {
        let make = if self.is_part { Listing::of_part } else { Listing::of };
        self.listing.get_or_init(|| make(&self.catalog))
    }

    /// The commands that its listing would show, and that are still to be learned.
    pub(super) fn closed_everyday(&self) -> Vec<CommandPath> {
        let (program, mode) = (&self.catalog.program, self.catalog.serving.settings.tools.listing);
        let is_closed = |path: &CommandPath| {
            let chain = program.root.chain(path);
            mode == ListingMode::Auto
                && chain.last().is_some_and(|it| it.unexplored)
                && chain.iter().all(|it| !it.settings.skip)
        };
        program.everyday_commands().into_iter().filter(is_closed).collect()
    }

    /// The name of one of our own tools, if it is listed.
    pub fn name_of(&self, tool: BuiltIn) -> Option<&str> {
        let name = self.catalog.built_in.of(tool);
        self.listing().tools.iter().any(|listed| listed.name == name).then_some(name)
    }

    /// The tool of ours that has this name. Those that reach only typed commands need not be listed.
    pub(super) fn built_in(&self, name: &str) -> Option<BuiltIn> {
        let is_offered = |tool: &BuiltIn| {
            self.name_of(*tool).is_some()
                || ((tool.takes_command() || *tool == BuiltIn::FindCommand)
                    && self.catalog.starts_processes())
        };
        self.catalog.built_in.find(name).filter(is_offered)
    }

    pub(super) fn found<'a>(&'a self, entry: &'a CommandTool) -> Match<'a> {
        Match { catalog: &self.catalog, entry, route: self.route_of(entry) }
    }

    /// Names the listed tool that runs `entry` with the least approval, and any other that it may need.
    fn route_of(&self, entry: &CommandTool) -> String {
        let catalog = &self.catalog;
        let through = |tool| {
            format!(
                "{} with command {:?}",
                catalog.built_in.of(tool),
                catalog.command_name(&entry.path)
            )
        };
        // Only a set knows what it lists, and it always has our own tools.
        let in_set = catalog.serving.served.set.is_some();
        let is_listed = !in_set && self.listing().tools.iter().any(|tool| tool.name == entry.name);
        match catalog.read(entry).filter(|_| in_set || self.name_of(BuiltIn::ReadCommand).is_some())
        {
            Some(read) if read.is_marked() && !is_listed => through(BuiltIn::ReadCommand),
            Some(read) if !read.is_marked() => {
                let more =
                    if is_listed { &entry.name } else { catalog.built_in.of(BuiltIn::CallCommand) };
                format!("{} if it only reads, else {more}", through(BuiltIn::ReadCommand))
            }
            _ if is_listed && (catalog.is_destructive(entry) || catalog.read(entry).is_some()) => {
                format!("its own tool, {}", entry.name)
            }
            _ if catalog.is_destructive(entry) => through(BuiltIn::CallDestructive),
            _ if is_listed && self.name_of(BuiltIn::CallCommand).is_none() => {
                format!("its own tool, {}", entry.name)
            }
            _ => through(BuiltIn::CallCommand),
        }
    }

    /// Plans a call to a tool that starts a command. Any other is unknown here.
    pub fn plan(
        &self,
        name: &str,
        arguments: &Arguments,
        context: &Context,
    ) -> Result<Plan, Refusal> {
        let catalog = &self.catalog;
        let order = std::mem::take(&mut context.record().as_sent.key_order);
        match self.built_in(name) {
            Some(BuiltIn::Run) => run::plan(catalog, arguments, context),
            Some(tool) if tool.takes_command() => call_command::plan(
                catalog,
                (tool, arguments, order),
                |entry| self.route_of(entry),
                context,
            ),
            _ => {
                let name = with_first_letter(name);
                let entry = catalog
                    .entries
                    .iter()
                    .find(|entry| entry.name == name)
                    .ok_or_else(Refusal::unknown_tool)?;
                let plan = Plan::typed(catalog, entry, arguments, order, context)?;
                if catalog.strict_read(entry).is_some() {
                    plan.into_read(catalog)
                } else if catalog.is_destructive(entry) {
                    Ok(plan)
                } else {
                    plan.unless_destructive(catalog)
                }
            }
        }
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        name: &str,
        arguments: Arguments,
        context: Context,
    ) -> Result<Reply, Refusal> {
        let serving = self.catalog.serving.clone();
        let text = match self.built_in(name) {
            Some(BuiltIn::ReadOutput) => {
                return read_output::answer(&serving, name, &arguments, &context).await;
            }
            Some(BuiltIn::FindCommand) => {
                let query = find_command::query(&arguments)?;
                find_command::answer(
                    &query,
                    self.catalog.search(&query).into_iter().map(|entry| self.found(entry)),
                    self.is_part,
                )
            }
            Some(BuiltIn::Help) => {
                let asked =
                    tokio::task::spawn_blocking(move || help::answer(&self.catalog, &arguments));
                asked.await.map_err(|error| Refusal::unavailable(error.to_string()))??
            }
            Some(
                BuiltIn::Run
                | BuiltIn::CallCommand
                | BuiltIn::ReadCommand
                | BuiltIn::CallDestructive,
            )
            | None => {
                let plan = self.plan(name, &arguments, &context)?;
                return execute(&self.catalog, name, plan, context).await;
            }
        };
        Ok(Reply::text(serving.runner.redact(&text)))
    }
}
