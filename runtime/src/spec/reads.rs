//! Between the format's `read` table and the model's terms.

use super::error::SpecError;
use super::fields::{changed, set};
use super::format::ReadEntry;
use crate::model::{Command, ReadNeeds, ReadTerms};

impl ReadEntry {
    pub(super) fn apply(&self, terms: &mut ReadTerms) {
        let Self {
            only,
            except,
            except_values,
            network,
            caches,
            credentials,
            variables,
            programs,
            env,
            needs_sandbox,
        } = self.clone();
        set(&mut terms.only, only.map(Some));
        set(&mut terms.needs_sandbox, needs_sandbox);
        terms.except.extend(except);
        for (name, patterns) in except_values {
            terms.except_values.entry(name).or_default().extend(patterns);
        }
        terms.needs.add(&ReadNeeds { network, caches, credentials, variables, programs, env });
    }

    /// The table for the last command of `chain`, without the parameters that this version lacks.
    pub(super) fn of(chain: &[&Command]) -> Option<Self> {
        let ReadTerms {
            can_read: _,
            needs_sandbox,
            mut only,
            mut except,
            mut except_values,
            needs,
        } = chain[chain.len() - 1].settings.read.clone();
        let ReadNeeds { network, caches, credentials, variables, programs, env } = needs;
        only.iter_mut()
            .chain([&mut except])
            .for_each(|names| names.retain(|it| may_exist(chain, it)));
        except_values.retain(|name, _| may_exist(chain, name));
        let needs_sandbox = changed(&false, &needs_sandbox);
        let entry = Self {
            only,
            except,
            except_values,
            network,
            caches,
            credentials,
            variables,
            programs,
            env,
            needs_sandbox,
        };
        changed(&Self::default(), &entry)
    }

    /// A slip in an exception would leave the meant parameter open.
    pub(super) fn check(&self, chain: &[&Command]) -> Result<(), SpecError> {
        let mut names =
            self.only.iter().flatten().chain(&self.except).chain(self.except_values.keys());
        match names.find(|name| !may_exist(chain, name)) {
            Some(name) => Err(SpecError::at(
                "read",
                format!("neither this command nor one below it has a parameter `{name}`"),
            )),
            None => Ok(()),
        }
    }
}

fn may_exist(chain: &[&Command], name: &str) -> bool {
    let mut below = chain[chain.len() - 1].offered();
    name == "*"
        || chain.iter().any(|command| command.has_parameter(name))
        || below.any(|command| command.unexplored || command.has_parameter(name))
}
