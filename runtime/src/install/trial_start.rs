//! Starts an entry as a client would, before any client has to.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::entry::ClientEntry;
use super::handshake::{as_a_client, list_tools};
use crate::Error;
use crate::config::ListingMode;
use crate::toolbox::Context;

const CARRY_HINT: &str = "a client passes on few variables: carry each that it needs with --env NAME \
                          or --env NAME=VALUE, or skip this check with --no-check";

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// In this folder, with all our variables.
    Here,
    /// In `/`, with next to none.
    AsAClient,
}

pub(super) struct Trial<'a> {
    pub here: &'a Path,
    /// Where a dry run keeps what it learns.
    pub scratch_cache: Option<&'a Path>,
    pub context: &'a Context,
}

impl Trial<'_> {
    /// Makes sure that a client gets the tools that we get here, if need be by moving the entry's
    /// start to this folder. Learning them also fills the cache.
    pub async fn settle(&self, entry: &mut ClientEntry) -> Result<(), Error> {
        let expected = self.parameters(entry, Start::Here).await.map_err(|why| {
            Error::new(format!("the server does not start, so nothing was installed:\n{why}"))
        })?;
        let mut verdict = self.compare(entry, &expected).await;
        if verdict.is_err() && !entry.has_directory {
            entry.start_in(self.here);
            verdict = self.compare(entry, &expected).await;
        }
        if verdict.is_ok() && self.scratch_cache.is_none() {
            verdict = self.list(entry, Start::AsAClient).await.map(drop);
        }
        verdict.map_err(|why| {
            let cause = "the server works here, but not when started as a client would";
            Error::new(format!("{cause}:\n{why}")).hint(CARRY_HINT)
        })
    }

    async fn compare(&self, entry: &ClientEntry, expected: &BTreeSet<String>) -> Result<(), Error> {
        let found = self.parameters(entry, Start::AsAClient).await?;
        match (expected.difference(&found).next(), found.difference(expected).next()) {
            (Some(missing), _) => Err(Error::new(format!("it then lacks {missing}"))),
            (_, Some(extra)) => Err(Error::new(format!("it then also offers {extra}"))),
            _ => Ok(()),
        }
    }

    /// Every tool and parameter, learned afresh.
    async fn parameters(
        &self,
        entry: &ClientEntry,
        start: Start,
    ) -> Result<BTreeSet<String>, Error> {
        let mut entry = entry.clone();
        entry.flags.options.audit = None;
        // An app knows its tools at once, and some apps have no choice of listing.
        if entry.flags.program.is_some() || entry.identity.is_set() {
            (entry.flags.options.tools, entry.flags.wrap.refresh) = (Some(ListingMode::All), true);
        }
        let mut names = BTreeSet::new();
        for tool in self.list(&entry, start).await? {
            let name = tool["name"].as_str().unwrap_or_default();
            let parameters = tool["inputSchema"]["properties"].as_object().into_iter().flatten();
            names.extend(parameters.map(|(key, _)| format!("`{name}`'s parameter `{key}`")));
            names.insert(format!("`{name}`"));
        }
        Ok(names)
    }

    async fn list(&self, entry: &ClientEntry, start: Start) -> Result<Vec<Value>, Error> {
        let executable = entry.identity.executable()?;
        let mut command = match start {
            Start::Here => Command::new(executable),
            Start::AsAClient => as_a_client(executable.as_ref(), entry.portable.is_some()),
        };
        command.args(entry.args()?).envs(&entry.env);
        command.envs(self.scratch_cache.map(|folder| ("XDG_CACHE_HOME", folder)));
        Ok(list_tools(command, self.context).await?.tools)
    }
}
