//! Puts positionals in their places, and refuses any that would land in another's.

use super::flags::{check_lone_word, join, looks_like_flag, protect, undeliverable};
use super::setting::Bound;
use super::signature::{Declared, Signature};
use super::word::{Author, Word};
use crate::model::{Arity, Command, DoubleDash, Form, Place, Positional};
use crate::refusal::Refusal;

/// A positional, and what the call sent for it.
struct Slot<'b, 's, 'a> {
    positional: &'a Positional,
    sent: Option<&'b Bound<'s, 'a>>,
}

/// The positionals of one command, and what a call sent for them.
pub(super) struct Places<'b, 's, 'a> {
    signature: &'s Signature<'a>,
    command: &'a Command,
    depth: usize,
    /// The keys of the options that the call turns on, by any route.
    given: &'b [&'a str],
    slots: Vec<Slot<'b, 's, 'a>>,
}

/// The words of the positionals, by where they stand.
#[derive(Default)]
pub(super) struct Operands {
    /// Before the options.
    pub ahead: Vec<Word>,
    /// After the options.
    pub front: Vec<Word>,
    /// The separator, and what follows it.
    pub back: Vec<Word>,
    /// `front` is read as meant only after a `--`.
    pub needs_double_dash: bool,
}

impl Operands {
    fn place_of(&mut self, positional: &Positional, is_behind_separator: bool) -> &mut Vec<Word> {
        match (is_behind_separator, positional.before_options) {
            (true, _) => &mut self.back,
            (false, true) => &mut self.ahead,
            (false, false) => &mut self.front,
        }
    }
}

impl<'b, 's, 'a> Places<'b, 's, 'a> {
    pub fn new(
        signature: &'s Signature<'a>,
        depth: usize,
        bound: &'b [Bound<'s, 'a>],
        given: &'b [&'a str],
    ) -> Self {
        let command = signature.chain[depth];
        let is_leaf = depth == signature.chain.len() - 1;
        let slot = |positional: &'a Positional| {
            let is_for_it = |set: &&Bound<'_, '_>| matches!(set.parameter.target, Declared::Positional(other) if std::ptr::eq(other, positional));
            Slot { positional, sent: bound.iter().find(is_for_it) }
        };
        let applying = command.positionals.iter().filter(|p| is_leaf || p.before_subcommand);
        Self { signature, command, depth, given, slots: applying.map(slot).collect() }
    }

    /// The first positional that one more plain word among the options would push out of its place.
    pub fn first_displaceable(&self) -> Option<&'b Bound<'s, 'a>> {
        let mut after_options =
            self.before_separator().iter().filter(|slot| !slot.positional.before_options);
        after_options.find_map(|slot| slot.sent)
    }

    /// Whether `--` may go in front of the positionals without meaning something else.
    pub fn allows_double_dash(&self) -> bool {
        self.command.syntax.double_dash != DoubleDash::Unknown
            && self.before_separator().len() == self.slots.len()
            && self.depth == self.signature.chain.len() - 1
    }

    /// Whether the call has a positional after which an option would be read as one of its words.
    pub fn ends_the_options(&self) -> bool {
        self.before_separator()
            .iter()
            .any(|slot| slot.sent.is_some() && takes_all_after_it(slot.positional))
    }

    pub fn operands(&self) -> Result<Operands, Refusal> {
        self.check_places()?;
        let separator = self.before_separator().len();
        let mut operands = Operands::default();
        for (index, Slot { positional, sent }) in self.slots.iter().enumerate() {
            let is_behind = index >= separator;
            let run_end = if is_behind { self.slots.len() } else { separator };
            let is_followed = self.slots[index + 1..run_end].iter().any(|it| it.sent.is_some());
            let end = positional
                .terminator
                .as_ref()
                .filter(|_| is_followed && !is_full(&self.slots[index]));
            let end = end.map(|word| Word::new(word, Author::Typed));
            let Some(set) = sent else {
                operands.place_of(positional, is_behind).extend(end);
                continue;
            };
            let refusal = |problem| set.refusal(problem);
            let is_given = |slot: &Slot<'_, '_, 'a>| {
                slot.sent.is_some() || self.replacement(slot.positional).is_some()
            };
            let is_passed_on = positional.passed_on && self.slots[..index].iter().any(is_given);
            for (place, value) in spell(positional, set).map_err(refusal)?.into_iter().enumerate() {
                let is_free = self.is_free(positional);
                if !(is_free || is_passed_on || place > 0 && self.passes_rest_on(positional)) {
                    check_lone_word(&self.command.syntax, &value).map_err(refusal)?;
                    operands.needs_double_dash |= !is_behind
                        && self.needs_double_dash(positional, &value).map_err(refusal)?;
                }
                let author = match positional.pinned {
                    Some(_) => Author::Owner,
                    None if is_free => Author::Caller,
                    None => Author::Typed,
                };
                let word =
                    Word { is_secret: set.parameter.is_secret(), ..Word::new(value, author) };
                operands.place_of(positional, is_behind).push(word);
            }
            operands.place_of(positional, is_behind).extend(end);
        }
        // Without the separator, such a parser looks at the disk to tell on which side a word belongs.
        let may_cross = separator < self.slots.len()
            && self.command.syntax.double_dash == DoubleDash::Unknown
            && !self.command.is_exact()
            && !operands.front.is_empty();
        if may_cross || !operands.back.is_empty() {
            operands.back.insert(0, Word::new("--", Author::Typed));
        }
        Ok(operands)
    }

    fn before_separator(&self) -> &[Slot<'b, 's, 'a>] {
        let first = self.slots.iter().position(|slot| slot.positional.after_separator);
        &self.slots[..first.unwrap_or(self.slots.len())]
    }

    /// Whether the words after its first go unread. A parser that has no `--` could run no command
    /// otherwise, while one that has may well rely on it.
    fn passes_rest_on(&self, positional: &Positional) -> bool {
        (positional.takes_rest && !positional.stand_in)
            || (positional.runs_command && self.command.syntax.double_dash == DoubleDash::Unknown)
    }

    /// Whether it holds the caller's own words, which only a server with escape hatches takes.
    fn is_free(&self, positional: &Positional) -> bool {
        positional.is_word_list() && self.signature.extra_args().is_some()
    }
    fn needs_double_dash(&self, positional: &Positional, value: &str) -> Result<bool, Refusal> {
        let syntax = &self.command.syntax;
        let may_write_it = self.allows_double_dash() && !positional.before_options;
        if self.command.subcommand(value).is_some_and(|it| !it.settings.is_task) {
            let hides_commands = syntax.double_dash == DoubleDash::EndsOptionsAndCommands;
            return if hides_commands && may_write_it {
                Ok(true)
            } else {
                Err(undeliverable(value, "run the subcommand of that name"))
            };
        }
        if looks_like_flag(syntax, value) && !may_write_it {
            return Err(undeliverable(value, "read it as an option").hint(match self.signature.extra_args() {
                Some(_) => "If it is a file, start it with `./`. If it is meant as an option, use the run tool.",
                None => "If it is a file, start it with `./`.",
            }));
        }
        Ok(looks_like_flag(syntax, value))
    }

    /// The option that the call gives in place of `positional`.
    fn replacement(&self, positional: &'a Positional) -> Option<&str> {
        let key = positional.replaced_by.iter().find(|key| self.given.contains(&key.as_str()))?;
        Some(self.name_of(key))
    }

    fn name_of(&self, key: &'a str) -> &str {
        self.signature.by_key(self.depth, key).map_or(key, |parameter| &parameter.name)
    }

    fn check_places(&self) -> Result<(), Refusal> {
        for Slot { positional, sent } in &self.slots {
            if let (Some(set), Some(option)) = (sent, self.replacement(positional)) {
                return Err(set.refusal(Refusal::invalid(format!(
                    "cannot be sent with `{option}`, which takes its place."
                ))));
            }
        }
        let (front, back) = self.slots.split_at(self.before_separator().len());
        if !self.is_accepted_set(front) {
            self.check_against_forms(front).unwrap_or_else(|| self.check_run(front))?;
        }
        self.check_run(back)
    }

    /// Whether what was sent is one of the declared sets, or starts one without a list to fill the rest.
    fn is_accepted_set(&self, run: &[Slot<'b, 's, 'a>]) -> bool {
        let sent = run.iter().filter(|slot| slot.sent.is_some());
        let labels: Vec<_> = sent.map(|slot| slot.positional.label.clone()).collect();
        let has_list = run.iter().any(|slot| is_variadic(slot.positional) && word_count(slot) > 1);
        self.command
            .accepted_sets
            .iter()
            .any(|set| *set == labels || (set.starts_with(&labels) && !has_list))
    }

    /// The verdict of the first usage line that has room for the words; `None` if none has.
    fn check_against_forms(&self, run: &[Slot<'b, 's, 'a>]) -> Option<Result<(), Refusal>> {
        let sent: Vec<_> =
            run.iter().filter_map(|slot| Some((slot.sent?, word_count(slot)))).collect();
        let words = sent.iter().map(|(_, count)| count).sum();
        let shares = self.forms().find_map(|form| {
            let is_open = |place: &&Place| {
                self.slot(place).is_none_or(|slot| self.replacement(slot.positional).is_none())
            };
            Place::share(&form.places.iter().filter(is_open).collect::<Vec<_>>(), words)
        })?;
        let check = |(index, (set, count)): (usize, &(&Bound<'_, '_>, usize))| {
            let (place, share) = shares[index];
            if self.slot(place).is_some() && place.label != set.parameter.key() {
                Err(set.refusal(read_as(self.name_of(&place.label))))
            } else if share < *count {
                let later = run
                    .iter()
                    .skip_while(|slot| slot.positional.label != set.parameter.key())
                    .nth(1);
                let label = later.map_or(&shares[index + 1].0.label, |slot| &slot.positional.label);
                Err(set.refusal(spills_into(self.name_of(label))))
            } else if share > *count {
                Err(sent[index + 1].0.refusal(Refusal::invalid(format!("cannot be sent with these arguments: the program would read it as part of `{}`.",
                    set.parameter.name
                ))))
            } else {
                Ok(())
            }
        };
        Some(sent.iter().enumerate().try_for_each(check))
    }

    /// The usage lines that the given options select, or else those that need none.
    fn forms(&self) -> impl Iterator<Item = &'a Form> {
        let is_met = |keys: &Vec<String>| keys.iter().any(|key| self.given.contains(&key.as_str()));
        let is_selected =
            move |form: &Form| !form.needs.is_empty() && form.needs.iter().all(is_met);
        let any_is_selected = self.command.forms.iter().any(is_selected);
        let applies = move |form: &&Form| {
            if any_is_selected { is_selected(form) } else { form.needs.is_empty() }
        };
        self.command.forms.iter().filter(applies)
    }

    fn slot(&self, place: &Place) -> Option<&Slot<'b, 's, 'a>> {
        self.slots.iter().find(|slot| slot.positional.label == place.label)
    }

    /// Checks positionals that no separator divides, by their own facts.
    fn check_run(&self, run: &[Slot<'b, 's, 'a>]) -> Result<(), Refusal> {
        for (index, earlier) in run.iter().enumerate() {
            if self.replacement(earlier.positional).is_some()
                || earlier.positional.terminator.is_some()
            {
                continue;
            }
            let name = self.name_of(&earlier.positional.label);
            // The parser fills a required one of fixed length by counting from the end.
            let mut later = run[index + 1..]
                .iter()
                .filter(|slot| !slot.positional.required || is_variadic(slot.positional));
            match (earlier.sent, later.clone().find_map(|slot| slot.sent)) {
                (None, Some(set)) => return Err(set.refusal(read_as(name))),
                (Some(_), Some(set)) if is_variadic(earlier.positional) => {
                    return Err(set.refusal(Refusal::invalid(format!("cannot be sent with `{name}`: the program could not tell where that list ends."
                    ))));
                }
                // Outside a parser's own objects, "optional" may only mean "not known to be required".
                (Some(list), None)
                    if is_variadic(earlier.positional)
                        && word_count(earlier) > 1
                        && !self.command.is_exact() =>
                {
                    let is_left_out = |slot: &&Slot<'_, '_, 'a>| {
                        !is_variadic(slot.positional) && self.replacement(slot.positional).is_none()
                    };
                    if let Some(left_out) = later.find(is_left_out) {
                        return Err(
                            list.refusal(spills_into(self.name_of(&left_out.positional.label)))
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn read_as(other: &str) -> Refusal {
    Refusal::invalid(format!(
        "cannot be sent without `{other}`: the program would read it as that."
    ))
    .hint("Send both.")
}

fn spills_into(other: &str) -> Refusal {
    Refusal::invalid(format!(
        "has several items, and the program would read one of them as `{other}`."
    ))
    .hint(format!("Send one item, or send `{other}` too where the usage allows a list before it."))
}

fn is_variadic(positional: &Positional) -> bool {
    matches!(positional.arity, Arity::Many { .. })
}

/// Whether the parser goes on to the next positional by itself.
fn is_full(slot: &Slot<'_, '_, '_>) -> bool {
    slot.sent.is_some() && !is_variadic(slot.positional)
}

fn takes_all_after_it(positional: &Positional) -> bool {
    positional.takes_rest || positional.runs_command || positional.passed_on
}

fn word_count(slot: &Slot<'_, '_, '_>) -> usize {
    match (slot.sent, slot.positional.arity) {
        (None, _) => 0,
        (Some(_), Arity::One) => 1,
        (Some(set), _) => set.values().count(),
    }
}

fn spell(positional: &Positional, set: &Bound<'_, '_>) -> Result<Vec<String>, Refusal> {
    if let Some(end) = set.values().find(|value| positional.terminator.as_deref() == Some(value)) {
        return Err(undeliverable(end, "end the list there"));
    }
    let delimiter = positional.value.delimiter;
    let values: Vec<_> =
        set.values().map(|value| protect(delimiter, value)).collect::<Result<_, _>>()?;
    Ok(match (delimiter, positional.arity) {
        (Some(delimiter), Arity::One) => vec![join(delimiter, &values)],
        _ => values,
    })
}
