//! One model under the owner's rules: which tools there are, and what each is called.

use std::sync::{Arc, OnceLock};

use super::builtin::{BuiltIn, BuiltInNames};
use super::search::{Document, Index};
use super::served_program::Style;
use super::serving::Serving;
use super::{names, schema};
use crate::Error;
use crate::argv::{Layout, Signature};
use crate::config::Listing;
use crate::model::{Annotations, Command, CommandPath, Program};
use crate::policy::Policy;
use crate::toolbox::Tool;

pub(super) const MAX_TOOLS: usize = 64;
const MAX_BYTES: usize = 100_000;

/// A command that has a typed tool.
#[derive(Clone, Debug)]
pub(crate) struct CommandTool {
    pub name: String,
    pub path: CommandPath,
}

pub(crate) struct Catalog {
    pub(super) serving: Arc<Serving>,
    pub(crate) program: Arc<Program>,
    pub(super) policy: Policy,
    /// The program's name, and the commands among the fixed arguments.
    pub(super) prefix: Vec<String>,
    pub(crate) entries: Vec<CommandTool>,
    pub(super) own: BuiltInNames,
    pub(crate) listing: Arc<[Tool]>,
    /// The listing offers search in place of the entries.
    pub(crate) searches: bool,
    index: OnceLock<Index>,
}

impl Catalog {
    pub(super) fn new(serving: Arc<Serving>, mut program: Arc<Program>) -> Result<Self, Error> {
        let fixed = &serving.served.fixed_args;
        let prefix = program.prefix(&serving.served.name);
        let (policy, groups) = Policy::establish(&mut program, &prefix, fixed, &serving.options)?;
        let own = BuiltInNames::new(&serving.app, &program.root);
        let mut catalog = Self {
            serving,
            program,
            policy,
            prefix,
            entries: Vec::new(),
            own,
            listing: Arc::default(),
            searches: false,
            index: OnceLock::new(),
        };
        catalog.entries = catalog.entries(&groups);
        if catalog.policy.declared_read_only && catalog.entries.is_empty() {
            return Err(Error::new(
                "--allow-network leaves only commands that are declared read-only, and none is",
            )
            .hint(
                "declare some with `read-only = true` in a spec file, or with #[mcp(read_only)]",
            ));
        }
        let whole = catalog.whole_listing();
        catalog.searches = whole.is_none();
        catalog.listing = whole.unwrap_or_else(|| catalog.search_listing()).into();
        Ok(catalog)
    }

    fn entries(&self, groups: &[CommandPath]) -> Vec<CommandTool> {
        let mut paths = Vec::new();
        self.collect(&self.program.root, &mut Vec::new(), &mut paths);
        paths
            .retain(|path| groups.is_empty() || groups.iter().any(|group| path.starts_with(group)));
        let wanted = |path: &CommandPath| {
            let words = [&self.prefix[1..], path].concat();
            let declared = self
                .command(path)
                .settings
                .tool_name
                .as_deref()
                .map(|name| names::tool_name([name]));
            let name = declared
                .unwrap_or_else(|| tool_name(&self.serving.app, self.serving.served.style, &words));
            (name, words.join(" "))
        };
        let names = names::settle_tool_names(paths.iter().map(wanted).collect(), &self.own.all());
        names.into_iter().zip(paths).map(|(name, path)| CommandTool { name, path }).collect()
    }

    fn collect(&self, command: &Command, path: &mut Vec<String>, paths: &mut Vec<CommandPath>) {
        if command.hidden || command.settings.skip {
            return;
        }
        // A root that told us nothing is left to the run tool, where there is one.
        let is_blank = path.is_empty() && command.unexplored && self.serving.has_hatches();
        let runs_skipped = command.default_command().is_some_and(|default| default.settings.skip);
        if command.is_callable() && !self.policy.bars(command) && !runs_skipped && !is_blank {
            paths.push(path[..].into());
        }
        for sub in &command.subcommands {
            path.push(sub.name.clone());
            self.collect(sub, path, paths);
            path.pop();
        }
    }

    /// Every entry as a tool, unless search is asked for or they would not fit.
    fn whole_listing(&self) -> Option<Vec<Tool>> {
        let own = self.other_tools();
        match self.serving.options.tools.unwrap_or_default() {
            Listing::All => {
                Some(self.entries.iter().map(|entry| self.tool(entry)).chain(own).collect())
            }
            Listing::Auto if self.entries.len() + own.len() <= MAX_TOOLS => {
                let mut bytes = 1;
                let fits = |tool: Tool| {
                    bytes += json_size(&tool) + 1;
                    (bytes <= MAX_BYTES).then_some(tool)
                };
                self.entries.iter().map(|entry| self.tool(entry)).chain(own).map(fits).collect()
            }
            Listing::Auto | Listing::Search => None,
        }
    }

    fn search_listing(&self) -> Vec<Tool> {
        let program = self.spelling(&[]);
        let is_offered = |group: &&Command| {
            self.entries.iter().any(|entry| entry.path.first() == Some(&group.name))
        };
        let groups: Vec<_> = self.program.root.subcommands.iter().filter(is_offered).collect();
        let mut tools = vec![
            self.own.find_tool(&program, &groups),
            self.own.call_tool(&program, &self.enforced()),
        ];
        let apart = self.entries.iter().filter(|entry| self.stands_apart(entry));
        tools.extend(apart.map(|entry| self.tool(entry)));
        tools.extend(self.other_tools());
        tools
    }

    fn other_tools(&self) -> Vec<Tool> {
        let (program, enforced) = (self.spelling(&[]), self.enforced());
        let mut tools = Vec::new();
        if self.offers(BuiltIn::Help) {
            tools.push(self.own.help_tool(&program, &enforced));
            tools.push(self.own.run_tool(
                &program,
                &Signature::of_run_tool(self.serving.layout()),
                &enforced,
            ));
        }
        if self.offers(BuiltIn::ReadOutput) {
            tools.push(self.serving.runner.read_output_tool(self.own.of(BuiltIn::ReadOutput)));
        }
        tools
    }

    pub(super) fn offers(&self, tool: BuiltIn) -> bool {
        match tool {
            BuiltIn::Help | BuiltIn::Run => self.serving.has_hatches(),
            BuiltIn::FindCommand | BuiltIn::CallCommand => self.searches,
            BuiltIn::ReadOutput => {
                self.serving.has_hatches()
                    || self.entries.iter().any(|entry| !self.serving.handles(&entry.path))
            }
        }
    }

    /// The name of one of our own tools, if it is offered.
    pub(crate) fn own_name(&self, tool: BuiltIn) -> Option<&str> {
        self.offers(tool).then(|| self.own.of(tool))
    }

    /// A destructive command keeps its own tool, so that approving `call_command` does not cover it.
    pub(super) fn stands_apart(&self, entry: &CommandTool) -> bool {
        self.command(&entry.path).settings.annotations.destructive == Some(true)
    }

    /// What the kernel guarantees of every call.
    fn enforced(&self) -> Annotations {
        let options = &self.serving.options;
        let is_sealed = options.read_only && !options.allow_network;
        Annotations {
            read_only: options.read_only.then_some(true),
            open_world: is_sealed.then_some(false),
            ..Annotations::default()
        }
    }

    pub(crate) fn command(&self, path: &[String]) -> &Command {
        self.program.root.find(path).unwrap_or(&self.program.root)
    }

    /// What the author or the owner wrote for models to read first.
    pub(crate) fn instructions(&self) -> Option<&str> {
        self.serving.served.instructions.as_deref()
    }

    /// The command as people type it.
    pub(crate) fn spelling(&self, path: &[String]) -> String {
        [&self.prefix[..], path].concat().join(" ")
    }

    pub(super) fn signature(&self, path: &[String]) -> Signature<'_> {
        let layout = self.serving.layout();
        let process_parameters = layout.process_parameters && !self.serving.handles(path);
        Signature::new(
            &self.program.root,
            path,
            Layout { process_parameters, ..layout },
            &self.policy.denials,
        )
    }

    pub(crate) fn tool(&self, entry: &CommandTool) -> Tool {
        let signature = self.signature(&entry.path);
        let settings = &signature.command().settings;
        let (declared, enforced) = (&settings.annotations, self.enforced());
        let annotations = Annotations {
            read_only: enforced.read_only.or(declared.read_only),
            open_world: enforced.open_world.or(declared.open_world),
            ..declared.clone()
        };
        let spelling = (!self.serving.handles(&entry.path)).then(|| self.spelling(&entry.path));
        Tool {
            name: entry.name.clone(),
            title: settings.title.clone(),
            description: Some(schema::description(&signature, spelling.as_deref())),
            input_schema: schema::input_schema(&signature),
            output_schema: settings.output_schema.as_ref().map(crate::output::typed_schema),
            annotations: schema::annotations(&annotations),
            ..Tool::default()
        }
    }

    /// The entry for a tool's name, or for a command written with spaces or dots.
    pub(crate) fn entry(&self, written: &str) -> Option<&CommandTool> {
        self.entries.iter().find(|entry| entry.name == written).or_else(|| {
            let path = CommandPath::resolve(&self.program.root, &self.prefix, written)?;
            self.entries.iter().find(|entry| entry.path == path)
        })
    }

    /// The entries that match `query`, best first.
    pub(super) fn search(&self, query: &str) -> Vec<&CommandTool> {
        let index = self.index.get_or_init(|| {
            Index::new(
                self.entries
                    .iter()
                    .map(|entry| Document::new(&self.program.root.chain(&entry.path)))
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

/// The name of the tool for `path`, unless it is too long or collides with another.
pub(crate) fn tool_name(app: &str, style: Style, path: &[String]) -> String {
    let words = path.iter().map(String::as_str);
    match (style.bare_tool_names && !path.is_empty(), style.camel_case) {
        (true, true) => names::camel_case(&names::tool_name(words)),
        (true, false) => names::tool_name(words),
        (false, _) => names::tool_name([app].into_iter().chain(words)),
    }
}

pub(crate) fn json_size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
