//! Applies each `[[command]]` to the model.

use super::error::SpecError;
use super::fields::{check_name, set};
use super::format::{CommandEntry, RuleEntry};
use super::order;
use super::parameter::Surroundings;
use super::places::Places;
use super::read::{NOT_A_DURATION, is_duration};
use super::values::schema;
use crate::model::{Command, CommandPath, Opt, Origin, PathSet, Positional, Rule, Settings};
use crate::text::did_you_mean;

const MAX_TOOL_NAME_BYTES: usize = 46;
/// The model is walked by recursion.
const MAX_PATH_DEPTH: usize = 32;

/// What holds for every entry of a file.
pub(super) struct Scope<'a> {
    pub complete: bool,
    /// The file is a profile, which skips what this version of the program lacks.
    pub is_profile: bool,
    /// The words that lead to the root, with which a path may start.
    pub prefix: &'a [String],
    /// The commands that were not probed, since they are out of reach anyway.
    pub excluded: &'a PathSet,
}

impl CommandEntry {
    pub(super) fn runs(&self) -> impl Iterator<Item = CommandPath> {
        self.runs
            .iter()
            .flatten()
            .map(|written| shlex::split(written).unwrap_or_default().into_iter().collect())
    }

    /// The words of its path, as a shell would split them.
    pub(super) fn words(&self) -> Result<Vec<String>, SpecError> {
        match shlex::split(&self.path) {
            Some(words) if words == ["."] => Ok(Vec::new()),
            Some(words) if words.len() <= MAX_PATH_DEPTH && !words.contains(&String::new()) => {
                Ok(words)
            }
            _ => Err(SpecError::at(
                "path",
                format!("a path is up to {MAX_PATH_DEPTH} words, quoted as in a shell"),
            )),
        }
    }

    pub(super) fn apply(
        &self,
        root: &mut Command,
        places: &mut Places,
        scope: &Scope<'_>,
    ) -> Result<(), SpecError> {
        match self.locate(root, places, scope)? {
            Some(path) => self.apply_at(root, places, &path, scope),
            None => Ok(()),
        }
    }

    pub(super) fn apply_at(
        &self,
        root: &mut Command,
        places: &mut Places,
        path: &[String],
        scope: &Scope<'_>,
    ) -> Result<(), SpecError> {
        let Some(place) = places.find(root, path) else { return Ok(()) };
        let chain = root.chain_to(&place);
        // In a complete file, only the first entry for a command describes it; others correct it.
        let complete = scope.complete && chain[place.len()].origins.is_empty();
        let needs_ancestors = !complete || self.names_other_parameters();
        let inherited = if needs_ancestors { inherited(&chain) } else { Vec::new() };
        let is_excluded = scope.excluded.covers(root, path);
        let command = place.iter().fold(root, |group, index| &mut group.subcommands[*index]);
        self.apply_to_settings(&mut command.settings, scope.is_profile)?;
        if is_excluded && command.unexplored {
            return Ok(());
        }
        self.apply_to_command(
            command,
            if scope.is_profile { Origin::Profile } else { Origin::Spec },
        );
        let around = Surroundings { path, inherited: &inherited, complete };
        for (index, parameter) in self.parameters.iter().enumerate() {
            match parameter.apply(command, &around) {
                Err(mistake) if !scope.is_profile => {
                    return Err(mistake.in_element("parameter", index));
                }
                _ => {}
            }
        }
        self.link(command, &inherited, scope)
    }

    pub(super) fn may_read(&self) -> bool {
        self.read_only == Some(true) || self.can_read == Some(true)
    }
    fn names_other_parameters(&self) -> bool {
        let has_replacements = self.parameters.iter().any(|entry| entry.replaced_by.is_some());
        self.rules.is_some()
            || self.common.is_some()
            || self.forms.is_some()
            || self.usage.is_some()
            || !self.sequences.is_empty()
            || has_replacements
    }

    /// The path of its command, which it adds if it may. `None` below an excluded command.
    fn locate(
        &self,
        root: &mut Command,
        places: &mut Places,
        scope: &Scope<'_>,
    ) -> Result<Option<Vec<String>>, SpecError> {
        let words = self.words()?;
        // An entry that only corrects must not add a command by a slip, and leave the meant one open.
        if scope.complete && (self.add || self.summary.is_some()) {
            places.add(root, &words);
            return Ok(Some(words));
        }
        if places.find(root, &words).is_some() {
            return Ok(Some(words));
        }
        if let Some(path) = CommandPath::resolve(root, scope.prefix, &self.path) {
            return Ok(Some(path.to_vec()));
        }
        let written = CommandPath::parse(&self.path);
        if scope.excluded.covers(root, &written)
            && root.chain(&written).iter().any(|it| it.unexplored)
        {
            return Ok(None);
        }
        let depth = (0..words.len()).rfind(|&depth| root.find(&words[..depth]).is_some());
        let depth = depth.unwrap_or_default();
        if self.add && depth + 1 == words.len() {
            places.add(root, &words);
            return Ok(Some(words));
        }
        let (parent, missing) = (&words[..depth], words[..=depth].join(" "));
        let siblings = root.find(parent).into_iter().flat_map(|parent| &parent.subcommands);
        let near = did_you_mean(&words[depth], siblings.map(|sibling| sibling.name.as_str()));
        let message = format!(
            "there is no command `{missing}`.{near} To add it, give it a [[command]] with `add = true`."
        );
        Err(SpecError::at("path", message))
    }

    fn apply_to_settings(
        &self,
        settings: &mut Settings,
        is_profile: bool,
    ) -> Result<(), SpecError> {
        if let Some(name) = &self.tool_name {
            check_name("tool-name", name, MAX_TOOL_NAME_BYTES)?;
        }
        if self.timeout.is_some_and(|seconds| !is_duration(seconds)) {
            return Err(SpecError::at("timeout", NOT_A_DURATION));
        }
        if self.may_read() && self.destructive == Some(true) {
            return Err(SpecError::at("destructive", "a read-only command cannot be destructive"));
        }
        set(&mut settings.skip, self.skip);
        set(&mut settings.confirm, self.confirm);
        set(&mut settings.tool_name, self.tool_name.clone().map(Some));
        set(&mut settings.title, self.title.clone().map(Some));
        set(&mut settings.description, self.description.clone().map(Some));
        set(&mut settings.success_codes, self.success_codes.clone());
        set(&mut settings.timeout_secs, self.timeout.map(Some));
        if let Some(written) = &self.output_schema {
            settings.output_schema = Some(schema("output-schema", written)?);
        }
        set(&mut settings.is_task, self.task);

        set(&mut settings.needs_terminal, self.needs_terminal);
        set(&mut settings.everyday, self.prominent.map(Some));
        if self.may_read() {
            settings.read.needs_sandbox = is_profile;
            settings.annotations.destructive.take_if(|destructive| *destructive);
        }
        settings.read.can_read &= self.read_only != Some(false) && self.destructive != Some(true);
        set(&mut settings.read.can_read, self.can_read);
        if let Some(read) = &self.read {
            read.apply(&mut settings.read);
        }
        let annotations = &mut settings.annotations;
        if self.destructive == Some(true) {
            // Clients ignore the other hints of a read-only tool.
            annotations.read_only.take_if(|read_only| *read_only);
        }
        set(&mut annotations.read_only, self.read_only.map(Some));
        set(&mut annotations.destructive, self.destructive.map(Some));
        set(&mut annotations.idempotent, self.idempotent.map(Some));
        set(&mut annotations.open_world, self.open_world.map(Some));
        Ok(())
    }

    fn apply_to_command(&self, command: &mut Command, origin: Origin) {
        if let Some(labels) = &self.positionals {
            let known = std::mem::take(&mut command.positionals);
            let positional = |label: &String| {
                known
                    .iter()
                    .find(|it| it.label == *label && !it.stand_in)
                    .cloned()
                    .unwrap_or_else(|| Positional::labelled(label))
            };
            command.positionals = labels.iter().map(positional).collect();
            command.forms.clear();
        }
        set(&mut command.aliases, self.aliases.clone());
        set(&mut command.summary, self.summary.clone());
        set(&mut command.description, self.details.clone());
        set(&mut command.examples, self.examples.clone());
        command.runs.extend(self.runs());
        set(&mut command.hidden, self.hidden);
        set(&mut command.runs_alone, self.runs_alone);
        set(&mut command.default_subcommand, self.default_subcommand.clone().map(Some));
        set(&mut command.help_args, self.help_args.clone());
        if self.add || self.parameters.iter().any(|parameter| parameter.add) {
            command.unexplored = false;
        }
        set(&mut command.unexplored, self.unexplored);
        if let Some(syntax) = &self.syntax {
            command.visit_mut(&mut |_, command| syntax.apply(&mut command.syntax));
        }
        for origin in self.read_from.clone().map(Origin::Parser).into_iter().chain([origin]) {
            if !command.origins.contains(&origin) {
                command.origins.push(origin);
            }
        }
    }

    /// Sets what refers to parameters, each of which the model knows by its key or label.
    fn link(
        &self,
        command: &mut Command,
        inherited: &[(usize, Opt)],
        scope: &Scope<'_>,
    ) -> Result<(), SpecError> {
        let options = command.options.iter().chain(inherited.iter().map(|(_, option)| option));
        let flags = options.flat_map(|option| option.spellings().map(|flag| (flag, option.key())));
        let labels = command.positionals.iter().map(|place| (&*place.label, &*place.label));
        let known: Vec<_> =
            flags.chain(labels).map(|(a, b)| (a.to_owned(), b.to_owned())).collect();
        let keys = |key: &'static str, names: &[String]| -> Result<Vec<String>, SpecError> {
            let key_of = |name: &String| match known.iter().find(|(spelling, _)| spelling == name) {
                Some((_, key)) => Ok(key.clone()),
                None => {
                    let near = did_you_mean(name, known.iter().map(|(spelling, _)| &**spelling));
                    Err(SpecError::at(
                        key,
                        format!("this command has no parameter `{name}`.{near}"),
                    ))
                }
            };
            names.iter().map(key_of).filter(|key| key.is_ok() || !scope.is_profile).collect()
        };
        if let Some(common) = &self.common {
            command.settings.common = Some(keys("common", common)?);
        }
        if let Some(forms) = &self.forms {
            command.accepted_sets =
                forms.iter().map(|form| keys("forms", form)).collect::<Result<_, _>>()?;
        }
        if let Some(lines) = &self.usage {
            command.forms =
                lines.iter().map(|line| order::form(line, &keys)).collect::<Result<_, _>>()?;
        }
        for (index, entry) in self.sequences.iter().enumerate() {
            let sequence = entry.read(&keys).map_err(|at| at.in_element("sequence", index))?;
            command.sequences.retain(|known| known.name != sequence.name);
            command.sequences.push(sequence);
        }
        if let Some(rules) = &self.rules {
            let rule = |rule: &RuleEntry| match rule {
                RuleEntry::AtMostOne(names) => keys("rules", names).map(Rule::AtMostOne),
                RuleEntry::AtLeastOne(names) => keys("rules", names).map(Rule::AtLeastOne),
            };
            command.rules = rules.iter().map(rule).collect::<Result<_, _>>()?;
        }
        for (index, parameter) in self.parameters.iter().enumerate() {
            let Some(names) = &parameter.replaced_by else { continue };
            let keys =
                keys("replaced-by", names).map_err(|at| at.in_element("parameter", index))?;
            for place in command.positionals.iter_mut().filter(|place| place.replaced_by == *names)
            {
                place.replaced_by.clone_from(&keys);
            }
        }
        Ok(())
    }
}

/// The options of the ancestors in `chain`, the nearest first, each with its depth.
fn inherited(chain: &[&Command]) -> Vec<(usize, Opt)> {
    let options_at =
        |depth: usize| chain[depth].options.iter().map(move |option| (depth, option.clone()));
    (0..chain.len() - 1).rev().flat_map(options_at).collect()
}
