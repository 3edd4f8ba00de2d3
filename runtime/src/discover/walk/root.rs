//! Finds the command that the fixed arguments lead to, which becomes the root of the model.

use super::ask::{Asker, HelpAnswer, HelpRequest};
use crate::discover::observations::Observation;
use crate::frameworks;
use crate::help::Page;
use crate::model::{fixed_command, guess_commands, read_tail};

/// The root, and what came of asking for its help.
pub(super) struct Root {
    pub request: HelpRequest,
    pub outcome: HelpAnswer,
    /// How many of the fixed arguments it takes to reach it.
    pub fixed_path_len: usize,
    /// The names of the commands among those.
    pub names: Vec<String>,
}

pub(super) fn find_root(asker: &Asker<'_>, observed: &mut Vec<Observation>) -> Root {
    let fixed = asker.fixed_args();
    let Some(last_word) = fixed.iter().rposition(|word| !word.starts_with('-')) else {
        let request = HelpRequest::default();
        return Root {
            outcome: asker.ask(&request, observed),
            request,
            fixed_path_len: 0,
            names: Vec::new(),
        };
    };
    let mut root = Root {
        request: HelpRequest::default(),
        outcome: asker.after(0).ask(&HelpRequest::default(), observed),
        fixed_path_len: 0,
        names: Vec::new(),
    };
    while let HelpAnswer::Help(page, _) = &root.outcome
        && let Some((stub, used)) = fixed_command(&page.command, &fixed[root.fixed_path_len..])
    {
        let stub = stub.clone();
        root.fixed_path_len += used;
        root.names.push(stub.name.clone());
        let above = std::mem::take(&mut root.request);
        root.request = HelpRequest {
            path: above.path.child(&stub.name),
            aliases: stub.aliases.clone(),
            framework: frameworks::of(&page.command),
            ancestors: [above.ancestors, page.fingerprints.to_vec()].concat(),
            ..HelpRequest::default()
        };
        root.outcome = match asker.after(root.fixed_path_len).ask(&root.request, observed) {
            HelpAnswer::Repeated => {
                HelpAnswer::Help(Box::new(Page { command: stub, ..Page::default() }), Vec::new())
            }
            outcome => outcome,
        };
    }
    let only_sets_options = |page: &Page| {
        let tail = read_tail(&[&page.command], &fixed[root.fixed_path_len..], &[]);
        tail.stray.or(tail.unknown).is_none()
    };
    if last_word < root.fixed_path_len
        || matches!(&root.outcome, HelpAnswer::Help(page, _) if page.command.subcommands.is_empty() && only_sets_options(page))
    {
        return root;
    }
    // The other words may be values, an unlisted command, or a script that an interpreter runs.
    let mut request = HelpRequest { framework: None, ..root.request.clone() };
    if let HelpAnswer::Help(page, _) = &root.outcome {
        request.ancestors.extend(page.fingerprints);
    }
    match asker.ask(&request, observed) {
        HelpAnswer::Help(page, args)
            if page.has_usage || !matches!(root.outcome, HelpAnswer::Help(..)) =>
        {
            // Read again, now that the last word is known to belong to the command's name.
            let named =
                HelpRequest { path: request.path.child(&fixed[last_word]), ..request.clone() };
            let mut names = root.names;
            names.extend(guess_commands(&fixed[root.fixed_path_len..=last_word]));
            match asker.ask(&named, observed) {
                HelpAnswer::Help(page, args) if !page.is_foreign => Root {
                    request: named,
                    outcome: HelpAnswer::Help(page, args),
                    fixed_path_len: last_word + 1,
                    names,
                },
                _ => Root {
                    request,
                    outcome: HelpAnswer::Help(page, args),
                    fixed_path_len: last_word + 1,
                    names,
                },
            }
        }
        _ => root,
    }
}
