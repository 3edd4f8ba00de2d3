//! Turns the owner's flags into a policy. A rule that matches nothing is an error.

use std::sync::Arc;

use super::admit::{Policy, any_below};
use super::denials::{Denial, Denials};
use super::fixed;
use crate::Error;
use crate::config::OwnerRules;
use crate::model::{Command, CommandPath, Note, Program};
use crate::text::nearest;

/// Whether one rule of the option with this `key` matches something.
pub(crate) fn check_rule(
    root: &Command,
    prefix: &[String],
    key: &str,
    rule: &str,
) -> Result<(), Error> {
    match key {
        "deny-option" => denial(root, prefix, rule).map(drop),
        _ => rule_path(root, prefix, key, rule).map(drop),
    }
}

impl Policy {
    /// Applies the fixed arguments and the owner's rules to `program`, and resolves `--groups`.
    /// `is_verified`: the program's own parser will check each call.
    pub fn establish(
        program: &mut Arc<Program>,
        prefix: &[String],
        fixed_args: &[String],
        rules: &OwnerRules,
        is_verified: bool,
    ) -> Result<(Self, Vec<CommandPath>), Error> {
        let paths = |flag: &str, rules: &[String]| -> Result<Vec<_>, Error> {
            rules.iter().map(|rule| rule_path(&program.root, prefix, flag, rule)).collect()
        };
        let groups = paths("--groups", &rules.groups)?;
        let excluded = paths("--exclude", &rules.exclude)?;
        let confirmed = paths("--confirm", &rules.confirm)?;
        let reads = paths("--reads", &rules.reads)?;
        let denial = |rule: &String| denial(&program.root, prefix, rule);
        let mut denials = rules.deny_option.iter().map(denial).collect::<Result<Vec<_>, _>>()?;
        let (leading, own) = fixed_args.split_at(program.fixed_path_len.min(fixed_args.len()));
        let (front, late_args) = fixed::split_late(&program.root, own);
        if !fixed_args.is_empty() {
            fixed::check_closed(&program.root, own)?;
            let root = &mut Arc::make_mut(program).root;
            denials.extend(fixed::apply(root, fixed_args, leading.len()));
            if is_verified {
                fixed::hide_instead(root, &mut denials);
            }
        }
        for path in &excluded {
            Arc::make_mut(program)
                .root
                .find_mut(path)
                .into_iter()
                .for_each(|it| it.settings.skip = true);
        }
        for path in &confirmed {
            Arc::make_mut(program)
                .root
                .find_mut(path)
                .into_iter()
                .for_each(|it| it.settings.confirm = true);
        }
        cover_callers(program);
        for path in &reads {
            Arc::make_mut(program).root.find_mut(path).into_iter().for_each(declare_reads);
        }
        let declared_read_only = rules.declared_read_only;
        Ok((
            Self {
                denials: Denials(denials),
                fixed_args: [leading, front].concat(),
                late_args,
                declared_read_only,
                confines_reads: false,
            },
            groups,
        ))
    }
}

/// Makes an exclusion or a confirmation cover the commands that run the one that it names.
fn cover_callers(program: &mut Arc<Program>) {
    let is_caller = |command: &Command| !command.runs.is_empty();
    if !any_below(&program.root, &is_caller) {
        return;
    }
    let mut callers = Vec::new();
    program.root.visit(&mut |path, command| {
        callers.extend(is_caller(command).then(|| (path.to_vec(), command.runs.clone())))
    });
    let guards = |root: &Command, path: &[String]| {
        let chain = if root.find(path).is_some() { root.chain(path) } else { Vec::new() };
        (chain.iter().any(|it| it.settings.skip), chain.iter().any(|it| it.settings.confirm))
    };
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for (caller, called) in
            callers.iter().flat_map(|(caller, runs)| runs.iter().map(move |it| (caller, it)))
        {
            let ((skip, confirm), own) =
                (guards(&program.root, called), guards(&program.root, caller));
            if ((skip && !own.0) || (confirm && !own.1))
                && let Some(command) = Arc::make_mut(program).root.find_mut(caller)
            {
                command.settings.skip |= skip;
                command.settings.confirm |= confirm;
                let effect = if skip { "is excluded" } else { "needs approval" };
                let message = format!("it runs `{called}`, so it {effect} too");
                Arc::make_mut(program).notes.push(Note { path: caller.clone(), message });
                is_settled = false;
            }
        }
    }
}
/// A command below `top` that is declared destructive stays so.
fn declare_reads(top: &mut Command) {
    top.visit_mut(&mut |path, command| {
        let annotations = &mut command.settings.annotations;
        if path.is_empty() || annotations.destructive != Some(true) {
            (annotations.read_only, annotations.destructive) = (Some(true), None);
        }
    });
}
fn rule_path(
    root: &Command,
    prefix: &[String],
    flag: &str,
    rule: &str,
) -> Result<CommandPath, Error> {
    if rule.trim().is_empty() {
        return Err(Error::new(format!("{flag} has an empty entry"))
            .hint("remove it, or the comma before it"));
    }
    CommandPath::resolve(root, prefix, rule).ok_or_else(|| {
        let mut known = Vec::new();
        root.visit(&mut |path, _| known.push(path.join(" ")));
        let written = CommandPath::parse(rule).to_string();
        let ends_alike = known.iter().find(|path| path.ends_with(&format!(" {written}")));
        let hint = match ends_alike
            .map(String::as_str)
            .or_else(|| nearest(&written, known.iter().map(String::as_str)))
        {
            Some(path) => format!("did you mean `{path}`?"),
            None => "`inspect` lists the commands that were found".to_owned(),
        };
        Error::new(format!("{flag} `{rule}` matches no command")).hint(hint)
    })
}

/// Reads `FLAG` or `COMMAND FLAG`.
fn denial(root: &Command, prefix: &[String], rule: &str) -> Result<Denial, Error> {
    let (path, flag) = match rule.trim().rsplit_once(' ') {
        Some((command, flag)) => (rule_path(root, prefix, "--deny-option", command)?, flag),
        None => (CommandPath::default(), rule.trim()),
    };
    let mut known: Vec<&str> = Vec::new();
    root.visit(&mut |at, command| {
        if at.iter().zip(&*path).all(|(word, wanted)| word == wanted) {
            known.extend(command.options.iter().flat_map(|option| option.spellings()));
        }
    });
    if known.contains(&flag) {
        return Ok(Denial { path, flag: flag.to_owned(), root_only: false });
    }
    let hint = match nearest(flag, known) {
        Some(near) => format!("did you mean `--deny-option={near}`?"),
        None => {
            "write the flag with its dashes; `inspect` lists the options that were found".to_owned()
        }
    };
    Err(Error::new(format!("--deny-option `{rule}` matches no option")).hint(hint))
}
