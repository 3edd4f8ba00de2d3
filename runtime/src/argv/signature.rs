//! The flat parameters of one command's tool.

use std::collections::HashSet;

use serde_json::Value;

use super::parameter_names;
use crate::model::{
    Arity, Command, MAX_INHERITED, Opt, Positional, Repeat, Rule, Sequence, ValueType,
};
use crate::secrets::{is_secret_option, is_secret_positional};
use crate::text::camel_case;

/// No listing repeats more inherited options than this in each tool.
const MAX_INHERITED_LISTED: usize = 200;
/// Whether an option, declared at some depth of a chain, is ruled out for its last command.
pub(crate) type IsDenied<'a> = &'a dyn Fn(&[&Command], usize, &Opt) -> bool;

/// What decides a tool's parameters, apart from the model.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    pub camel_case: bool,
    pub inherit: bool,
    /// Rare options are listed too.
    pub lists_all: bool,
    pub process_parameters: bool,
    pub extra_args: bool,
    pub pipe: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Declared<'a> {
    Option(&'a Opt),
    Positional(&'a Positional),
}

/// An option or a positional, under the name that callers know it by.
#[derive(Clone, Debug)]
pub(crate) struct Parameter<'a> {
    pub name: String,
    /// The index, in the chain, of the command that declares it.
    pub depth: usize,
    pub target: Declared<'a>,
    /// The schema shows it. The others are accepted all the same.
    pub is_listed: bool,
}

/// A parameter that concerns the process rather than the program's parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProcessParameter {
    Stdin,
    WorkingDir,
    ExtraArgs,
    Pipe,
    StdinFrom,
    Background,
}

impl ProcessParameter {
    /// Whether only the run tool lists it.
    pub fn is_rare(self) -> bool {
        matches!(self, Self::StdinFrom | Self::Background)
    }
}

/// All that a typed call to one command can set.
pub(crate) struct Signature<'a> {
    /// The root, each group on the way, and the command itself.
    pub chain: Vec<&'a Command>,
    /// Positionals, then the command's options, then inherited ones. Pinned ones are included.
    pub parameters: Vec<Parameter<'a>>,
    /// The ordered lists, under the names that callers know them by.
    pub sequences: Vec<(String, &'a Sequence)>,
    pub process_parameters: Vec<(String, ProcessParameter)>,
}

impl<'a> Signature<'a> {
    pub fn new(chain: Vec<&'a Command>, layout: Layout, is_denied: IsDenied<'_>) -> Self {
        let mut names = Names { taken: HashSet::new(), camel_case: layout.camel_case };
        let mut options = options(&chain, is_denied, &mut names);
        let leaf = chain.len() - 1;
        let is_optional_heir = |option: &Parameter<'_>| {
            option.depth < leaf && !option.is_required() && option.pinned().is_none()
        };
        let heirs = options.iter().filter(|it| is_optional_heir(it) && !it.is_rare()).count();
        let is_late = |option: &Parameter<'_>| {
            option.is_rare()
                || (is_optional_heir(option) && (heirs > MAX_INHERITED || !layout.inherit))
        };
        let mut late: Vec<_> = options.extract_if(.., |option| is_late(option)).collect();
        for option in &late {
            names.taken.remove(&option.name);
        }
        late.retain(|option| layout.inherit || !is_optional_heir(option));
        // A command with no option of its own is one mode of its parent's parser.
        let shows_heirs = heirs <= MAX_INHERITED_LISTED
            && (layout.lists_all || options.iter().all(|option| option.depth < leaf));
        let mut parameters = positionals(&chain, &mut names);
        parameters.append(&mut options);
        let name = |it: &'a Sequence| (names.claim(names.cased(it.name.clone()), "list"), it);
        let sequences = chain[leaf].sequences.iter().map(name).collect();
        // A declared output type leaves no room for filtered text.
        let pipe = layout.pipe && chain[leaf].settings.output_schema.is_none();
        // An option that is not listed keeps its name from these too.
        let theirs: Vec<_> = late
            .iter()
            .map(|it| &it.name)
            .filter(|name| names.taken.insert((*name).clone()))
            .cloned()
            .collect();
        let process = process_parameters(Layout { pipe, ..layout }, &mut names);
        names.taken.retain(|name| !theirs.contains(name));
        // These take their names last, so that they displace no other parameter.
        for option in late {
            let name = names.claim(option.name.clone(), "option");
            let is_listed = name == option.name
                && (layout.lists_all || !option.is_rare())
                && (option.depth == leaf || shows_heirs);
            parameters.push(Parameter { name, is_listed, ..option });
        }
        Self { chain, parameters, sequences, process_parameters: process }
    }

    /// The parameters of the run tool, beside its `args`.
    pub fn of_run_tool(layout: Layout) -> Vec<(String, ProcessParameter)> {
        let mut names = Names { taken: HashSet::new(), camel_case: layout.camel_case };
        process_parameters(Layout { extra_args: false, ..layout }, &mut names)
    }

    pub fn command(&self) -> &'a Command {
        self.chain[self.chain.len() - 1]
    }

    /// The name of each argument that a call may send.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let offered = self.offered().map(|parameter| parameter.name.as_str());
        let ordered = self.sequences.iter().map(|(name, _)| name.as_str());
        offered.chain(ordered).chain(self.process_parameters.iter().map(|(name, _)| name.as_str()))
    }

    /// The name of `extra_args`, where it is offered.
    pub fn extra_args(&self) -> Option<&str> {
        self.process_parameters
            .iter()
            .find(|(_, process)| *process == ProcessParameter::ExtraArgs)
            .map(|(name, _)| name.as_str())
    }

    /// The parameters that callers may send.
    pub fn offered(&self) -> impl Iterator<Item = &Parameter<'a>> {
        self.parameters.iter().filter(|parameter| parameter.pinned().is_none())
    }

    /// The rules that bind a call, each with the depth of its command. A group's demand for one of
    /// its parameters may be lifted by a subcommand, so that is left to the program.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rule)> {
        let leaf = self.chain.len() - 1;
        let all = self.chain.iter().enumerate();
        all.flat_map(|(depth, command)| command.rules.iter().map(move |rule| (depth, rule)))
            .filter(move |(depth, rule)| *depth == leaf || matches!(rule, Rule::AtMostOne(_)))
    }

    /// The parameter for an option's key or a positional's label, as seen from `depth`.
    pub fn by_key(&self, depth: usize, key: &str) -> Option<&Parameter<'a>> {
        self.parameters.iter().find(|parameter| parameter.depth <= depth && parameter.key() == key)
    }
}

fn options<'a>(
    chain: &[&'a Command],
    is_denied: IsDenied<'_>,
    names: &mut Names,
) -> Vec<Parameter<'a>> {
    let leaf = chain.len() - 1;
    let mut parameters = Vec::new();
    for (depth, command) in chain.iter().enumerate().rev() {
        let inner = names.taken.clone();
        for option in &command.options {
            let is_pinned = option.pinned.is_some();
            let is_withheld = option.hidden || is_denied(chain, depth, option);
            if (option.local && depth < leaf) || (is_withheld && !is_pinned) {
                continue;
            }
            let name = option
                .name
                .clone()
                .unwrap_or_else(|| names.cased(parameter_names::option_name(option)));
            // No call could work without it, and the subcommand's option of that name is another.
            let is_needed = option.required && !option.global && command.is_exact();
            let name = match inner.contains(&name) && is_needed {
                true => names.cased(format!("parent_{name}")),
                false => name,
            };
            if is_pinned || is_needed || !inner.contains(&name) {
                let (name, depth) = (names.claim(name, "2"), option.written_at.unwrap_or(depth));
                parameters.push(Parameter {
                    name,
                    depth,
                    target: Declared::Option(option),
                    is_listed: true,
                });
            }
        }
    }
    parameters
}

fn positionals<'a>(chain: &[&'a Command], names: &mut Names) -> Vec<Parameter<'a>> {
    let mut parameters = Vec::new();
    for (depth, command) in chain.iter().enumerate() {
        for positional in &command.positionals {
            let applies = depth == chain.len() - 1 || positional.before_subcommand;
            if applies && (!positional.hidden || positional.pinned.is_some()) {
                let named = || names.cased(parameter_names::positional_name(&positional.label));
                let name = positional.name.clone().unwrap_or_else(named);
                let name = names.claim(name, "arg");
                parameters.push(Parameter {
                    name,
                    depth,
                    target: Declared::Positional(positional),
                    is_listed: true,
                });
            }
        }
    }
    parameters
}

fn process_parameters(layout: Layout, names: &mut Names) -> Vec<(String, ProcessParameter)> {
    let all = [
        ("stdin_text", ProcessParameter::Stdin, true),
        ("working_dir", ProcessParameter::WorkingDir, true),
        ("extra_args", ProcessParameter::ExtraArgs, layout.extra_args),
        ("pipe", ProcessParameter::Pipe, layout.pipe),
        ("stdin_from", ProcessParameter::StdinFrom, true),
        ("background", ProcessParameter::Background, true),
    ];
    let wanted = all.into_iter().filter(|(.., wanted)| *wanted && layout.process_parameters);
    wanted
        .map(|(name, process, _)| (names.claim(names.cased(name.to_owned()), "cli"), process))
        .collect()
}

struct Names {
    taken: HashSet<String>,
    camel_case: bool,
}

impl Names {
    fn cased(&self, snake: String) -> String {
        if self.camel_case { camel_case(&snake) } else { snake }
    }

    /// Takes `name` if it is free, else `name_suffix`, else a numbered one.
    fn claim(&mut self, name: String, suffix: &str) -> String {
        let mut candidate = name.clone();
        for attempt in 1.. {
            if self.taken.insert(candidate.clone()) {
                break;
            }
            let suffix = if attempt == 1 { suffix.to_owned() } else { attempt.to_string() };
            candidate = self.cased(format!("{name}_{suffix}"));
        }
        candidate
    }
}

impl<'a> Parameter<'a> {
    fn is_rare(&self) -> bool {
        matches!(self.target, Declared::Option(it) if it.rare && !it.required && it.pinned.is_none())
    }

    pub fn needs_terminal(&self) -> bool {
        matches!(self.target, Declared::Option(it) if it.needs_terminal)
    }

    pub fn is_secret(&self) -> bool {
        match self.target {
            Declared::Option(option) => is_secret_option(option),
            Declared::Positional(it) => is_secret_positional(it),
        }
    }

    pub fn key(&self) -> &'a str {
        match self.target {
            Declared::Option(option) => option.key(),
            Declared::Positional(positional) => &positional.label,
        }
    }

    pub fn help(&self) -> &'a str {
        match self.target {
            Declared::Option(option) => &option.help,
            Declared::Positional(positional) => &positional.help,
        }
    }

    pub fn description(&self) -> Option<&'a str> {
        match self.target {
            Declared::Option(option) => option.description.as_deref(),
            Declared::Positional(positional) => positional.description.as_deref(),
        }
    }

    pub fn arity(&self) -> Arity {
        match self.target {
            Declared::Option(option) => option.arity,
            Declared::Positional(positional) => positional.arity,
        }
    }

    pub fn repeat(&self) -> Repeat {
        match self.target {
            Declared::Option(option) => option.repeat,
            Declared::Positional(_) => Repeat::No,
        }
    }

    pub fn value(&self) -> &'a ValueType {
        match self.target {
            Declared::Option(option) => &option.value,
            Declared::Positional(positional) => &positional.value,
        }
    }

    pub fn default(&self) -> Option<&'a Value> {
        match self.target {
            Declared::Option(option) => option.default.as_ref(),
            Declared::Positional(positional) => positional.default.as_ref(),
        }
    }

    pub fn pinned(&self) -> Option<&'a Value> {
        match self.target {
            Declared::Option(option) => option.pinned.as_ref(),
            Declared::Positional(positional) => positional.pinned.as_ref(),
        }
    }

    /// Whether every call must send it.
    pub fn is_required(&self) -> bool {
        match self.target {
            Declared::Option(option) => option.required,
            Declared::Positional(positional) => {
                positional.required && positional.replaced_by.is_empty()
            }
        }
    }

    /// Whether its schema is a list of single values.
    pub fn is_list(&self) -> bool {
        match self.arity() {
            Arity::One | Arity::Optional => {
                self.repeat() == Repeat::Yes || self.value().delimiter.is_some()
            }
            Arity::Many { .. } => true,
            Arity::Switch | Arity::Fixed(_) => false,
        }
    }
}
