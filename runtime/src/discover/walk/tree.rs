//! Puts pages together into one tree, in which each option is declared once where that is possible.

use crate::frameworks;
use crate::help::{Dialect, Page, act_alone};
use crate::model::{Command, MAX_INHERITED, Opt, Positional};

/// Fills in the stub at `path` with its own page.
pub(super) fn graft(root: &mut Command, path: &[String], page: Page) {
    let mut command = page.command;
    command.options.retain_mut(|option| {
        // A page calls global also the options that must precede a subcommand.
        let is_shared = std::mem::take(&mut option.global);
        !(is_shared && share(root, path, option))
    });
    command.options.extend(page.global_options);
    let Some(stub) = root.find_mut(path) else { return };
    let listed = std::mem::take(stub);
    // Some other command's page, reached through an alias, would list this one again.
    if page.is_foreign && command.subcommand(&listed.name).is_some() {
        command.subcommands.clear();
    }
    if command.subcommands.is_empty() && !listed.subcommands.is_empty() {
        (command.subcommands, command.runs_alone) = (listed.subcommands, true);
    }
    if !page.has_usage && command.subcommands.is_empty() {
        (command.positionals, command.forms) = (listed.positionals, listed.forms);
    }
    if page.is_foreign && command.subcommands.is_empty() && command.positionals.is_empty() {
        command.positionals.push(Positional::unnamed());
    }
    command.aliases.retain(|alias| !listed.aliases.contains(alias));
    command.aliases.splice(..0, listed.aliases);
    prefer_summary(&mut command, listed.summary);
    command.settings.everyday = listed.settings.everyday;
    *stub = Command { name: listed.name, hidden: listed.hidden, ..command };
}

/// Marks the nearest ancestor's declaration of `option` as global; false if there is none.
fn share(root: &mut Command, path: &[String], option: &Opt) -> bool {
    for depth in (0..path.len()).rev() {
        let mut declared =
            root.find_mut(&path[..depth]).into_iter().flat_map(|ancestor| &mut ancestor.options);
        if let Some(declared) = declared.find(|declared| declared.key() == option.key()) {
            let is_same = declared.arity == option.arity;
            (declared.global, declared.local) =
                (declared.global || is_same, declared.local && !is_same);
            return is_same;
        }
    }
    false
}

/// The parent's one line is written to be a summary, unless it was cut to fit.
fn prefer_summary(command: &mut Command, listed: String) {
    if listed.is_empty() || (listed.ends_with("...") && !command.summary.is_empty()) {
        return;
    }
    let own = std::mem::replace(&mut command.summary, listed);
    let plain = |text: &str| text.trim_end_matches('.').to_lowercase();
    let rest = own
        .strip_prefix(command.summary.as_str())
        .filter(|rest| rest.is_empty() || rest.starts_with('.') || command.summary.ends_with('.'))
        .map_or(&*own, |rest| rest.trim_start_matches(['.', ' ']));
    if !plain(&command.summary).starts_with(&plain(rest)) {
        command.description = format!("{rest}\n\n{}", command.description).trim().into();
    }
}

/// Settles what only the whole tree shows.
pub(super) fn finish(root: &mut Command, dialect: &Dialect) {
    if dialect.repeats_global_options {
        hoist(root, 0);
    }
    root.visit_mut(&mut |path, command| {
        // Work needs something to work on.
        if dialect.shows_every_group_runnable && command.positionals.is_empty() {
            command.runs_alone &=
                command.options.iter().any(|option| option.local && !option.hidden);
        }
        let is_root_group = path.is_empty() && !command.subcommands.is_empty();
        command.runs_alone |= is_root_group
            && (act_alone(&command.options) || dialect.is_handwritten && shares_its_page(command));
        // Run alone, such a group is its default command, and so takes the same options.
        if let Some(default) =
            command.default_command().filter(|_| command.runs_alone && dialect.is_handwritten)
        {
            let new = default
                .options
                .iter()
                .filter(|it| it.spellings().all(|flag| command.option(flag).is_none()));
            let new: Vec<_> = new.map(|it| Opt { local: true, ..it.clone() }).collect();
            command.options.extend(new);
        }
        let dialect = frameworks::of(command).map_or(dialect, |it| &it.dialect);
        let is_leaf = !command.is_group();
        if (is_leaf || command.runs_alone && !dialect.shows_every_group_runnable)
            && command.positionals.is_empty()
            && !command.unexplored
            && (!dialect.generates_usage || command.origins.is_empty())
        {
            command.positionals.push(Positional::unnamed());
        }
    });
}

/// Whether the commands asked so far repeat the root's help. They are then modes of one parser, which
/// may do without any.
fn shares_its_page(root: &Command) -> bool {
    let mut asked = root.subcommands.iter().filter(|sub| !sub.hidden && !sub.unexplored).peekable();
    asked.peek().is_some()
        && asked.all(|sub| sub.origins.is_empty())
        && root.options.iter().any(|it| !it.hidden)
}
/// Leaves to `group` each of its options that all its descendants repeat.
fn hoist(group: &mut Command, inherited: usize) {
    let inherited = inherited + group.options.iter().filter(|option| !option.hidden).count();
    if inherited > MAX_INHERITED {
        return;
    }
    for option in &mut group.options {
        let (mut explored, mut repeats) = (0, 0);
        let is_same = |other: &Opt| {
            other.flags == option.flags && other.arity == option.arity && other.help == option.help
        };
        for_descendants(&mut group.subcommands, &mut |command| {
            explored += usize::from(!command.origins.is_empty());
            repeats += usize::from(command.options.iter().any(is_same));
        });
        if repeats > 0 && repeats == explored {
            for_descendants(&mut group.subcommands, &mut |command| {
                command.options.retain(|other| !is_same(other))
            });
            (option.global, option.local) = (true, false);
        }
    }
    group.subcommands.iter_mut().for_each(|sub| hoist(sub, inherited));
}

fn for_descendants(commands: &mut [Command], visit: &mut impl FnMut(&mut Command)) {
    for command in commands {
        visit(command);
        for_descendants(&mut command.subcommands, visit);
    }
}
