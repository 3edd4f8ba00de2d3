//! Options, commands, prose and examples from manual pages, for programs whose help is only a summary.

use std::cell::{LazyCell, RefCell};
use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::installation::Installation;
use super::man_path::ManPath;
use crate::enrich::{credit, is_known};
use crate::frameworks;
use crate::help::{
    Documented, PageContext, documented, documented_commands, overlap, split_caption,
    stands_for_command,
};
use crate::model::{Arity, Command, Opt, Origin, Position, Positional, Program, Repeat, is_short};
use crate::process::Launcher;

/// A page from elsewhere must share this many flags with help to count as this program's.
const MIN_SHARED_FLAGS: usize = 3;
/// A shorter name is the start of too many words to be taken for one of them.
const MIN_CUT_NAME_BYTES: usize = 3;
/// How much of an executable is searched for the names of its options.
const MAX_EXECUTABLE_BYTES: u64 = 64 << 20;

/// Adds what each command's page says, if there is a page and it agrees with help.
pub(super) fn enrich(program: &mut Program, launcher: &Launcher, installation: &Installation) {
    let man_path = ManPath::of(installation, launcher);
    let executable = LazyCell::new(|| installation.contents(MAX_EXECUTABLE_BYTES));
    // Related commands share hundreds of options, and each search may read megabytes.
    let searched = RefCell::new(HashMap::new());
    let is_in_executable = |word: &[u8]| {
        let search = || memmem::find(&executable, word).is_some();
        *searched.borrow_mut().entry(word.to_owned()).or_insert_with(search)
    };
    let base = program.fixed_path.clone();
    program.root.visit_mut(&mut |path, command| {
        // It was asked in vain, or only a manual names it.
        let has_no_help = (command.unexplored && !command.positionals.is_empty())
            || command.origins == [Origin::Manual];
        let path = [&base, path].concat();
        let Some(page) = (is_known(command) || has_no_help).then(|| man_path.page(&path)).flatten()
        else {
            return;
        };
        let context = PageContext { program: &page.program, path: &path, aliases: &[] };
        let documented = documented(&page.source, &context);
        let shown = || command.options.iter().filter(|it| !it.hidden).map(Opt::key);
        let may_have_words = page.is_own
            && (shown().next().is_none()
                || shown().filter(|it| !it.starts_with("--") && !is_short(it)).count() * 2
                    > shown().count());
        // The page may be for another version, or describe what this build leaves out.
        let exists = |option: &Opt| match option.key().strip_prefix("--") {
            Some(name) => is_in_executable(name.trim_start_matches("no-").as_bytes()),
            // A word with one dash may be a letter joined to its placeholder.
            None if !is_short(option.key()) => {
                may_have_words && is_in_executable(&option.key().as_bytes()[1..])
            }
            None => page.is_own,
        };
        let describes_it = agrees_with_help(command, &documented.options, page.is_own)
            || (page.is_own && agrees_with_executable(&documented.options, exists));
        if describes_it && has_no_help {
            adopt_synopsis(command, &documented.usage, &context);
        }
        // A subcommand's own page says what it is for, even if its options cannot be read.
        if describes_it || (page.is_own && !path.is_empty()) {
            add_prose(command, &documented, |sub| {
                man_path.page(&[&path[..], std::slice::from_ref(&sub.name)].concat()).is_some()
            });
        }
        if !describes_it {
            return;
        }
        let commands = if page.is_own && may_have_commands(command) {
            documented_commands(&page.source, command)
        } else {
            Vec::new()
        };
        if merge(command, documented, exists) || !commands.is_empty() {
            credit(command, &Origin::Manual);
        }
        if !commands.is_empty() && command.is_callable() {
            // Its positionals stood for these, and there may be more.
            command.take_word_list();
            command.runs_alone = true;
        }
        command.subcommands.extend(commands);
    });
    let Program { root, notes, .. } = program;
    notes.retain(|note| {
        root.find(&note.path)
            .is_none_or(|it| note.path.is_empty() || it.origins != [Origin::Manual])
    });
}

fn adopt_synopsis(command: &mut Command, usage: &str, context: &PageContext<'_>) {
    let page = frameworks::read_page(usage, context, None);
    if !page.has_usage || page.is_foreign {
        return;
    }
    let Command {
        description, options, mut positionals, forms, mut subcommands, runs_alone, ..
    } = page.command;
    for sub in &mut subcommands {
        (sub.unexplored, sub.origins) = (false, vec![Origin::Manual]);
    }
    if positionals.is_empty() && subcommands.is_empty() {
        positionals.push(Positional::unnamed());
    }
    *command = Command {
        description,
        options,
        positionals,
        forms,
        subcommands,
        runs_alone,
        unexplored: false,
        ..std::mem::take(command)
    };
    credit(command, &Origin::Manual);
}

/// Fills in the summaries and descriptions that help lacks, for `command` and those just below it.
fn add_prose(
    command: &mut Command,
    documented: &Documented,
    has_own_page: impl Fn(&Command) -> bool,
) {
    let description = if documented.is_shared { "" } else { &documented.description };
    describe(command, &documented.summary, description);
    let names: HashSet<_> = command.subcommands.iter().map(|sub| sub.name.clone()).collect();
    for sub in command.subcommands.iter_mut().filter(|sub| !has_own_page(sub)) {
        // A usage line may cut a name short: `del` for `delete`.
        let is_cut = |name: &str| {
            sub.name.len() >= MIN_CUT_NAME_BYTES
                && name.starts_with(&sub.name)
                && !name.contains('-')
                && !names.contains(name)
        };
        let mentions = || documented.mentions.iter();
        let named = mentions().find(|it| sub.answers_to(&it.name));
        if let Some(mention) = named.or_else(|| mentions().find(|it| is_cut(&it.name))) {
            let rest = mention
                .text
                .strip_prefix(&mention.summary)
                .filter(|_| sub.summary.is_empty() || sub.summary == mention.summary);
            describe(sub, &mention.summary, rest.unwrap_or(&mention.text));
        }
    }
}

fn describe(command: &mut Command, summary: &str, description: &str) {
    if command.summary.is_empty() {
        command.summary = summary.into();
    }
    let description = description
        .strip_prefix(&command.summary)
        .filter(|_| command.summary.ends_with('.'))
        .unwrap_or(description);
    let mut paragraphs = command.description.split("\n\n");
    if paragraphs.all(|it| it.is_empty() || it.starts_with("Arguments: ")) {
        let joined = format!("{}\n\n{}", command.description, description.trim());
        command.description = joined.trim().into();
    }
}

fn may_have_commands(command: &Command) -> bool {
    command.is_group()
        || command.positionals.first().is_some_and(|first| stands_for_command(&first.label))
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

/// Help outranks the page wherever it says anything. Returns whether an option changed.
fn merge(command: &mut Command, documented: Documented, exists: impl Fn(&Opt) -> bool) -> bool {
    let before = command.options.clone();
    let (mut unlisted, mut described) = (Vec::new(), HashSet::new());
    for option in documented.options {
        match command.options.iter_mut().find(|known| overlap(known, &option)) {
            Some(known) => {
                described.insert(option.help.clone());
                fill(known, option);
            }
            None if option.hidden => {}
            None => unlisted.push(option),
        }
    }
    // A group's page mixes in the options of its commands, unless they all share one parser.
    let has_one_parser = !command.is_group() || !before.iter().any(|it| !it.hidden);
    if has_one_parser {
        // A few extra options are ones that help omits on purpose.
        let rare = unlisted.len() <= before.len();
        if rare {
            // One that shares an entry with a known option may be another name for it.
            unlisted.retain(|it| {
                !documented.is_shared
                    && !described.contains(&it.help)
                    && !command.may_respell(it.key())
            });
        }
        command.options.extend(unlisted.into_iter().filter(exists).map(|it| Opt { rare, ..it }));
        command.fold_negations();
    }
    let is_mode = |it: &&mut Opt| {
        !it.hidden
            && it.position == Position::AsSent
            && documented.modes.iter().any(|mode| it.key() == mode)
    };
    command.options.iter_mut().filter(is_mode).for_each(|it| it.position = Position::First);
    let lines: HashSet<_> =
        command.examples.iter().map(|it| split_caption(it).0.to_owned()).collect();
    let is_new = |it: &String| !lines.contains(split_caption(it).0);
    command.examples.extend(documented.examples.into_iter().filter(is_new));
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
