//! Matches a call's arguments with a tool's parameters, and names every mistake at once.

use serde_json::Value;

use super::coerce;
use super::setting::{Bound, Setting};
use super::signature::{Declared, ProcessParameter, Signature};
use crate::model::{Kind, Rule, Sequence, ValueType};
use crate::refusal::Refusal;
use crate::text::{nearest, quoted};
use crate::toolbox::{Arguments, KeyOrder};

const MAX_MISTAKES_SHOWN: usize = 10;
const MAX_NAMES_SHOWN: usize = 40;

/// What a call says about the process.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    pub stdin: Option<String>,
    pub working_dir: Option<String>,
    pub args: Vec<String>,
    pub pipe: Option<String>,
    /// The handle of kept output, to be its input.
    pub stdin_from: Option<String>,
    pub background: bool,
}

impl Extras {
    pub fn has_input(&self) -> bool {
        self.stdin.is_some() || self.stdin_from.is_some()
    }
    pub fn read(
        own: &[(String, ProcessParameter)],
        arguments: &Arguments,
    ) -> Result<Self, Refusal> {
        let mut extras = Self::default();
        for (name, own) in own {
            let Some(sent) = arguments.get(name).filter(|sent| !sent.is_null() && *sent != "")
            else {
                continue;
            };
            let named = |problem: Refusal| problem.about(name);
            match own {
                ProcessParameter::Stdin => extras.stdin = Some(coerce::text(sent).map_err(named)?),
                ProcessParameter::WorkingDir => {
                    extras.working_dir = Some(coerce::text(sent).map_err(named)?)
                }
                ProcessParameter::Pipe => extras.pipe = Some(coerce::text(sent).map_err(named)?),
                ProcessParameter::StdinFrom => {
                    extras.stdin_from = Some(coerce::text(sent).map_err(named)?.trim().to_owned())
                }
                ProcessParameter::Background => {
                    extras.background =
                        coerce::scalar(&ValueType::of(Kind::Boolean), Kind::Boolean, sent)
                            .map_err(named)?
                            == "true"
                }
                ProcessParameter::ExtraArgs => extras.args = coerce::words(sent).map_err(named)?,
            }
        }
        if extras.stdin.is_some() && extras.stdin_from.is_some() {
            return Err(Refusal::invalid("`stdin_text` and `stdin_from` cannot be used together.")
                .hint("Send one."));
        }
        Ok(extras)
    }
}

/// A typed call, matched with its tool's parameters.
pub(crate) struct TypedCall<'s, 'a> {
    /// What is pinned, and then what was sent, in the order in which it was sent.
    pub bound: Vec<Bound<'s, 'a>>,
    /// The words of each ordered list that was sent.
    pub sequences: Vec<(&'a Sequence, Vec<String>)>,
    pub extras: Extras,
}

pub(crate) fn read_arguments<'s, 'a>(
    signature: &'s Signature<'a>,
    arguments: &Arguments,
    order: &KeyOrder,
) -> Result<TypedCall<'s, 'a>, Refusal> {
    let known: Vec<_> = signature.names().collect();
    let strangers = arguments.keys().filter(|name| !known.contains(&name.as_str()));
    let mut mistakes: Vec<_> = strangers
        .take(MAX_MISTAKES_SHOWN)
        .map(|name| unknown_parameter(name, &known, spelled_as_flag(signature, name)))
        .collect();
    if let Some(name) = signature.extra_args().filter(|_| !mistakes.is_empty()) {
        mistakes
            .push(Refusal::invalid(format!("An option that has no parameter can go in `{name}`.")));
    }

    let mut bound = Vec::new();
    for parameter in &signature.parameters {
        let sent = parameter.pinned().or_else(|| arguments.get(&parameter.name));
        let syntax = &signature.chain[parameter.depth].syntax;
        match coerce::setting(parameter, syntax, sent.unwrap_or(&Value::Null)) {
            Ok(Some(setting)) => bound.push(Bound { parameter, setting }),
            Ok(None) if parameter.is_required() => {
                mistakes.push(Refusal::invalid(format!("`{}` is required.", parameter.name)));
            }
            Ok(None) => {}
            Err(problem) => mistakes.push(problem.about(&parameter.name)),
        }
    }
    bound.sort_by_cached_key(|set| order.position(&set.parameter.name));
    let mut sequences = Vec::new();
    for (name, sequence) in &signature.sequences {
        match coerce::words(arguments.get(name).unwrap_or(&Value::Null)) {
            Ok(words) if words.is_empty() => {}
            Ok(words) => sequences.push((*sequence, words)),
            Err(problem) => mistakes.push(problem.about(name)),
        }
    }
    let extras = Extras::read(&signature.process_parameters, arguments).unwrap_or_else(|mistake| {
        mistakes.push(mistake);
        Extras::default()
    });
    if mistakes.is_empty() {
        mistakes =
            broken_rules(signature, &bound, !extras.args.is_empty() || !sequences.is_empty());
    }
    if mistakes.is_empty() {
        Ok(TypedCall { bound, sequences, extras })
    } else {
        Err(Refusal::of_all(&mistakes))
    }
}

/// The parameter for which `name` is one of the program's own flags, such as `m` for `message`.
fn spelled_as_flag<'s>(signature: &'s Signature<'_>, name: &str) -> Option<&'s str> {
    let bare = |text: &str| text.trim_start_matches('-').replace('_', "-");
    let found = signature.offered().find(|parameter| match parameter.target {
        Declared::Option(option) => option.spellings().any(|flag| bare(flag) == bare(name)),
        Declared::Positional(_) => false,
    });
    found.map(|parameter| parameter.name.as_str())
}

/// Says that `name` is no parameter, and what to send instead.
pub(crate) fn unknown_parameter(name: &str, known: &[&str], right: Option<&str>) -> Refusal {
    let advice = match right.or_else(|| nearest(name, known.iter().copied())) {
        Some(right) => format!("Did you mean `{right}`?"),
        None if known.is_empty() => "This tool takes none.".to_owned(),
        None => {
            let shown = known[..known.len().min(MAX_NAMES_SHOWN)].join(", ");
            let more = if known.len() > MAX_NAMES_SHOWN { ", ..." } else { "" };
            format!("There are: {shown}{more}.")
        }
    };
    Refusal::invalid(format!("There is no parameter {}.", quoted(name))).hint(advice)
}

fn broken_rules(
    signature: &Signature<'_>,
    bound: &[Bound<'_, '_>],
    has_free_words: bool,
) -> Vec<Refusal> {
    let mut broken = Vec::new();
    for (depth, rule) in signature.rules() {
        let (Rule::AtMostOne(keys) | Rule::AtLeastOne(keys)) = rule;
        let members: Vec<_> = keys.iter().filter_map(|key| signature.by_key(depth, key)).collect();
        let set = bound.iter().filter(|set| members.iter().any(|m| m.name == set.parameter.name));
        let list = |names: Vec<&str>| format!("`{}`", names.join("`, `"));
        match rule {
            Rule::AtMostOne(_) => {
                let on = set.filter(|set| set.setting != Setting::Off);
                let names: Vec<_> = on.map(|set| set.parameter.name.as_str()).collect();
                if names.len() > 1 {
                    broken.push(
                        Refusal::invalid(format!("{} cannot be used together.", list(names)))
                            .hint("Send one."),
                    );
                }
            }
            Rule::AtLeastOne(_) if !has_free_words && !members.is_empty() && set.count() == 0 => {
                let names = members.iter().map(|member| member.name.as_str()).collect();
                broken.push(Refusal::invalid(format!("One of {} is required.", list(names))));
            }
            Rule::AtLeastOne(_) => {}
        }
    }
    broken
}
