//! Options and facts from manual pages, for programs whose help is only a summary.

use std::cell::LazyCell;

use memchr::memmem;

use super::installation::Installation;
use super::man_path::ManPath;
use crate::enrich::{credit, is_known};
use crate::help::{documented_options, overlap};
use crate::model::{Arity, Command, Opt, Origin, Program, Repeat};
use crate::process::Launcher;

/// A page from elsewhere must share this many flags with help to count as this program's.
const MIN_SHARED_FLAGS: usize = 3;
/// How much of an executable is searched for the names of its options.
const MAX_EXECUTABLE_BYTES: u64 = 64 << 20;

/// Adds what each command's page says, if there is a page and it agrees with help.
pub(super) fn enrich(program: &mut Program, launcher: &Launcher, installation: &Installation) {
    let man_path = ManPath::of(installation, launcher);
    let executable = LazyCell::new(|| installation.contents(MAX_EXECUTABLE_BYTES));
    let base = program.fixed_path.clone();
    program.root.visit_mut(&mut |path, command| {
        let path = [&base, path].concat();
        let Some(page) = is_known(command).then(|| man_path.page(&path)).flatten() else { return };
        let documented = documented_options(&page.source);
        // The page may be for another version, or describe what this build leaves out.
        let exists = |option: &Opt| match option.key().strip_prefix("--") {
            Some(name) => {
                memmem::find(&executable, name.trim_start_matches("no-").as_bytes()).is_some()
            }
            None => page.is_own,
        };
        let describes_it = agrees_with_help(command, &documented, page.is_own)
            || (page.is_own && agrees_with_executable(&documented, exists));
        if describes_it && merge(command, documented, exists) {
            credit(command, &Origin::Manual);
        }
    });
}

/// Whether the page documents most of the options that help shows.
fn agrees_with_help(command: &Command, documented: &[Opt], is_own: bool) -> bool {
    let shown: Vec<_> = command.options.iter().filter(|option| !option.hidden).collect();
    let shared =
        shown.iter().filter(|option| documented.iter().any(|other| overlap(option, other))).count();
    shared * 2 >= shown.len() && (is_own || shared >= MIN_SHARED_FLAGS)
}

/// Whether the page has many long flags, and the executable holds nearly all their names.
fn agrees_with_executable(documented: &[Opt], exists: impl Fn(&Opt) -> bool) -> bool {
    let long: Vec<_> = documented.iter().filter(|option| option.key().starts_with("--")).collect();
    long.len() >= 10 && long.iter().filter(|option| !exists(option)).count() <= long.len() / 10
}

/// Help outranks the page wherever it says anything. Returns whether the command changed.
fn merge(command: &mut Command, documented: Vec<Opt>, exists: impl Fn(&Opt) -> bool) -> bool {
    let before = command.options.clone();
    let mut unlisted = Vec::new();
    for option in documented {
        match command.options.iter_mut().find(|known| overlap(known, &option)) {
            Some(known) => fill(known, option),
            None if option.hidden => {}
            None => unlisted.push(option),
        }
    }
    // A few extra options are ones that help omits on purpose, and a group's page mixes in those
    // of its commands.
    let help_is_a_summary = unlisted.len() > before.len() && command.subcommands.is_empty();
    if help_is_a_summary {
        unlisted.retain(exists);
        command.options.append(&mut unlisted);
        command.fold_negations();
    }
    command.options != before
}

fn fill(known: &mut Opt, documented: Opt) {
    if known.help.is_empty() {
        known.help = documented.help;
    }
    let takes_one = known.arity == Arity::One && documented.arity == Arity::One;
    if takes_one && known.repeat == Repeat::Unknown && documented.repeat == Repeat::Yes {
        known.repeat = Repeat::Yes;
    }
}
