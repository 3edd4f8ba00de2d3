//! One model under the owner's rules: which tools there are, and what each is called.

use std::sync::{Arc, OnceLock};

use super::builtin::{BuiltIn, BuiltInNames};
use super::description::{Context, description};
use super::names::{self, tool_name};
use super::room::{Fitted, Room, fit};
use super::schema;
use super::search::{Document, Index};
use super::serving::Serving;
use crate::Error;
use crate::argv::{Layout, Parameter, Signature};
use crate::model::{Annotations, Command, CommandPath, Program};
use crate::policy::{Policy, Read};
use crate::toolbox::Tool;

/// A command that has a typed tool.
#[derive(Clone, Debug)]
pub(crate) struct CommandTool {
    pub name: String,
    pub path: CommandPath,
    /// Its index among its siblings at each level, which finds it without a search.
    place: Vec<usize>,
}

pub(crate) struct Catalog {
    pub(super) serving: Arc<Serving>,
    pub(crate) program: Arc<Program>,
    pub(super) policy: Policy,
    /// Something is ruled out, pinned or to be confirmed.
    pub(super) is_restricted: bool,
    /// The program's name, and the commands among the fixed arguments.
    pub(super) prefix: Vec<String>,
    pub(crate) entries: Vec<CommandTool>,
    pub(crate) built_in: BuiltInNames,
    index: OnceLock<Index>,
}

impl Catalog {
    pub(super) fn new(serving: Arc<Serving>, mut program: Arc<Program>) -> Result<Self, Error> {
        let fixed = &serving.served.fixed_args;
        let prefix = program.prefix(&serving.served.name);
        let (mut policy, groups) = Policy::establish(
            &mut program,
            &prefix,
            fixed,
            &serving.settings.rules,
            serving.served.in_process.is_some(),
        )?;
        policy.confines_reads = serving.confines_reads;
        let built_in = match &serving.served.set {
            Some(set) => BuiltInNames::new(&set.name, &Command::default()),
            None => BuiltInNames::new(&serving.app, &program.root),
        };
        let mut catalog = Self {
            is_restricted: policy.restricts(&program.root),
            serving,
            program,
            policy,
            prefix,
            entries: Vec::new(),
            built_in,
            index: OnceLock::new(),
        };
        catalog.entries = catalog.entries(&groups);
        if catalog.policy.declared_read_only
            && catalog.entries.is_empty()
            && catalog.program.profile_reads.is_empty()
        {
            return Err(Error::new(
                "--allow-network leaves only commands that are declared read-only, and none is",
            )
            .hint(
                "declare some with --reads, with `read-only = true` in a spec file, or with #[mcp(read_only)]",
            ));
        }
        Ok(catalog)
    }

    fn entries(&self, groups: &[CommandPath]) -> Vec<CommandTool> {
        let mut entries = Vec::new();
        self.collect(&self.program.root, &mut Vec::new(), &mut entries);
        entries.retain(|entry| {
            groups.is_empty() || groups.iter().any(|group| entry.path.starts_with(group))
        });
        let wanted = |entry: &CommandTool| {
            let words = [&self.prefix[1..], &entry.path].concat();
            let declared = self
                .command_of(entry)
                .settings
                .tool_name
                .as_deref()
                .map(|name| names::with_first_letter(&names::joined([name])));
            let Serving { app, served, .. } = &*self.serving;
            let programs = served.set.as_ref().map_or(&[][..], |set| &set.programs);
            let name = declared.unwrap_or_else(|| {
                names::apart_from(tool_name(app, served.style, &words), app, programs)
            });
            (name, words.join(" "))
        };
        let names =
            names::settle_tool_names(entries.iter().map(wanted).collect(), &self.built_in.all());
        names.into_iter().zip(entries).map(|(name, entry)| CommandTool { name, ..entry }).collect()
    }

    /// Adds an entry, without a name yet, for each command from the one at `place` down that has a tool.
    fn collect(&self, command: &Command, place: &mut Vec<usize>, entries: &mut Vec<CommandTool>) {
        if command.hidden || command.settings.skip {
            return;
        }
        // A root that told us nothing is left to the run tool, where there is one.
        let is_blank = place.is_empty() && command.unexplored && self.serving.has_hatches();
        let runs_skipped = command.default_command().is_some_and(|default| default.settings.skip);
        if command.is_callable() && !self.policy.bars(command) && !runs_skipped && !is_blank {
            let path = CommandPath::of(&self.program.root.chain_to(place));
            entries.push(CommandTool { name: String::new(), path, place: place.clone() });
        }
        for (index, sub) in command.subcommands.iter().enumerate() {
            place.push(index);
            self.collect(sub, place, entries);
            place.pop();
        }
    }

    pub(crate) fn command_of(&self, entry: &CommandTool) -> &Command {
        self.program.root.chain_to(&entry.place)[entry.place.len()]
    }

    /// Approving `call_command` must not cover a destructive command.
    pub(crate) fn is_destructive(&self, entry: &CommandTool) -> bool {
        let command = self.command_of(entry);
        [command]
            .into_iter()
            .chain(command.default_command())
            .any(|it| it.settings.is_destructive())
    }

    pub(crate) fn command(&self, path: &[String]) -> &Command {
        self.program.root.find(path).unwrap_or(&self.program.root)
    }

    pub(super) fn starts_processes(&self) -> bool {
        self.serving.has_hatches()
            || self.entries.iter().any(|entry| !self.serving.handles(&entry.path))
    }

    /// What the author or the owner wrote for models to read first.
    pub(crate) fn instructions(&self) -> Option<&str> {
        self.serving.served.instructions.as_deref()
    }

    /// The command as people type it.
    pub(crate) fn spelling(&self, path: &[String]) -> String {
        [&self.prefix[..], path].concat().join(" ")
    }

    /// What the tools that take a command know it by.
    pub(super) fn command_name(&self, path: &[String]) -> String {
        match &self.serving.served.set {
            Some(_) => [std::slice::from_ref(&self.serving.app), &self.prefix[1..], path]
                .concat()
                .join(" "),
            None if path.is_empty() => self.spelling(&[]),
            None => path.join(" "),
        }
    }

    pub(super) fn signature(&self, entry: &CommandTool) -> Signature<'_> {
        let layout = self.serving.layout();
        let process_parameters = layout.process_parameters && !self.serving.handles(&entry.path);
        Signature::new(
            self.program.root.chain_to(&entry.place),
            Layout { process_parameters, ..layout },
            &|chain, depth, option| self.policy.denials.denies(chain, depth, option),
        )
    }

    /// What is declared of the entry, for a person to read after other words.
    pub(crate) fn effect(&self, entry: &CommandTool) -> &'static str {
        match self.read(entry) {
            Some(read) if read.is_marked() => "; a read",
            Some(_) => "; can read",
            None if self.is_destructive(entry) => "; destructive",
            None => "",
        }
    }

    /// The entry as a read, if it is one.
    pub(super) fn read(&self, entry: &CommandTool) -> Option<Read<'_>> {
        self.policy.read(&self.program.root.chain_to(&entry.place))
    }

    /// The same, if its own tool refuses all that is more. Under `--read-only` alone, no tool needs to.
    pub(super) fn strict_read(&self, entry: &CommandTool) -> Option<Read<'_>> {
        let is_strict = |read: &Read<'_>| {
            self.policy.declared_read_only || (read.is_marked() && !self.serving.limits().read_only)
        };
        self.read(entry).filter(is_strict)
    }

    /// The tool with all that it accepts.
    pub(crate) fn tool(&self, entry: &CommandTool) -> Tool {
        self.tool_within(entry, Room::UNLIMITED, None)
    }

    /// `guide` is the tool that tells of the parameters for which there is no `room`.
    pub(super) fn tool_within(&self, entry: &CommandTool, room: Room, guide: Option<&str>) -> Tool {
        self.tool_from(entry, &self.signature(entry), room, guide)
    }

    /// The same, for a caller that has the entry's signature at hand.
    pub(super) fn tool_from(
        &self,
        entry: &CommandTool,
        signature: &Signature<'_>,
        room: Room,
        guide: Option<&str>,
    ) -> Tool {
        let settings = &signature.command().settings;
        let read = self.strict_read(entry);
        let is_usable = |parameter: &Parameter<'_>| {
            room == Room::UNLIMITED
                || !(parameter.needs_terminal()
                    || read.as_ref().is_some_and(|read| read.rules_out(parameter)))
        };
        let Fitted { schema, left_out } = fit(signature, room, &is_usable);
        let spelling = (!self.serving.handles(&entry.path)).then(|| self.spelling(&entry.path));
        let can_read =
            read.is_none() && !self.serving.limits().read_only && self.read(entry).is_some();
        let read_tool = can_read.then(|| self.built_in.of(BuiltIn::ReadCommand));
        let context =
            Context { room, left_out: &left_out, guide, read_tool, spelling: spelling.as_deref() };
        Tool {
            name: entry.name.clone(),
            title: settings.title.clone(),
            description: Some(description(signature, &context)),
            input_schema: schema,
            output_schema: settings.output_schema.as_ref().map(crate::output::typed_schema),
            annotations: schema::annotations(&self.annotations(entry)),
            ..Tool::default()
        }
    }

    fn annotations(&self, entry: &CommandTool) -> Annotations {
        let (declared, enforced) =
            (&self.command_of(entry).settings.annotations, self.serving.enforced());
        let read = self.read(entry).filter(Read::is_marked);
        let held = read.as_ref().filter(|_| self.serving.confines_reads);
        let network = held.map(|read| self.serving.limits().gives_network(read.needs().network));
        Annotations {
            read_only: enforced.read_only.or(declared.read_only.filter(|is| !is || read.is_some())),
            open_world: enforced.open_world.or(declared.open_world).or(network.filter(|has| !has)),
            destructive: self.is_destructive(entry).then_some(true).or(declared.destructive),
            ..declared.clone()
        }
    }

    /// The entry for a tool's name, or for a command written with spaces or dots.
    pub(crate) fn entry(&self, written: &str) -> Option<&CommandTool> {
        let name = names::with_first_letter(written);
        self.entries.iter().find(|entry| entry.name == name).or_else(|| {
            let resolve = |written| CommandPath::resolve(&self.program.root, &self.prefix, written);
            let after_app = || resolve(after_word(written, &self.serving.app)?);
            // In a set the first word is the program, even if it has a command of that name.
            let path = match self.serving.served.set {
                Some(_) => after_app().or_else(|| resolve(written)),
                None => resolve(written).or_else(after_app),
            }?;
            self.entries.iter().find(|entry| entry.path == path)
        })
    }

    /// The entries that match `query`, best first.
    pub(super) fn search(&self, query: &str) -> Vec<&CommandTool> {
        let index = self.index.get_or_init(|| {
            Index::new(
                self.entries
                    .iter()
                    .map(|entry| Document::new(&self.program.root.chain_to(&entry.place)))
                    .collect(),
            )
        });
        let named = self.entry(query.trim());
        let others = index.search(query).into_iter().map(|id| &self.entries[id]);
        named
            .into_iter()
            .chain(others.filter(|entry| named.is_none_or(|named| named.name != entry.name)))
            .collect()
    }
}

/// What follows `word` at the start of a command that is written with spaces or dots.
pub(super) fn after_word<'a>(written: &'a str, word: &str) -> Option<&'a str> {
    let rest = written.trim().strip_prefix(word)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix([' ', '.']) }
}
