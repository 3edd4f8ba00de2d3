//! What a profile says of its everyday commands, so that they can be listed before their help is read.
//! No call is spelled from it.

use super::command::Scope;
use super::file::Spec;
use super::format::CommandEntry;
use super::places::Places;
use crate::model::{Command, PathSet, Program};

/// Complete spec files, by the name of their profile.
const OUTLINES: &[(&str, &str)] = &[
    ("gh", include_str!("../../profiles/outlines/gh.toml")),
    ("kubectl", include_str!("../../profiles/outlines/kubectl.toml")),
    ("npm", include_str!("../../profiles/outlines/npm.toml")),
];

pub(super) struct Outline(&'static (&'static str, &'static str));

impl Outline {
    pub fn of(profile: &str) -> Option<Self> {
        OUTLINES.iter().find(|(name, _)| *name == profile).map(Self)
    }

    /// Describes each command that is unread, unless a page that was read shows that it is missing.
    pub fn fill(&self, program: &mut Program) {
        let (name, text) = self.0;
        let spec = Spec::parse(name, text).expect("an outline is a valid spec file");
        let scope =
            Scope { complete: true, is_profile: true, prefix: &[], excluded: &PathSet::default() };
        let mut places = Places::default();
        for entry in &spec.file.commands {
            let path = entry.words().unwrap_or_default();
            let chain = program.root.chain(&path);
            if chain.len() < 2 {
                continue;
            }
            if chain.last().is_some_and(|nearest| !nearest.unexplored) {
                program.root.find_mut(&path).into_iter().for_each(|read| mark_globals(read, entry));
                continue;
            }
            if chain.len() <= path.len() {
                places.add(&mut program.root, &path);
            }
            if let Some(command) = program.root.find_mut(&path) {
                // Its parent's usage lines show examples, not its parameters.
                (command.positionals, command.options, command.forms) = Default::default();
                command.unexplored = false;
            }
            entry.apply_at(&mut program.root, &mut places, &path, &scope).ok();
        }
    }
}

/// A group's own page does not show that its commands take an option too.
fn mark_globals(group: &mut Command, entry: &CommandEntry) {
    let globals = entry.parameters.iter().filter(|it| it.global == Some(true));
    for flag in globals.filter_map(|it| it.flag.as_ref()) {
        for option in group.options.iter_mut().filter(|option| option.flags.contains(flag)) {
            (option.global, option.local) = (true, false);
        }
    }
}
