//! Changes a parsed filter wherever jaq would run it otherwise than jq.

use std::mem::take;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern};
use jaq_core::ops::Math;
use jaq_core::path::{Part, Path};

use super::regex;
use crate::Error;

type Term<'a> = jaq_core::load::parse::Term<&'a str>;

/// Names that no filter can write.
const BOUND: [&str; 2] = ["$ first", "$ second"];

/// An error ends the sentence "a filter that ...".
pub(super) fn rewrite(term: &mut Term<'_>) -> Result<(), Error> {
    children(term).into_iter().try_for_each(rewrite)?;
    check_regex(term)?;
    *term = match take(term) {
        Term::BinOp(left, operator, right) => operation(*left, operator, *right),
        Term::Str(format, parts) if parts.iter().filter(|part| is_many(part)).count() > 1 => {
            let parts = parts.into_iter().map(|part| Term::Str(format, vec![part]));
            parts
                .reduce(|sum, part| operation(sum, BinaryOp::Math(Math::Add), part))
                .unwrap_or_default()
        }
        Term::Path(head, path) => index(*head, path),
        Term::Fold(kind, values, pattern, steps) => {
            Term::Fold(kind, values, pattern, fold(kind, steps))
        }
        other => other,
    };
    Ok(())
}

fn operation<'a>(left: Term<'a>, operator: BinaryOp<&'a str>, right: Term<'a>) -> Term<'a> {
    let bound = || Term::Var(BOUND[0]);
    // jq finds all paths first, and makes what they lack.
    let update = |paths, change| Term::Call("_update", vec![paths, change]);
    let inner = match operator {
        BinaryOp::Update => return update(left, right),
        BinaryOp::Assign => update(left, bound()),
        BinaryOp::UpdateAlt => update(left, join(Term::Id, BinaryOp::Alt, bound())),
        BinaryOp::UpdateMath(math) => update(left, join(Term::Id, BinaryOp::Math(math), bound())),
        // In jq the right side is the outer loop: `(1, 2) + (10, 20)` starts with 11 and 12.
        BinaryOp::Math(_) | BinaryOp::Cmp(_) if !is_single(&left) && !is_single(&right) => {
            join(left, operator, bound())
        }
        _ => return join(left, operator, right),
    };
    bind(right, BOUND[0], inner)
}

/// So is an index, as in `.[]["a", "b"]`.
fn index<'a>(head: Term<'a>, Path(parts): Path<Term<'a>>) -> Term<'a> {
    parts.into_iter().fold(head, |head, (mut part, optional)| {
        let keys = keys(&mut part).into_iter().zip(BOUND).filter(|(key, _)| !is_single(key));
        let keys: Vec<_> =
            keys.map(|(key, name)| (std::mem::replace(key, Term::Var(name)), name)).collect();
        let indexed = match head {
            Term::Path(head, Path(mut parts)) => {
                parts.push((part, optional));
                Term::Path(head, Path(parts))
            }
            _ => Term::Path(Box::new(head), Path(vec![(part, optional)])),
        };
        keys.into_iter().rfold(indexed, |inner, (key, name)| bind(key, name, inner))
    })
}

/// jq goes on with a step's last output, or with null, where jaq would branch or stop.
fn fold<'a>(kind: &str, mut steps: Vec<Term<'a>>) -> Vec<Term<'a>> {
    if steps.get(1).is_none_or(is_single) {
        return steps;
    }
    let call = |name| Term::Call(name, Vec::new());
    let pipe = |left, right| join(left, BinaryOp::Pipe(None), right);
    if kind == "reduce" {
        steps[1] = Term::Call("_last_or_null", vec![take(&mut steps[1])]);
        return steps;
    }
    // The state becomes the array of a step's outputs.
    steps.resize(steps.len().max(3), Term::Id);
    steps[0] = pipe(take(&mut steps[0]), Term::Arr(Some(Box::new(Term::Id))));
    steps[1] = pipe(call("_last"), Term::Arr(Some(Box::new(take(&mut steps[1])))));
    steps[2] = pipe(call("_each"), take(&mut steps[2]));
    steps
}

/// A mistake in a regex that is written out is found before the program runs.
fn check_regex(term: &Term<'_>) -> Result<(), Error> {
    let Term::Call("test" | "match" | "capture" | "scan" | "splits" | "sub" | "gsub", arguments) =
        term
    else {
        return Ok(());
    };
    let takes_text = matches!(term, Term::Call("sub" | "gsub", _));
    let Some(Term::Str(None, parts)) = arguments.first() else { return Ok(()) };
    let text = parts.iter().map(|part| match part {
        StrPart::Str(text) => Some((*text).to_owned()),
        StrPart::Char(letter) => Some(letter.to_string()),
        StrPart::Term(_) => None,
    });
    // Flags can change how it is read.
    match text
        .collect::<Option<String>>()
        .filter(|_| arguments.len() == 1 + usize::from(takes_text))
    {
        Some(text) => regex::check(&text).map_err(|why| Error::new(format!("has {why}"))),
        None => Ok(()),
    }
}

fn join<'a>(left: Term<'a>, operator: BinaryOp<&'a str>, right: Term<'a>) -> Term<'a> {
    Term::BinOp(Box::new(left), operator, Box::new(right))
}

fn bind<'a>(value: Term<'a>, name: &'a str, inner: Term<'a>) -> Term<'a> {
    join(value, BinaryOp::Pipe(Some(Pattern::Var(name))), inner)
}

fn is_many(part: &StrPart<&str, Term<'_>>) -> bool {
    matches!(part, StrPart::Term(term) if !is_single(term))
}

/// Whether it plainly gives one output, so that the order of loops cannot matter.
fn is_single(term: &Term<'_>) -> bool {
    match term {
        Term::Id | Term::Num(_) | Term::Var(_) => true,
        Term::Str(_, parts) => !parts.iter().any(is_many),
        Term::Neg(inner) => is_single(inner),
        Term::BinOp(left, BinaryOp::Math(_), right) => is_single(left) && is_single(right),
        Term::Path(head, Path(parts)) => {
            is_single(head)
                && parts.iter().all(|part| {
                    matches!(part, (Part::Index(key), jaq_core::path::Opt::Essential) if is_single(key))
                })
        }
        _ => false,
    }
}

fn keys<'t, 'a>(part: &'t mut Part<Term<'a>>) -> Vec<&'t mut Term<'a>> {
    match part {
        Part::Index(key) => vec![key],
        Part::Range(from, to) => from.iter_mut().chain(to).collect(),
    }
}

fn pattern_keys<'t, 'a>(pattern: &'t mut Pattern<&'a str>) -> Vec<&'t mut Term<'a>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter_mut().flat_map(pattern_keys).collect(),
        Pattern::Obj(members) => members
            .iter_mut()
            .flat_map(|(key, inner)| pattern_keys(inner).into_iter().chain([key]))
            .collect(),
    }
}

fn children<'t, 'a>(term: &'t mut Term<'a>) -> Vec<&'t mut Term<'a>> {
    match term {
        Term::Id
        | Term::Recurse
        | Term::Num(_)
        | Term::Var(_)
        | Term::Break(_)
        | Term::Arr(None) => Vec::new(),
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::Str(_, parts) => {
            let inner =
                |part: &'t mut _| if let StrPart::Term(term) = part { Some(term) } else { None };
            parts.iter_mut().filter_map(inner).collect()
        }
        Term::Obj(members) => {
            members.iter_mut().flat_map(|(key, value)| value.iter_mut().chain([key])).collect()
        }
        Term::BinOp(left, BinaryOp::Pipe(Some(pattern)), right) => {
            pattern_keys(pattern).into_iter().chain([&mut **left, right]).collect()
        }
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Fold(_, values, pattern, steps) => {
            pattern_keys(pattern).into_iter().chain(steps).chain([&mut **values]).collect()
        }
        Term::TryCatch(body, handler) => {
            handler.as_deref_mut().into_iter().chain([&mut **body]).collect()
        }
        Term::IfThenElse(branches, otherwise) => branches
            .iter_mut()
            .flat_map(|(test, then)| [test, then])
            .chain(otherwise.as_deref_mut())
            .collect(),
        Term::Def(definitions, body) => {
            definitions.iter_mut().map(|it| &mut it.body).chain([&mut **body]).collect()
        }
        Term::Call(_, arguments) => arguments.iter_mut().collect(),
        Term::Path(head, Path(parts)) => {
            parts.iter_mut().flat_map(|(part, _)| keys(part)).chain([&mut **head]).collect()
        }
    }
}
