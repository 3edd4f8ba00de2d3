//! Reads what one usage line says: its flags, and the places of its positional arguments.

use super::grammar::{self, Node, Shape};
use crate::help::brackets::{enclosed, is_command_name, is_upper, leading_group, split_outside};
use crate::help::dialect::{Dialect, DotsApart};
use crate::help::labels::{bare, is_function_word, names_a_command, names_anothers_options};
use crate::help::option_head::Head;
use crate::help::options::PageOptions;
use crate::model::Arity;

/// The place of one positional argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    pub label: String,
    /// As written, with any alternatives: `{<number> | <url>}`.
    pub written: String,
    pub required: bool,
    pub repeats: bool,
    /// Dots stand apart after it, as in `ARGS ...`.
    pub dots_apart: bool,
    pub after_separator: bool,
    /// The plain lower-case words that may stand here, which may be commands.
    pub literals: Vec<String>,
    /// The flags that the line offers in its place, as `-f` in `(-f FILE | NAME)`.
    pub alternatives: Vec<String>,
    /// Something other than `literals` may stand here too.
    pub is_open: bool,
    /// It holds the options of another program.
    pub is_passed_on: bool,
}

/// A flag in a usage line.
#[derive(Clone, Debug)]
pub(crate) struct UsageFlag {
    pub head: Head,
    pub required: bool,
    pub repeats: bool,
    /// Brackets hold it and its value together, so that the value is surely its own.
    pub is_enclosed: bool,
    /// How many positionals stand before it.
    pub after_slots: usize,
}

/// One way to call a command.
#[derive(Clone, Debug, Default)]
pub(crate) struct UsageLine {
    pub slots: Vec<Slot>,
    pub flags: Vec<UsageFlag>,
    /// The sets of flags of which one must be given, as in `(-d | -D)`.
    pub flag_choices: Vec<Vec<String>>,
    /// How many positionals stand before the first `[options]`, if there is one.
    pub options_after: Option<usize>,
    /// `[--]` stands before all positionals.
    pub ends_options: bool,
    /// It ends in bare dots, for a subcommand's words or for all that remain.
    pub has_remainder: bool,
    /// A plain word introduces a placeholder, as in `[dev NAME]`.
    has_keyword: bool,
    /// As written.
    pub text: String,
}

struct Reader<'a> {
    options: &'a PageOptions,
    dialect: &'a Dialect,
    form: UsageLine,
    /// How many placeholders such as `[options]` it has met.
    placeholders: usize,
    is_past_separator: bool,
}

/// What the brackets around an element say of it.
#[derive(Clone, Copy, Default)]
struct Scope {
    optional: bool,
    repeats: bool,
    enclosed: bool,
}

impl Slot {
    /// Whether capitals or angle brackets show it to be a placeholder.
    pub fn is_marked(&self) -> bool {
        self.written.contains('<') || is_upper(&self.label)
    }
}
impl UsageLine {
    /// Reads the part of a usage line after the command's name.
    pub fn read(text: &str, options: &PageOptions, dialect: &Dialect) -> Self {
        let mut reader = Reader {
            options,
            dialect,
            form: Self::default(),
            placeholders: 0,
            is_past_separator: false,
        };
        let mut slots = reader.sequence(&grammar::parse(text), Scope::default());
        // Words that are passed on can only be told apart at the end: not in `[-- FLAGS] FILE`.
        if let Some(at) =
            slots.iter().position(|slot| slot.is_passed_on).filter(|at| at + 1 < slots.len())
        {
            slots.drain(at - usize::from(at > 0 && slots[at - 1].label == "--")..=at);
        }
        let mut form = Self { text: text.into(), ..reader.form };
        let mut separator = None;
        for mut slot in slots {
            if slot.label == "--" {
                form.ends_options |=
                    form.slots.is_empty() && !slot.required && slot.written == "[--]";
                separator = Some(slot).filter(|_| !form.ends_options);
                continue;
            }
            slot.after_separator = separator.take().is_some();
            match form.slots.last_mut() {
                // One list, as `A [A...] A` and `KEY_1 ... KEY_N` are.
                Some(last)
                    if last.repeats
                        && !slot.after_separator
                        && !dialect.generates_usage
                        && unnumbered(&last.label) == unnumbered(&slot.label) => {}
                // `FILE [FILE...]` and `file1 [file2 ...]` are one list.
                Some(last)
                    if !slot.required
                        && !slot.after_separator
                        && stem(&last.label) == stem(&slot.label)
                        && (slot.repeats || last.label == slot.label) =>
                {
                    last.repeats = true;
                    last.label = stem(&last.label).into();
                }
                // Nothing could tell an optional argument from the list before it.
                Some(last)
                    if last.repeats
                        && !slot.required
                        && !slot.after_separator
                        && !is_command_after_pairs(last, &slot)
                        && !dialect.fills_optional_after_list =>
                {
                    // Only words of its own language could start the one in `[PATH...] [expression]`.
                    form.has_keyword |= slot.label.eq_ignore_ascii_case("expression");
                }
                _ => form.slots.push(slot),
            }
        }
        form
    }

    /// Whether it holds prose, or words to be typed as they are, so that its slots are not its arguments.
    pub fn is_obscure(&self) -> bool {
        let is_prose = |slot: &Slot| {
            slot.label.split(' ').count() > 4
                || (self.slots.len() > 1
                    && !slot.is_open
                    && slot.literals.len() == 1
                    && is_function_word(&slot.label))
        };
        let has_inner_keyword = self.slots.windows(3).any(|run| {
            run[0].is_marked()
                && !run[1].is_open
                && run[1].required
                && (run[2].is_marked() || run[2].literals.len() > 1)
        });
        self.has_keyword || has_inner_keyword || self.slots.iter().any(is_prose)
    }
    /// Whether `--` stands between two of its positionals.
    pub fn is_divided(&self) -> bool {
        self.slots.iter().skip(1).any(|slot| slot.after_separator)
    }

    /// The line as that of the subcommand which its first slot names.
    pub fn after_first_slot(&self) -> Self {
        let mut rest = Self { slots: self.slots[1..].to_vec(), ..self.clone() };
        let name = self.text.find(&self.slots[0].written).filter(|_| self.slots[0].required);
        if let Some(at) = name {
            rest.text =
                [self.text[..at].trim(), self.text[at + self.slots[0].written.len()..].trim()]
                    .join(" ")
                    .trim()
                    .into();
        }
        rest.options_after = self.options_after.map(|count| count.saturating_sub(1));
        rest.flags
            .iter_mut()
            .for_each(|flag| flag.after_slots = flag.after_slots.saturating_sub(1));
        rest
    }
}

/// `[NAME=VALUE]... [COMMAND]`, where the `=` tells the two apart.
fn is_command_after_pairs(list: &Slot, next: &Slot) -> bool {
    list.label.contains('=') && names_a_command(&next.label)
}

fn stem(label: &str) -> &str {
    Some(label.trim_end_matches(|char: char| char.is_ascii_digit()))
        .filter(|stem| !stem.is_empty())
        .unwrap_or(label)
}

/// `label` without the numbers, or the `N`, that tell the items of a list apart.
fn unnumbered(label: &str) -> String {
    let label = label.replace("_N", "").replace("_1", "");
    stem(label.strip_suffix('N').filter(|rest| rest.contains(char::is_lowercase)).unwrap_or(&label))
        .into()
}

impl Reader<'_> {
    fn sequence(&mut self, nodes: &[Node<'_>], scope: Scope) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::new();
        let mut rest = nodes;
        let mut follows_options = false;
        while let Some((node, after)) = rest.split_first() {
            rest = after;
            let count = slots.len();
            let (flags_before, placeholders) = (self.form.flags.len(), self.placeholders);
            let inner = Scope { repeats: scope.repeats || node.repeats, ..scope };
            match &node.shape {
                Shape::Dots
                    if self.dialect.dots_apart == DotsApart::Remainder && !scope.enclosed =>
                {
                    self.form.has_remainder = true;
                    slots.last_mut().into_iter().for_each(|last| last.dots_apart = true);
                }
                Shape::Dots if follows_options && slots.is_empty() => {}
                Shape::Dots => match slots.last_mut() {
                    Some(last) => (last.repeats, last.dots_apart) = (true, !scope.enclosed),
                    None if scope.optional => {
                        slots.push(Slot { label: "...".into(), ..Slot::default() })
                    }
                    None => {}
                },
                Shape::Separator => {
                    // A lone `[--]` may stand before options too.
                    self.is_past_separator |= !rest.is_empty();
                    slots.push(Slot {
                        label: "--".into(),
                        required: !scope.optional,
                        ..Slot::default()
                    });
                }
                Shape::Flag => rest = self.flag(node, rest, inner),
                Shape::Word => slots.extend(self.word(node, scope)),
                Shape::Group { optional, alternatives } => {
                    let group = self.group(node, *optional, alternatives, scope);
                    if group.len() == 1 && group[0].label == "..." {
                        slots.last_mut().into_iter().for_each(|last| last.repeats = true);
                    } else {
                        slots.extend(group.into_iter().filter(|slot| slot.label != "..."));
                    }
                    // `(-c | -C) <commit>`
                    let takes_next = !optional
                        && alternatives
                            .iter()
                            .all(|nodes| self.is_flag_awaiting_value(nodes, scope));
                    if let Some((value, after)) =
                        rest.split_first().filter(|(next, _)| takes_next && is_value(next))
                    {
                        self.form.flags[flags_before..]
                            .iter_mut()
                            .for_each(|flag| flag.head.values = vec![value.text.into()]);
                        rest = after;
                    }
                }
            }
            follows_options = slots.len() == count;
            if !scope.enclosed {
                let before = slots[..count].iter().filter(|slot| slot.label != "--").count();
                self.form.flags[flags_before..]
                    .iter_mut()
                    .for_each(|flag| flag.after_slots = before);
                if self.placeholders > placeholders {
                    self.form.options_after.get_or_insert(before);
                }
            }
        }
        slots
    }

    fn is_flag_awaiting_value(&self, nodes: &[Node<'_>], scope: Scope) -> bool {
        let [Node { shape: Shape::Flag, text, .. }] = nodes else { return false };
        self.options
            .get(text)
            .map_or(scope.enclosed && !text.contains('='), |option| option.arity == Arity::One)
    }

    /// The slots of the alternative that has most. Each is required only if every alternative fills it.
    fn group(
        &mut self,
        node: &Node<'_>,
        optional: bool,
        alternatives: &[Vec<Node<'_>>],
        outer: Scope,
    ) -> Vec<Slot> {
        let is_choice = alternatives.len() > 1;
        let flags_before = self.form.flags.len();
        let scope =
            Scope { optional: outer.optional || optional, repeats: node.repeats, enclosed: true };
        let (mut read, mut flags_alone) = (Vec::new(), Vec::new());
        for nodes in alternatives {
            let first = self.form.flags.len();
            let slots = self.sequence(nodes, scope);
            if slots.is_empty() && nodes.first().is_some_and(|node| node.shape == Shape::Flag) {
                flags_alone
                    .extend(self.form.flags.get(first).map(|flag| flag.head.flags[0].clone()));
            }
            self.form.has_keyword |= optional
                && !self.dialect.generates_usage
                && nodes.len() == 2
                && matches!(&slots[..], [word, value] if !word.is_open && value.is_marked() && nodes[1].shape == Shape::Word && !word.label.starts_with('-'));
            read.push(slots);
        }
        if is_choice && !scope.optional && flags_alone.len() == alternatives.len() {
            self.form.flag_choices.push(flags_alone.clone());
        }
        for flag in &mut self.form.flags[flags_before..] {
            flag.required &= !is_choice;
        }
        if is_choice {
            self.pair_spellings(flags_before);
        }
        let mut slots =
            read.iter().rev().max_by_key(|slots| slots.len()).cloned().unwrap_or_default();
        let is_single = slots.len() == 1;
        for (index, slot) in slots.iter_mut().enumerate() {
            let others = || read.iter().map(|slots| slots.get(index));
            slot.required = others().all(|other| other.is_some_and(|other| other.required));
            slot.alternatives.extend_from_slice(&flags_alone);
            slot.is_open = others().flatten().any(|other| other.is_open);
            slot.literals = others().flatten().flat_map(|other| other.literals.clone()).collect();
            // `[add|list|remove]` is named after none of its words.
            if !slot.is_open && slot.literals.len() > 2 {
                slot.label = "choice".into();
            }
            if is_single {
                slot.repeats = node.repeats || others().flatten().any(|other| other.repeats);
                slot.written = node.text.into();
            }
        }
        // Pairs that repeat, as in `[KEY VALUE]...`, are one list of words.
        if node.repeats && slots.len() > 1 && slots[0].label != "--" {
            slots.truncate(1);
            (slots[0].repeats, slots[0].written) = (true, node.text.into());
        } else if let Some(last) = slots.last_mut() {
            last.repeats |= node.repeats;
        }
        slots
    }

    /// In `[-q | --quiet]`, among the flags from `first` on, the two are one option.
    fn pair_spellings(&mut self, first: usize) {
        let mut flags = self.form.flags.split_off(first);
        flags.dedup_by(|long, short| {
            let ([letter], [name]) = (short.head.flags.as_slice(), long.head.flags.as_slice())
            else {
                return false;
            };
            let is_pair = letter.len() == 2
                && name.starts_with(&format!("-{}", letter.to_ascii_lowercase()))
                && self.options.get(letter).is_none();
            if is_pair {
                long.head.flags.push(letter.clone());
                std::mem::swap(long, short);
            }
            is_pair
        });
        self.form.flags.append(&mut flags);
    }

    fn word(&mut self, node: &Node<'_>, scope: Scope) -> Option<Slot> {
        let inside = bare(
            enclosed(node.text, '{').filter(|_| self.dialect.is_handwritten).unwrap_or(node.text),
        );
        let label = split_outside(inside, |char, _| char == '|')
            .first()
            .map_or("", |first| bare(first.trim()));
        // `<package (with version)>`
        let label = label.split_once(" (").map_or(label, |(name, _)| name);
        let (label, has_leading_dots) =
            label.strip_prefix("...").map_or((label, false), |rest| (rest, true));
        if (self.dialect.stands_for_options)(label)
            && (self.is_past_separator || names_anothers_options(label))
        {
            let label = "args".into();
            return Some(Slot {
                label,
                written: node.text.into(),
                repeats: true,
                is_open: true,
                is_passed_on: true,
                ..Slot::default()
            });
        }
        self.placeholders += usize::from((self.dialect.stands_for_options)(label));
        if !label.contains(char::is_alphanumeric)
            || label.trim_start_matches(['(', '[']).starts_with(['+', '-'])
            || (label.starts_with('@')
                && scope.optional
                && self.dialect.is_handwritten
                && label.to_lowercase().contains("file"))
            || (self.dialect.stands_for_options)(label)
        {
            return None;
        }
        let is_literal =
            is_command_name(node.text) && !node.repeats && !node.text.contains(['.', ':']);
        Some(Slot {
            label: without_affixes(label).into(),
            written: node.text.into(),
            required: !scope.optional,
            repeats: node.repeats || has_leading_dots || node.text.ends_with("..>"),
            literals: is_literal.then(|| node.text.to_owned()).into_iter().collect(),
            is_open: !is_literal,
            ..Slot::default()
        })
    }

    /// Records a flag with its values, and returns the nodes after them.
    fn flag<'n, 't>(
        &mut self,
        node: &Node<'t>,
        after: &'n [Node<'t>],
        scope: Scope,
    ) -> &'n [Node<'t>] {
        let Some(mut head) = Head::parse(node.text, false) else { return after };
        let known = head.flags.iter().find_map(|flag| self.options.get(flag));
        let available = after.iter().take_while(|node| is_value(node)).count();
        let is_cluster =
            known.is_none() && head.values.is_empty() && is_cluster(node.text, self.options);
        let taken = match known.map(|option| option.arity) {
            _ if is_cluster || !head.values.is_empty() => 0,
            _ if scope.enclosed && (known.is_none() || self.dialect.is_handwritten) => available,
            Some(Arity::Switch) => 0,
            Some(Arity::Optional) => usize::from(scope.enclosed),
            Some(Arity::Fixed(count)) => count,
            Some(Arity::Many { .. }) if scope.enclosed => available,
            Some(Arity::Many { .. }) => after
                .iter()
                .take(2)
                .enumerate()
                .take_while(|(at, node)| *at == 0 || node.text.contains("..."))
                .count(),
            Some(Arity::One) => 1,
            None => usize::from(after.first().is_some_and(|node| node.shape == Shape::Word)),
        };
        let (values, mut rest) = after.split_at(taken.min(available));
        let mut repeats = scope.repeats || (node.repeats && !head.values.is_empty());
        // `-e PATTERN ...` and `--tag X [--tag X ...]`
        if let Some((next, later)) =
            rest.split_first().filter(|_| !values.is_empty() || scope.enclosed)
        {
            let is_again = next
                .text
                .strip_prefix('[')
                .is_some_and(|inside| inside.starts_with(&format!("{} ", node.text)));
            if is_again
                || (next.shape == Shape::Dots && self.dialect.dots_apart != DotsApart::Remainder)
            {
                (repeats, rest) = (true, later);
            }
        }
        if !values.is_empty() {
            head.values = values.iter().take(8).map(|value| value.text.to_owned()).collect();
        }
        let heads = match is_cluster {
            true => node.text[1..]
                .chars()
                .map(|letter| Head { flags: vec![format!("-{letter}")], ..Head::default() })
                .collect(),
            false
                if (self.dialect.stands_for_options)(head.flags[0].trim_start_matches('-'))
                    && !node.text.starts_with("--")
                    && known.is_none() =>
            {
                Vec::new()
            }
            false => vec![head],
        };
        // An unknown `-word` may be a flag with its placeholder glued on, as in `-Olevel`.
        let is_credible = |head: &Head| {
            known.is_some()
                || head.flags.iter().any(|flag| {
                    flag.len() == 2
                        || flag.starts_with("--")
                        || flag[1..].chars().all(|char| char.is_ascii_lowercase() || char == '-')
                })
        };
        let flags = heads.into_iter().filter(is_credible).map(|head| UsageFlag {
            head,
            required: !scope.optional,
            repeats,
            is_enclosed: scope.enclosed,
            after_slots: 0,
        });
        self.form.flags.extend(flags);
        rest
    }
}

/// The `host` of `[user@]host[:port]`.
fn without_affixes(label: &str) -> &str {
    let after_prefix =
        leading_group(label).filter(|_| label.starts_with('[')).map_or(label, |(_, rest)| rest);
    let core = after_prefix.split('[').next().unwrap_or_default();
    if core.ends_with(char::is_alphanumeric) { core } else { label }
}

fn is_value(node: &Node<'_>) -> bool {
    match &node.shape {
        Shape::Word => true,
        Shape::Group { alternatives, .. } => {
            alternatives.iter().flatten().all(|node| is_value(node) || node.shape == Shape::Dots)
        }
        Shape::Flag | Shape::Separator | Shape::Dots => false,
    }
}

/// Whether `-abc` is several one-letter flags: they are known, or in alphabetical order, as
/// in `ls [-ABCl]`.
fn is_cluster(word: &str, options: &PageOptions) -> bool {
    let letters = &word[1..];
    let is_sorted = |key: fn(&u8) -> u8| letters.bytes().map(|byte| key(&byte)).is_sorted();
    letters.len() > 1
        && letters.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && (letters.chars().all(|letter| {
            options.get(&format!("-{letter}")).is_some_and(|option| option.arity == Arity::Switch)
        }) || is_sorted(u8::to_ascii_lowercase)
            || is_sorted(|byte| *byte))
}
