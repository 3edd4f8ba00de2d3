//! Finds the command that the fixed arguments lead to, which becomes the root of the model.

use super::ask::{Asker, Outcome, Target};
use crate::help::Page;
use crate::model::{Arity, read_tail};
use crate::policy::command_words;

/// The root, and what came of asking for its help.
pub(super) struct Root {
    pub target: Target,
    pub outcome: Outcome,
    /// How many of the fixed arguments it takes to reach it.
    pub fixed_path_len: usize,
    /// The names of the commands among those.
    pub names: Vec<String>,
}

pub(super) fn find_root(asker: &Asker) -> Root {
    let fixed = asker.fixed_args();
    let Some(last_word) = fixed.iter().rposition(|word| !word.starts_with('-')) else {
        let target = Target::default();
        return Root { outcome: asker.ask(&target), target, fixed_path_len: 0, names: Vec::new() };
    };
    let mut root = Root {
        target: Target::default(),
        outcome: asker.with_fixed_args(&[]).ask(&Target::default()),
        fixed_path_len: 0,
        names: Vec::new(),
    };
    while let Outcome::Help(page, _) = &root.outcome
        && let Some((place, name)) = next_command(page, &fixed[root.fixed_path_len..])
    {
        root.fixed_path_len += place + 1;
        root.names.push(name.clone());
        let above = std::mem::take(&mut root.target);
        let stub = page.command.subcommand(&name).cloned().unwrap_or_default();
        root.target = Target {
            path: [above.path, vec![name]].concat(),
            aliases: stub.aliases.clone(),
            framework: page.framework,
            ancestors: [above.ancestors, page.fingerprints.to_vec()].concat(),
            ..Target::default()
        };
        root.outcome = match asker.with_fixed_args(&fixed[..root.fixed_path_len]).ask(&root.target)
        {
            Outcome::Repeated => {
                Outcome::Help(Box::new(Page { command: stub, ..Page::default() }), Vec::new())
            }
            outcome => outcome,
        };
    }
    let only_sets_options = |page: &Page| {
        let tail = read_tail(&[&page.command], &fixed[root.fixed_path_len..], &[]);
        tail.stray.or(tail.unknown).is_none()
    };
    if last_word < root.fixed_path_len
        || matches!(&root.outcome, Outcome::Help(page, _) if page.command.subcommands.is_empty() && only_sets_options(page))
    {
        return root;
    }
    // The other words may be values, an unlisted command, or a script that an interpreter runs.
    let mut target = Target { framework: Default::default(), ..root.target.clone() };
    if let Outcome::Help(page, _) = &root.outcome {
        target.ancestors.extend(page.fingerprints);
    }
    match asker.ask(&target) {
        Outcome::Help(page, args)
            if page.has_usage || !matches!(root.outcome, Outcome::Help(..)) =>
        {
            // Read again, now that the last word is known to belong to the command's name.
            let named = Target {
                path: [target.path.clone(), vec![fixed[last_word].clone()]].concat(),
                ..target.clone()
            };
            let mut names = root.names;
            names.extend(command_words(&fixed[root.fixed_path_len..=last_word]));
            match asker.ask(&named) {
                Outcome::Help(page, args) if !page.is_foreign => Root {
                    target: named,
                    outcome: Outcome::Help(page, args),
                    fixed_path_len: last_word + 1,
                    names,
                },
                _ => Root {
                    target,
                    outcome: Outcome::Help(page, args),
                    fixed_path_len: last_word + 1,
                    names,
                },
            }
        }
        _ => root,
    }
}

/// The place among `words` of the first that selects one of the page's subcommands, and its name.
fn next_command(page: &Page, words: &[String]) -> Option<(usize, String)> {
    let command = &page.command;
    let mut leading =
        command.positionals.iter().filter(|positional| positional.before_subcommand).count();
    let mut place = 0;
    while let Some(word) = words.get(place) {
        place += match command.option(word).map(|option| option.arity) {
            Some(Arity::One) => 2,
            Some(Arity::Fixed(count)) => 1 + count,
            _ if word.starts_with('-') => 1,
            _ if leading > 0 => {
                leading -= 1;
                1
            }
            _ => return command.subcommand(word).map(|sub| (place, sub.name.clone())),
        };
    }
    None
}
