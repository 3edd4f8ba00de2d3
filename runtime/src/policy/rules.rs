//! Turns the owner's flags into a policy. A rule that matches nothing is an error.

use std::sync::Arc;

use super::admit::Policy;
use super::denials::{Denial, Denials};
use super::{callers, fixed};
use crate::Error;
use crate::config::OwnerRules;
use crate::model::{Command, CommandPath, Program};
use crate::text::nearest;

/// Tells, by its path, whether a command is out of reach.
type IsExcluded<'a> = &'a dyn Fn(&[String]) -> bool;

/// Whether one rule of the option with this `key` matches something.
pub(crate) fn check_rule(
    root: &Command,
    prefix: &[String],
    key: &str,
    rule: &str,
    is_excluded: IsExcluded<'_>,
) -> Result<(), Error> {
    let resolver = Resolver { root, prefix, is_excluded };
    match key {
        "deny-option" => resolver.denial(rule).map(drop),
        _ => resolver.path(key, rule).map(drop),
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
        let root = &program.root;
        let named: Vec<_> = rules
            .exclude
            .iter()
            .filter_map(|rule| CommandPath::resolve(root, prefix, rule))
            .collect();
        let is_excluded = |path: &[String]| {
            named.iter().any(|it| path.starts_with(it))
                || root.chain(path).iter().any(|it| it.settings.skip)
        };
        let resolver = Resolver { root, prefix, is_excluded: &is_excluded };
        let paths = |flag: &str, rules: &[String]| -> Result<Vec<_>, Error> {
            rules.iter().map(|rule| resolver.path(flag, rule)).collect()
        };
        let groups = paths("--groups", &rules.groups)?;
        let excluded = paths("--exclude", &rules.exclude)?;
        let confirmed = paths("--confirm", &rules.confirm)?;
        let reads = paths("--reads", &rules.reads)?;
        let denial = |rule: &String| resolver.denial(rule);
        let mut denials = rules.deny_option.iter().map(denial).collect::<Result<Vec<_>, _>>()?;
        let (leading, own) = fixed_args.split_at(program.fixed_path_len.min(fixed_args.len()));
        let (front, late_args) = fixed::split_late(&program.root, own);
        let front = fixed::with_pins(&program.root, front)?;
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
        callers::cover(program, prefix);
        for path in &reads {
            Arc::make_mut(program).root.find_mut(path).into_iter().for_each(declare_reads);
        }
        let declared_read_only = rules.declared_read_only;
        Ok((
            Self {
                denials: Denials(denials),
                fixed_args: [leading, &front].concat(),
                late_args,
                declared_read_only,
                confines_reads: false,
            },
            groups,
        ))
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

/// Finds what rules name.
struct Resolver<'a> {
    root: &'a Command,
    prefix: &'a [String],
    is_excluded: IsExcluded<'a>,
}

impl Resolver<'_> {
    /// An excluded command is never read, so it stands for whatever a rule names below it.
    fn unread(&self, rule: &str) -> Option<CommandPath> {
        CommandPath::resolve_unread(self.root, self.prefix, rule)
            .filter(|path| (self.is_excluded)(path))
    }

    fn path(&self, flag: &str, rule: &str) -> Result<CommandPath, Error> {
        let Self { root, prefix, .. } = self;
        if rule.trim().is_empty() {
            return Err(Error::new(format!("{flag} has an empty entry"))
                .hint("remove it, or the comma before it"));
        }
        CommandPath::resolve(root, prefix, rule).or_else(|| self.unread(rule)).ok_or_else(|| {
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
    fn denial(&self, rule: &str) -> Result<Denial, Error> {
        let (path, flag) = match rule.trim().rsplit_once(' ') {
            Some((command, flag)) => (self.path("--deny-option", command)?, flag),
            None => (CommandPath::default(), rule.trim()),
        };
        let mut known: Vec<&str> = Vec::new();
        self.root.visit(&mut |at, command| {
            if at.iter().zip(&*path).all(|(word, wanted)| word == wanted) {
                known.extend(command.options.iter().flat_map(|option| option.spellings()));
            }
        });
        if known.contains(&flag) || self.unread(&path.to_string()).is_some() {
            return Ok(Denial { path, flag: flag.to_owned(), root_only: false });
        }
        let hint = match nearest(flag, known) {
            Some(near) => format!("did you mean `--deny-option={near}`?"),
            None => "write the flag with its dashes; `inspect --refresh` lists the options as they are now"
                .to_owned(),
        };
        Err(Error::new(format!("--deny-option `{rule}` matches no option")).hint(hint))
    }
}
