//! Reads the recipes of a justfile from the JSON in which its runner prints it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::task::{Tasks, started_by, task};
use crate::model::{
    Arity, Command, CommandPath, DoubleDash, LongValue, Opt, Positional, Repeat, Syntax,
};
use crate::secrets::may_name_a_secret;

const MAX_FILES: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    doc: Option<String>,
    first: Option<String>,
    source: Option<PathBuf>,
    aliases: BTreeMap<String, Alias>,
    recipes: BTreeMap<String, Recipe>,
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
struct Alias {
    target: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Recipe {
    doc: Option<String>,
    private: bool,
    parameters: Vec<Parameter>,
    dependencies: Vec<Dependency>,
    /// Lines, each a list of texts and expressions.
    body: Vec<Value>,
}

#[derive(Deserialize)]
struct Dependency {
    /// Without the module that it is in.
    recipe: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameter {
    name: String,
    /// `singular`, `plus` or `star`.
    kind: String,
    /// A text, or an expression as a list.
    default: Value,
    help: Option<String>,
    long: Option<String>,
    short: Option<String>,
    /// What its flag sets it to, if that takes no value.
    value: Option<String>,
}

/// `text_of` reads a source file, for the imports that the JSON does not name.
pub(super) fn read(
    json: &[u8],
    file: &Path,
    runner: &str,
    text_of: &dyn Fn(&Path) -> Option<String>,
) -> Result<Tasks, String> {
    let root: Module = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let (mut paths, mut sources) = (Vec::new(), vec![file.to_owned()]);
    root.gather(&CommandPath::default(), &mut paths, &mut sources);
    let mut next = 0;
    while let Some(source) = sources.get(next).filter(|_| next < MAX_FILES).cloned() {
        let text = text_of(&source).unwrap_or_default();
        let imports = text.lines().filter(|line| line.starts_with("import"));
        sources.extend(
            imports.filter_map(|line| Some(source.parent()?.join(line.split(['"', '\'']).nth(1)?))),
        );
        next += 1;
    }
    Ok(Tasks {
        commands: root.commands(&CommandPath::default(), &paths, runner),
        default: root.first,
        chain: true,
        take_options: false,
        sources,
    })
}

impl Module {
    /// Adds the path of each recipe in and below it, and each source file.
    fn gather(&self, path: &CommandPath, paths: &mut Vec<CommandPath>, sources: &mut Vec<PathBuf>) {
        paths.extend(self.recipes.keys().map(|name| path.child(name)));
        sources.extend(self.source.clone());
        self.modules
            .iter()
            .for_each(|(name, module)| module.gather(&path.child(name), paths, sources));
    }

    /// `all` are the paths of every module's recipes.
    fn commands(&self, path: &CommandPath, all: &[CommandPath], runner: &str) -> Vec<Command> {
        let names: HashSet<_> = all
            .iter()
            .filter_map(|path| path.last())
            .chain(self.aliases.keys())
            .map(String::as_str)
            .collect();
        let recipe = |(name, recipe): (&String, &Recipe)| {
            let mut command = recipe.command(name);
            command.aliases = self
                .aliases
                .iter()
                .filter(|(_, it)| it.target == *name)
                .map(|(alias, _)| alias.clone())
                .collect();
            let started =
                recipe.body.iter().flat_map(|line| started_by(&line.to_string(), runner, &names));
            let called: Vec<_> = recipe
                .dependencies
                .iter()
                .map(|it| it.recipe.clone())
                .chain(started.map(|it| {
                    self.aliases.get(&it[0]).map_or(&it[0], |alias| &alias.target).clone()
                }))
                .collect();
            let is_called = |other: &&CommandPath| {
                other.starts_with(path) && other.last().is_some_and(|it| called.contains(it))
            };
            command.runs = all.iter().filter(is_called).cloned().collect();
            command
        };
        let module = |(name, module): (&String, &Module)| Command {
            subcommands: module.commands(&path.child(name), all, runner),
            default_subcommand: module.first.clone(),
            syntax: Syntax { chains_commands: true, ..Syntax::default() },
            ..task(name, module.doc.as_deref().unwrap_or_default())
        };
        self.recipes.iter().map(recipe).chain(self.modules.iter().map(module)).collect()
    }
}

impl Recipe {
    fn command(&self, name: &str) -> Command {
        let mut command =
            Command { hidden: self.private, ..task(name, self.doc.as_deref().unwrap_or_default()) };
        for parameter in &self.parameters {
            let Parameter { name, kind, default, help, long, short, value } = parameter;
            let required = default.is_null() && kind != "star" && value.is_none();
            let default = Some(default.clone())
                .filter(|it| it.is_string() && value.is_none() && !may_name_a_secret(name));
            let help = help.clone().unwrap_or_default();
            let flags: Vec<_> = long
                .iter()
                .map(|it| format!("--{it}"))
                .chain(short.iter().map(|it| format!("-{it}")))
                .collect();
            if flags.is_empty() {
                let arity =
                    if kind == "singular" { Arity::One } else { Arity::Many { min: 1, max: None } };
                command.positionals.push(Positional {
                    help,
                    arity,
                    default,
                    required,
                    ..Positional::labelled(name)
                });
            } else {
                let arity = if value.is_some() { Arity::Switch } else { Arity::One };
                command.options.push(Opt {
                    help,
                    default,
                    required,
                    repeat: Repeat::No,
                    ..Opt::new(flags, arity)
                });
            }
        }
        command.syntax = match command.options.is_empty() {
            true => Syntax { takes_any_word: true, ..Syntax::default() },
            false => Syntax {
                long_value: LongValue::Equals,
                double_dash: DoubleDash::EndsOptions,
                ..Syntax::default()
            },
        };
        command
    }
}
