//! Turns the owner's flags into a policy. A rule that matches nothing is an error.

use std::sync::Arc;

use super::denials::{Denial, Denials};
use super::{Policy, fixed};
use crate::Error;
use crate::config::Options;
use crate::model::{Command, Program};
use crate::text::nearest;

/// The words of a command written with spaces or dots.
pub(crate) fn split_path(written: &str) -> Vec<String> {
    written.split(['.', ' ', '\t']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The names of the command that `written` selects. It may start with any end of `prefix`, the
/// words that lead to `root`.
pub(crate) fn resolve(root: &Command, prefix: &[String], written: &str) -> Option<Vec<String>> {
    // A name may itself hold a dot.
    let spaced = written.split_whitespace().map(str::to_owned).collect();
    [spaced, split_path(written)].iter().find_map(|words: &Vec<String>| {
        let mut ends =
            (0..=prefix.len()).rev().filter_map(|skipped| words.strip_prefix(&prefix[skipped..]));
        ends.find_map(|words| {
            let mut command = root;
            let mut name = |word: &String| {
                command = command.subcommand(word)?;
                Some(command.name.clone())
            };
            words.iter().map(&mut name).collect()
        })
    })
}

/// Whether each rule in `options` matches something.
pub(crate) fn check_rules(
    root: &Command,
    prefix: &[String],
    options: &Options,
) -> Result<(), Error> {
    let lists =
        [("groups", &options.groups), ("exclude", &options.exclude), ("confirm", &options.confirm)];
    for (key, rules) in lists {
        rules.iter().try_for_each(|rule| rule_path(root, prefix, key, rule).map(drop))?;
    }
    options.deny_option.iter().try_for_each(|rule| denial(root, prefix, rule).map(drop))
}

impl Policy {
    /// Applies the fixed arguments and the owner's rules to `program`, and resolves `--groups`.
    pub fn establish(
        program: &mut Arc<Program>,
        prefix: &[String],
        fixed_args: &[String],
        options: &Options,
    ) -> Result<(Self, Vec<Vec<String>>), Error> {
        let paths = |flag: &str, rules: &[String]| -> Result<Vec<_>, Error> {
            rules.iter().map(|rule| rule_path(&program.root, prefix, flag, rule)).collect()
        };
        let groups = paths("--groups", &options.groups)?;
        let excluded = paths("--exclude", &options.exclude)?;
        let confirmed = paths("--confirm", &options.confirm)?;
        let denial = |rule: &String| denial(&program.root, prefix, rule);
        let mut denials = options.deny_option.iter().map(denial).collect::<Result<Vec<_>, _>>()?;

        let (leading, own) = fixed_args.split_at(program.fixed_path_len.min(fixed_args.len()));
        let (front, late_args) = fixed::split_late(&program.root, own);
        if !fixed_args.is_empty() {
            fixed::check_closed(&program.root, own)?;
            denials.extend(fixed::apply(
                &mut Arc::make_mut(program).root,
                fixed_args,
                leading.len(),
            ));
        }
        if !excluded.is_empty() || !confirmed.is_empty() {
            Arc::make_mut(program).root.visit_mut(&mut |path, command| {
                command.settings.skip |= excluded.iter().any(|rule| rule == path);
                command.settings.confirm |= confirmed.iter().any(|rule| rule == path);
            });
        }
        let declared_read_only = options.read_only && options.allow_network;
        Ok((
            Self {
                denials: Denials(denials),
                fixed_args: [leading, front].concat(),
                late_args,
                declared_read_only,
            },
            groups,
        ))
    }
}

fn rule_path(
    root: &Command,
    prefix: &[String],
    flag: &str,
    rule: &str,
) -> Result<Vec<String>, Error> {
    if rule.trim().is_empty() {
        return Err(Error::new(format!("{flag} has an empty entry"))
            .hint("remove it, or the comma before it"));
    }
    resolve(root, prefix, rule).ok_or_else(|| {
        let mut known = Vec::new();
        walk(root, &mut Vec::new(), &mut |path, _| known.push(path.join(" ")));
        let written = split_path(rule).join(" ");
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
        None => (Vec::new(), rule.trim()),
    };
    let mut known: Vec<&str> = Vec::new();
    walk(root, &mut Vec::new(), &mut |at, command| {
        if at.iter().zip(&path).all(|(word, wanted)| word == wanted) {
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

fn walk<'a>(
    command: &'a Command,
    path: &mut Vec<&'a str>,
    visit: &mut impl FnMut(&[&str], &'a Command),
) {
    visit(path, command);
    for sub in &command.subcommands {
        path.push(&sub.name);
        walk(sub, path, visit);
        path.pop();
    }
}
