//! Applies one `[[command.parameter]]` to its command.

use serde_json::Value;

use super::error::SpecError;
use super::fields::{check_name, path_text, set};
use super::format::{ParameterEntry, Takes};
use crate::argv::{Declared, check_pin};
use crate::model::{Arity, Command, DoubleDash, Kind, Opt, Positional, Repeat, ValueType};
use crate::text::did_you_mean;

const MAX_NAME_BYTES: usize = 64;

/// What surrounds the command that an entry changes.
pub(super) struct Surroundings<'a> {
    pub path: &'a [String],
    /// The options of its ancestors, innermost first, each with the depth of its command.
    pub inherited: &'a [(usize, Opt)],
    /// The entry describes the whole command, so every parameter is new.
    pub complete: bool,
}

impl ParameterEntry {
    pub(super) fn apply(
        &self,
        command: &mut Command,
        around: &Surroundings<'_>,
    ) -> Result<(), SpecError> {
        if let Some(name) = &self.name {
            check_name("name", name, MAX_NAME_BYTES)?;
        }
        if self.written_at.is_some_and(|depth| depth >= around.path.len()) {
            return Err(SpecError::at(
                "written-at",
                "this must be less than the words in the path",
            ));
        }
        match (&self.flag, &self.positional) {
            (Some(flag), None) => {
                self.refuse_keys_of_positionals()?;
                let Some(index) = self.find_option(flag, command, around)? else { return Ok(()) };
                // An option that someone speaks of is wanted.
                command.options[index].rare = false;
                self.apply_to_option(flag, &mut command.options[index])?;
                // Help need not show where a list ends, so a file that does not say has not found out.
                let is_unsure = around.complete
                    && self.runs_on.is_none()
                    && !command.is_exact()
                    && command.syntax.double_dash == DoubleDash::EndsOptionsAndCommands;
                command.options[index].runs_on |=
                    is_unsure && self.takes == Some(Takes::Many) && self.terminator.is_none();
                let option = &command.options[index];
                self.check(Declared::Option(option), option.arity, &option.value, command)
            }
            (None, Some(label)) => {
                self.refuse_keys_of_options()?;
                if self.add && !around.complete {
                    command.positionals.retain(|place| !place.stand_in);
                }
                let index = self.find_positional(label, command, around)?;
                if !around.complete {
                    self.part_command_from_arguments(command, index);
                }
                let was = command.positionals[index].clone();
                self.apply_to_positional(&mut command.positionals[index])?;
                let place = &command.positionals[index];
                if !around.complete && (was.arity, was.required) != (place.arity, place.required) {
                    // What was learned of its usage lines must not overrule the correction.
                    for known in command
                        .forms
                        .iter_mut()
                        .flat_map(|form| &mut form.places)
                        .filter(|it| it.label == place.label)
                    {
                        known.repeats = place.arity != Arity::One;
                        known.optional &= !place.required;
                    }
                }
                self.check(Declared::Positional(place), place.arity, &place.value, command)
            }
            _ => Err(SpecError::at("flag", "a parameter needs either `flag` or `positional`")),
        }
    }

    /// `None` for an ancestor's option that is only skipped, which the policy sees to.
    fn find_option(
        &self,
        flag: &str,
        command: &mut Command,
        around: &Surroundings<'_>,
    ) -> Result<Option<usize>, SpecError> {
        let spells = |option: &Opt| option.spellings().any(|known| known == flag);
        let own = command.options.iter().position(|option| option.key() == flag);
        if around.complete {
            if own.is_some() {
                return Err(SpecError::at("flag", format!("`{flag}` is described twice")));
            }
        } else if let Some(index) = own.or_else(|| command.options.iter().position(spells)) {
            return Ok(Some(index));
        }
        let option = match around.inherited.iter().find(|(_, option)| spells(option)) {
            _ if around.complete || self.add => Opt::new([flag], Arity::Switch),
            Some(_) if self.skip => return Ok(None),
            // It is accepted here too, so a copy changes it for this command alone.
            Some((_, option)) if option.global => option.clone(),
            Some((depth, option))
                if self.pin.is_some() && !option.local && command.subcommands.is_empty() =>
            {
                Opt { local: true, written_at: Some(*depth), ..option.clone() }
            }
            Some((depth, _)) => {
                let path = path_text(&around.path[..*depth]);
                let message = format!("`{flag}` belongs to the command `{path}`; change it there");
                return Err(SpecError::at("flag", message));
            }
            None => {
                let inherited = around.inherited.iter().map(|(_, option)| option);
                let known = command.options.iter().chain(inherited).flat_map(Opt::spellings);
                return Err(not_found("flag", "option", flag, known));
            }
        };
        command.options.push(option);
        Ok(Some(command.options.len() - 1))
    }

    fn find_positional(
        &self,
        label: &str,
        command: &mut Command,
        around: &Surroundings<'_>,
    ) -> Result<usize, SpecError> {
        let labels = || command.positionals.iter().map(|positional| positional.label.as_str());
        let in_any_case = || labels().position(|known| known.eq_ignore_ascii_case(label));
        match labels().position(|known| known == label) {
            Some(_) if around.complete => {
                return Err(SpecError::at("positional", format!("`{label}` is described twice")));
            }
            None if around.complete => {}
            exact => match exact.or_else(in_any_case) {
                Some(index) => return Ok(index),
                None if self.add => {}
                None => return Err(not_found("positional", "positional", label, labels())),
            },
        }
        command.positionals.push(Positional::labelled(label));
        Ok(command.positionals.len() - 1)
    }

    /// `COMMAND [ARG]...` is learned as one list. An entry that takes the command for one word, or
    /// speaks of its arguments, needs the two apart.
    fn part_command_from_arguments(&self, command: &mut Command, index: usize) {
        let is_one_word = self.pin.as_ref().is_some_and(Value::is_string)
            || self.choices.is_some()
            || self.takes == Some(Takes::One);
        let from_end = command.positionals.len() - index;
        if let [.., name, arguments] = command.positionals.as_mut_slice()
            && (from_end == 1 || (from_end == 2 && is_one_word))
            && name.runs_command
            && arguments.hidden
        {
            (name.arity, name.help) = (Arity::One, String::new());
            (arguments.hidden, arguments.runs_command) = (false, true);
            command.forms.clear();
        }
    }

    fn apply_to_option(&self, flag: &str, option: &mut Opt) -> Result<(), SpecError> {
        check_flags("flag", [flag])?;
        check_flags("aliases", self.aliases.iter().flatten().map(String::as_str))?;
        check_flags("negations", self.negations.iter().flatten().map(String::as_str))?;
        if self.pin.is_some() && !option.flags.iter().any(|known| known == flag) {
            let message = format!("`{flag}` turns `{0}` off; pin `{0}` instead", option.key());
            return Err(SpecError::at("flag", message));
        }
        if let Some(aliases) = &self.aliases {
            option.flags = [flag.to_owned()].into_iter().chain(aliases.iter().cloned()).collect();
        }
        set(&mut option.negations, self.negations.clone());
        set(&mut option.name, self.name.clone().map(Some));
        set(&mut option.help, self.help.clone());
        set(&mut option.description, self.description.clone().map(Some));
        option.arity = self.arity(option.arity)?;
        set(&mut option.repeat, self.repeats.map(|yes| if yes { Repeat::Yes } else { Repeat::No }));
        self.apply_to_value(&mut option.value)?;
        set(&mut option.default, self.default_value()?.map(Some));
        set(&mut option.required, self.required);
        set(&mut option.hidden, self.hidden);
        set(&mut option.rare, self.rare);
        set(&mut option.needs_terminal, self.needs_terminal);
        set(&mut option.sets_others, self.sets_others);
        set(&mut option.by_place, self.by_place);
        set(&mut option.global, self.global);
        set(&mut option.local, self.local);
        set(&mut option.greedy, self.greedy);
        set(&mut option.attached_only, self.attached_only);
        set(&mut option.takes_dashed_values, self.takes_dashed_values);
        set(&mut option.written_at, self.written_at.map(Some));
        set(&mut option.terminator, self.terminator.clone().map(Some));
        set(&mut option.pinned, self.pin.clone().map(Some));
        set(&mut option.takes_negative_numbers, self.takes_negative_numbers);
        set(&mut option.runs_on, self.runs_on);
        set(&mut option.closing_words, self.closing_words.clone());
        set(&mut option.position, self.position.map(Into::into));
        Ok(())
    }

    fn apply_to_positional(&self, place: &mut Positional) -> Result<(), SpecError> {
        place.arity = self.arity(place.arity)?;
        if matches!(place.arity, Arity::Switch | Arity::Optional) {
            let message = "a positional takes \"one\" or \"many\"; see also `required`";
            return Err(SpecError::at("takes", message));
        }
        set(&mut place.name, self.name.clone().map(Some));
        set(&mut place.help, self.help.clone());
        set(&mut place.description, self.description.clone().map(Some));
        self.apply_to_value(&mut place.value)?;
        set(&mut place.default, self.default_value()?.map(Some));
        set(&mut place.required, self.required);
        set(&mut place.hidden, self.hidden);
        set(&mut place.after_separator, self.after_separator);
        set(&mut place.takes_rest, self.takes_rest);
        set(&mut place.terminator, self.terminator.clone().map(Some));
        set(&mut place.stand_in, self.stand_in);
        set(&mut place.before_subcommand, self.before_subcommand);
        set(&mut place.replaced_by, self.replaced_by.clone());
        set(&mut place.pinned, self.pin.clone().map(Some));
        set(&mut place.runs_command, self.runs_command);
        set(&mut place.passed_on, self.passed_on);
        set(&mut place.before_options, self.before_options);
        Ok(())
    }

    fn check(
        &self,
        target: Declared<'_>,
        arity: Arity,
        value: &ValueType,
        command: &Command,
    ) -> Result<(), SpecError> {
        if self.types.as_ref().is_some_and(|types| arity != Arity::Fixed(types.len())) {
            return Err(SpecError::at("types", "`types` needs a `count` of the same length"));
        }
        let Some(pin) = &self.pin else { return Ok(()) };
        if self.skip {
            return Err(SpecError::at(
                "skip",
                "a pinned option is always sent; remove `skip` or `pin`",
            ));
        }
        // TOML has already made 3.1 of 3.10.
        let mut values = pin.as_array().map_or(std::slice::from_ref(pin), Vec::as_slice).iter();
        if pin.is_null() || (value.kind == Kind::String && values.any(Value::is_f64)) {
            return Err(SpecError::at(
                "pin",
                "put this value in quotes, so that it is sent as written",
            ));
        }
        check_pin(target, command, pin)
            .map_err(|problem| SpecError::at("pin", format!("this pin does not fit: it {problem}")))
    }

    fn refuse_keys_of_options(&self) -> Result<(), SpecError> {
        let keys = [
            ("aliases", self.aliases.is_some()),
            ("negations", self.negations.is_some()),
            ("repeats", self.repeats.is_some()),
            ("skip", self.skip),
            ("rare", self.rare.is_some()),
            ("needs-terminal", self.needs_terminal.is_some()),
            ("sets-others", self.sets_others.is_some()),
            ("by-place", self.by_place.is_some()),
            ("global", self.global.is_some()),
            ("local", self.local.is_some()),
            ("greedy", self.greedy.is_some()),
            ("attached-only", self.attached_only.is_some()),
            ("takes-dashed-values", self.takes_dashed_values.is_some()),
            ("takes-negative-numbers", self.takes_negative_numbers.is_some()),
            ("runs-on", self.runs_on.is_some()),
            ("closing-words", self.closing_words.is_some()),
            ("position", self.position.is_some()),
            ("written-at", self.written_at.is_some()),
        ];
        refuse(&keys, "options; a positional has `takes`, `hidden` and `pin`")
    }

    fn refuse_keys_of_positionals(&self) -> Result<(), SpecError> {
        let keys = [
            ("after-separator", self.after_separator.is_some()),
            ("takes-rest", self.takes_rest.is_some()),
            ("stand-in", self.stand_in.is_some()),
            ("runs-command", self.runs_command.is_some()),
            ("passed-on", self.passed_on.is_some()),
            ("before-options", self.before_options.is_some()),
            ("before-subcommand", self.before_subcommand.is_some()),
            ("replaced-by", self.replaced_by.is_some()),
        ];
        refuse(&keys, "positionals")
    }
}

fn refuse(keys: &[(&'static str, bool)], owners: &str) -> Result<(), SpecError> {
    let Some((key, _)) = keys.iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    Err(SpecError::at(key, format!("`{key}` is only for {owners}")))
}

fn check_flags<'a>(
    key: &'static str,
    flags: impl IntoIterator<Item = &'a str>,
) -> Result<(), SpecError> {
    let is_flag = |flag: &str| {
        flag.starts_with(|sign: char| sign.is_ascii_punctuation())
            && (flag.len() > 1 || flag == "-")
            && !flag.contains(char::is_whitespace)
    };
    let Some(wrong) = flags.into_iter().find(|flag| !is_flag(flag)) else { return Ok(()) };
    Err(SpecError::at(key, format!("`{wrong}` is not a flag; write one word, with its dashes")))
}

fn not_found<'a>(
    key: &'static str,
    noun: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> SpecError {
    let near = did_you_mean(name, known);
    SpecError::at(
        key,
        format!("this command has no {noun} `{name}`.{near} To add it, set `add = true`."),
    )
}
