//! A catalog with its listing, which hands each call to the tool that it names.

use std::sync::Arc;

use super::builtin::{BuiltIn, call_command, find_command, help, read_output, run};
use super::catalog::Catalog;
use super::execute::execute;
use super::listing::Listing;
use super::plan::Plan;
use super::serving::Serving;
use crate::Error;
use crate::model::Program;
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Context, Reply};

pub(crate) struct Toolset {
    pub catalog: Catalog,
    pub listing: Listing,
    /// Some of its commands are still to be learned.
    is_part: bool,
}

impl Toolset {
    pub(super) fn new(serving: Arc<Serving>, program: Arc<Program>) -> Result<Self, Error> {
        let catalog = Catalog::new(serving, program)?;
        Ok(Self { listing: Listing::of(&catalog), catalog, is_part: false })
    }

    /// For calls to the commands that `part` has learned. No client is shown its listing.
    pub(super) fn of_part(serving: Arc<Serving>, part: Program) -> Result<Self, Error> {
        let catalog = Catalog::new(serving, Arc::new(part))?;
        Ok(Self { listing: Listing::of_part(&catalog), catalog, is_part: true })
    }

    /// The name of one of our own tools, if it is listed.
    pub fn name_of(&self, tool: BuiltIn) -> Option<&str> {
        let name = self.catalog.built_in.of(tool);
        self.listing.tools.iter().any(|listed| listed.name == name).then_some(name)
    }

    /// The listed tool of ours that has this name.
    pub(super) fn built_in(&self, name: &str) -> Option<BuiltIn> {
        self.catalog.built_in.find(name).filter(|tool| self.name_of(*tool).is_some())
    }

    /// Plans a call to a tool that starts a command. Any other is unknown here.
    pub fn plan(
        &self,
        name: &str,
        arguments: &Arguments,
        context: &Context,
    ) -> Result<Plan, Refusal> {
        let catalog = &self.catalog;
        let order = std::mem::take(&mut context.record().key_order);
        match self.built_in(name) {
            Some(BuiltIn::Run) => run::plan(catalog, arguments, context),
            Some(BuiltIn::CallCommand) => call_command::plan(catalog, arguments, order, context),
            _ => {
                let entry = catalog
                    .entries
                    .iter()
                    .find(|entry| entry.name == name)
                    .ok_or_else(Refusal::unknown_tool)?;
                Plan::typed(catalog, entry, arguments, &order, context)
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
                return read_output::answer(&self.catalog, &arguments, &context).await;
            }
            Some(BuiltIn::FindCommand) => {
                let caveat =
                    "\nThe program is still being learned, so commands or details may be missing.";
                find_command::answer(&self.catalog, &arguments)?
                    + if self.is_part { caveat } else { "" }
            }
            Some(BuiltIn::Help) => {
                let asked =
                    tokio::task::spawn_blocking(move || help::answer(&self.catalog, &arguments));
                asked.await.map_err(|error| Refusal::unavailable(error.to_string()))??
            }
            Some(BuiltIn::Run | BuiltIn::CallCommand) | None => {
                let plan = self.plan(name, &arguments, &context)?;
                return execute(&self.catalog, name, plan, context).await;
            }
        };
        Ok(Reply::text(serving.runner.redact(&text)))
    }
}
