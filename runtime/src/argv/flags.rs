//! Spells one option the way its parser reads it.

use super::setting::Setting;
use crate::model::{
    Arity, Command, Delimiter, DoubleDash, Hazard, LongValue, Opt, Repeat, Syntax, is_short,
};
use crate::refusal::Refusal;
use crate::text::quoted;

/// The words of one option.
pub(super) struct Spelled {
    pub words: Vec<String>,
    /// The parser would take a plain word after these as one more value.
    pub is_open: bool,
}

/// `precedes_command`: a subcommand's name will follow, before which no `--` can end a list.
pub(super) fn spell(
    setting: &Setting,
    option: &Opt,
    command: &Command,
    precedes_command: bool,
) -> Result<Spelled, Refusal> {
    // Help does not tell whether `-x a b` means what `-x a -x b` does, and a command line never does.
    let may_split = command.is_exact()
        && option.repeat == Repeat::Yes
        && option.terminator.is_none()
        && !option.may_swallow_flags();
    // Where no flag is a number, a hand-written parser takes `-90` for the value that it awaits, or fails.
    let is_handmade = !command.is_exact() && command.syntax.double_dash == DoubleDash::Unknown;
    let has_numeric_flags =
        || command.options.iter().flat_map(Opt::spellings).any(is_negative_number);
    let takes_negative_numbers = option.takes_negative_numbers
        || (is_handmade && option.arity == Arity::One && !has_numeric_flags());
    let mut speller = Speller {
        takes_negative_numbers,
        option,
        syntax: &command.syntax,
        may_split,
        precedes_command,
        is_exact: command.is_exact(),
        words: Vec::new(),
        is_open: false,
    };
    match (setting, option.negations.first()) {
        (Setting::Off, Some(negation)) => speller.words.push(negation.clone()),
        (Setting::Off, None) => speller.words.push(format!("{}=false", option.key())),
        (Setting::On(occurrences), _) => {
            speller.occurrences(occurrences)?;
        }
    }
    Ok(Spelled { words: speller.words, is_open: speller.is_open })
}

/// Whether the parser would read `word`, standing alone, as a flag.
pub(super) fn looks_like_flag(syntax: &Syntax, word: &str) -> bool {
    word.len() > 1
        && word.starts_with('-')
        && !syntax.takes_any_word
        && !(syntax.negative_numbers && is_negative_number(word))
}

fn is_negative_number(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| {
        rest.ends_with(|c: char| c.is_ascii_digit())
            && rest.replacen('.', "", 1).bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Why `value` cannot be sent as a word of its own, dashes apart.
pub(crate) fn check_lone_word(syntax: &Syntax, value: &str) -> Result<(), Refusal> {
    for hazard in &syntax.hazards {
        let effect = match hazard {
            Hazard::ArgumentFile(sign) if value.starts_with(*sign) => {
                "read it as a file of arguments"
            }
            Hazard::FlagPrefix(sign) if value.starts_with(*sign) => "read it as an option",
            Hazard::ReservedWord(word) if value == word => "give that word a meaning of its own",
            Hazard::DropsDoubleDash if value == "--" => "drop it",
            Hazard::StripsQuotes if is_quoted(value) => "remove its quotes",
            _ => continue,
        };
        return Err(undeliverable(value, effect));
    }
    Ok(())
}

fn is_quoted(value: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| value.starts_with(quote) && value.ends_with(quote))
}

/// `value` as the parser must see it in order not to split it.
pub(super) fn protect(delimiter: Option<Delimiter>, value: &str) -> Result<String, Refusal> {
    match delimiter {
        Some(Delimiter::Char(sign)) if value.contains(sign) => Err(undeliverable(value, &format!("split it at {sign:?}")).hint("Send separate items in a list.")),
Some(Delimiter::PerhapsCsv) if value.contains([',', '"', '\n', '\r']) => Err(Refusal::invalid(format!("cannot be {}: the program may or may not split it at commas and remove its quotes.",
            quoted(value)
        )).hint("Send separate items in a list, or write the option in the extra arguments.")),
        Some(Delimiter::CsvPairs) if value.contains('"') => {
            Err(undeliverable(value, "change its quotes"))
        }
        Some(Delimiter::Csv | Delimiter::CsvPairs) if value.contains('\r') => {
            Err(undeliverable(value, "change its line ends"))
        }
        Some(Delimiter::Csv | Delimiter::CsvPairs)
            if value.is_empty() || value.contains([',', '"', '\n']) =>
        {
            Ok(format!("\"{}\"", value.replace('"', "\"\"")))
        }
        _ => Ok(value.to_owned()),
    }
}

/// The one word that holds all of `values`.
pub(super) fn join(delimiter: Delimiter, values: &[String]) -> String {
    match delimiter {
        Delimiter::Char(sign) => values.join(sign.encode_utf8(&mut [0; 4])),
        Delimiter::Csv | Delimiter::CsvPairs | Delimiter::PerhapsCsv => values.join(","),
    }
}

pub(super) fn undeliverable(value: &str, effect: &str) -> Refusal {
    Refusal::invalid(format!("cannot be {}: the program would {effect}.", quoted(value)))
}

struct Speller<'a> {
    option: &'a Opt,
    syntax: &'a Syntax,
    /// A list may be written as one occurrence for each value.
    may_split: bool,
    precedes_command: bool,
    takes_negative_numbers: bool,
    /// The option was read from its parser's own objects.
    is_exact: bool,
    words: Vec<String>,
    is_open: bool,
}

impl Speller<'_> {
    fn occurrences(&mut self, occurrences: &[Vec<String>]) -> Result<(), Refusal> {
        let protect_all =
            |values: &Vec<String>| values.iter().map(|value| self.protect(value)).collect();
        let mut occurrences: Vec<Vec<String>> =
            occurrences.iter().map(protect_all).collect::<Result<_, _>>()?;
        if let (Some(delimiter), Arity::One | Arity::Optional) =
            (self.option.value.delimiter, self.option.arity)
            && self.option.repeat != Repeat::Yes
            && occurrences.len() > 1
        {
            occurrences = vec![vec![join(delimiter, &occurrences.concat())]];
        }
        occurrences.iter().try_for_each(|values| self.occurrence(values))
    }

    fn protect(&self, value: &str) -> Result<String, Refusal> {
        for hazard in &self.syntax.hazards {
            match hazard {
                Hazard::DropsDoubleDash if value == "--" => {
                    return Err(undeliverable(value, "drop it"));
                }
                Hazard::DashedValue if value.starts_with('-') => {
                    return Err(undeliverable(value, "read it as an option"));
                }
                Hazard::DashedOptionalValue
                    if value.starts_with('-') && self.option.arity == Arity::Optional =>
                {
                    return Err(undeliverable(value, "read it as an option"));
                }
                Hazard::StripsQuotes if is_quoted(value) => {
                    return Err(undeliverable(value, "remove its quotes"));
                }
                _ => {}
            }
        }
        protect(self.option.value.delimiter, value)
    }

    fn occurrence(&mut self, values: &[String]) -> Result<(), Refusal> {
        match (self.option.arity, values) {
            (Arity::Switch, _) => self.detached(&[], false),
            (Arity::Optional, []) => {
                self.detached(&[], self.syntax.optional_takes_next && !self.option.attached_only)
            }
            (Arity::One | Arity::Optional, [value]) => self.single(value),
            (Arity::Many { min, max }, _) => {
                let can_go_singly = min <= 1 && (values.len() == 1 || self.may_split);
                let is_open = max.is_none_or(|max| values.len() < max);
                // An attached value ends the list, which nothing else may be able to do.
                let must_attach = self.option.attached_only
                    || (self.syntax.short_equals
                        && (values.len() == 1 || (self.precedes_command && is_open))
                        && values.iter().all(|value| !value.is_empty()));
                if must_attach && can_go_singly && !values.is_empty() {
                    return values.iter().try_for_each(|value| self.single(value));
                }
                match self.detached(values, is_open) {
                    Err(_) if can_go_singly => {
                        values.iter().try_for_each(|value| self.single(value))
                    }
                    outcome => outcome,
                }
            }
            _ => self.detached(values, false),
        }
    }

    fn single(&mut self, value: &str) -> Result<(), Refusal> {
        let (flag, syntax) = (self.option.key(), self.syntax);
        let takes_more = matches!(self.option.arity, Arity::Many { max, .. } if max != Some(1));
        let must_attach = self.option.attached_only
            || (self.option.arity == Arity::Optional && !syntax.optional_takes_next)
            || (takes_more && syntax.short_equals && !value.is_empty());
        let attached = if flag.ends_with(':') && !is_short(flag) {
            Some(format!("{flag}{value}"))
        } else if !is_short(flag) {
            (must_attach || syntax.long_value == LongValue::Equals)
                .then(|| format!("{flag}={value}"))
        } else if !must_attach && !value.starts_with('-') && check_lone_word(syntax, value).is_ok()
        {
            None
        } else if syntax.short_equals && !value.is_empty() {
            Some(format!("{flag}={value}"))
        } else {
            ((must_attach || syntax.short_attaches) && !value.is_empty())
                .then(|| format!("{flag}{value}"))
        };
        match attached {
            Some(word) => {
                self.words.push(word);
                self.is_open = self.option.greedy;
                Ok(())
            }
            None if must_attach => Err(undeliverable(value, "not see it")),
            None => self.detached(&[value.to_owned()], takes_more),
        }
    }

    /// Adds the flag and then each value as a word of its own, or nothing.
    fn detached(&mut self, values: &[String], is_open: bool) -> Result<(), Refusal> {
        // A parser that cannot count the values looks for the next flag instead.
        let takes_dashes = self.option.takes_dashed_values
            || (self.syntax.takes_dashed_value
                && matches!(self.option.arity, Arity::One | Arity::Fixed(_)));
        // Help does not show a list's terminator, and this is the customary one.
        let may_end_early =
            !self.is_exact && self.option.terminator.is_none() && self.option.may_swallow_flags();
        if may_end_early
            && values.split_last().is_some_and(|(_, inner)| inner.iter().any(|it| it == ";"))
        {
            return Err(undeliverable(";", "perhaps end the list there"));
        }
        let is_open = match self.option.end_of_list(values) {
            None => is_open,
            Some(at)
                if at + 1 == values.len()
                    && self.option.terminator.as_ref() != Some(&values[at]) =>
            {
                false
            }
            Some(at) => return Err(undeliverable(&values[at], "end the list there")),
        };
        for value in values {
            let is_number = self.takes_negative_numbers && is_negative_number(value);
            if !takes_dashes && !is_number && looks_like_flag(self.syntax, value) {
                return Err(undeliverable(value, "read it as an option"));
            }
            check_lone_word(self.syntax, value)?;
        }
        self.words.push(self.option.key().to_owned());
        self.words.extend_from_slice(values);
        let end = self.option.terminator.clone().filter(|_| is_open);
        self.is_open = (is_open && end.is_none()) || self.option.greedy;
        self.words.extend(end);
        Ok(())
    }
}
