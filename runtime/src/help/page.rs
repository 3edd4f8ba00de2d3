//! Reads one page of help. Nothing here does I/O, and any text gives a page.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::brackets::has_any;
use super::context::PageContext;
use super::definitions::Definitions;
use super::dialect::{Dialect, DotsApart, PageFacts};
use super::notation::Notation;
use super::options::PageOptions;
use super::pointer::Pointer;
use super::sections::{self, Section};
use super::topic::Topic;
use super::usage::{self, Block, UsageLine};
use super::{
    commands, examples, groups, hints, layout, loose_commands, modes, positionals, prose,
    value_lists,
};
use crate::model::{Command, DoubleDash, Hazard, Opt, Origin, Syntax};
use crate::secrets::HELP_MASK;

const MAX_SHARED_OPTIONS: usize = 20;

/// What one page says.
#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    /// The command, without a name. Its subcommands are stubs, and options that the page calls
    /// global are marked so.
    pub command: Command,
    pub dialect: &'static Dialect,
    pub pointers: Vec<Pointer>,
    /// Options of every command, from a page that this one points to.
    pub global_options: Vec<Opt>,
    /// The subcommands that only a long list of all commands names.
    pub minor_commands: Vec<String>,
    /// Hashes of its usage and options, with and without its commands, and of its whole text.
    pub fingerprints: [u64; 3],
    pub has_usage: bool,
    /// It has a list of options or of commands.
    pub has_lists: bool,
    /// Its usage shows that there are subcommands.
    pub expects_commands: bool,
    /// Its usage lines are those of some other command.
    pub is_foreign: bool,
    /// It lists or mentions a `help` command.
    pub offers_help_command: bool,
    /// It shows `help` after a command, as in `{ COMMAND | help }`.
    pub offers_trailing_help: bool,
    /// It is a manual page.
    pub is_manual: bool,
    /// It is the manual of a group above the command.
    pub is_manual_of_group: bool,
}

/// A page's lines, without their boxes and margins.
pub(crate) struct PageText {
    lines: Vec<layout::Line>,
    pub text: String,
}

impl PageText {
    pub fn new(printed: &str, context: &PageContext<'_>) -> Self {
        let lines = layout::lines(&context.with_one_word_name(printed));
        Self { text: layout::render(&lines), lines }
    }
}

impl Page {
    /// `syntax` is asked once the options are read, since a hand-written page shows its parser only in those.
    pub fn read(
        page: PageText,
        context: &PageContext<'_>,
        dialect: &'static Dialect,
        syntax: impl FnOnce(&Notation, &str) -> Syntax,
    ) -> Self {
        let PageText { mut lines, ref text } = page;
        let definitions = if dialect.is_handwritten {
            Definitions::take(&mut lines)
        } else {
            Definitions::default()
        };
        let block = Block::find(&lines, context, dialect).unwrap_or_default();
        lines[block.lines.clone()].fill(layout::Line::default());
        let mut sections = sections::split(&lines, block.margin, dialect);
        let paragraphs = prose::paragraphs(&sections, context, dialect);
        // A page that shows one of the user's settings may repeat it in an example.
        let examples =
            if text.contains(HELP_MASK) { Vec::new() } else { examples::read(&sections, context) };
        skip_authors_text(&mut sections, &block, dialect);
        let mut shown: Vec<&str> =
            block.forms.iter().filter_map(|form| usage::arguments(form, context)).collect();
        let is_foreign = shown.is_empty() && !block.forms.is_empty();
        if is_foreign {
            shown = block
                .forms
                .iter()
                .map(|form| usage::after_any_name(form, context.path.len()))
                .collect();
        }
        let mut options = PageOptions::read(&sections, dialect);
        definitions.flags().iter().for_each(|head| options.add_head(head, dialect));
        let has_entries = !options.is_empty();
        let forms: Vec<UsageLine> =
            shown.iter().map(|form| UsageLine::read(form, &options, dialect)).collect();
        let expects_commands = forms
            .iter()
            .any(|form| groups::command_place(form, dialect).is_some() || form.has_remainder);
        let list = commands::read(&sections, context, &options, dialect, expects_commands);
        let mut command = Command {
            subcommands: list.commands,
            default_subcommand: list.default,
            examples,
            ..Command::default()
        };
        groups::add_defined(&mut command, &forms, &definitions);
        let lacks_commands = expects_commands && !command.is_group() && !is_foreign;
        let loose =
            if lacks_commands { loose_commands::read(&sections, context) } else { Vec::new() };
        let may_have_more = !loose.is_empty();
        command.subcommands.extend(loose);
        // One line may be an echo of the request.
        let has_lists =
            (has_entries || !command.subcommands.is_empty()) && text.trim().contains('\n');
        (command.summary, command.description) = prose::divide(&paragraphs);
        command.aliases = prose::aliases(&sections, context);
        command.origins = vec![Origin::Help];
        command.syntax = syntax(&options.notation, text);
        command.syntax.optional_takes_next |=
            dialect.is_handwritten && options.has_detached_optional();
        read_syntax(&mut command.syntax, &block, &forms);
        read_forms(&mut command, &forms, &sections, &mut options, dialect);
        command.runs_alone |= may_have_more;
        // So many options are the root's own, though no usage line shows what it does with them.
        command.runs_alone |= forms.is_empty()
            && !command.subcommands.is_empty()
            && command.options.len() > MAX_SHARED_OPTIONS
            && context.path.is_empty();
        if !definitions.is_empty() && !context.path.is_empty() {
            groups::follow_grammar(&mut command, &forms);
        }
        if !dialect.generates_usage && !command.positionals.is_empty() {
            positionals::add_synopsis(&mut command, &forms);
        }
        if dialect.is_handwritten {
            command.doubtful_options = options.doubtful(text, &command);
        }
        let facts = PageFacts {
            command: &command,
            is_root: context.path.is_empty(),
            expects_commands,
            lists_commands: command.is_group(),
        };
        let mut pointers = (dialect.pointers)(&facts)
            .unwrap_or_else(|| hints::find(text, &facts, has_lists, context));
        pointers.extend(hints::group_behind(text, &forms, &facts));
        if context.path.is_empty() {
            pointers.extend(modes::lead_with_modes(&mut command, &options.modes));
        }
        Self {
            pointers,
            global_options: Vec::new(),
            minor_commands: Vec::new(),
            fingerprints: [
                fingerprint(&block, &command.options, &command.subcommands),
                fingerprint(&block, &command.options, &[]),
                hash_of(text),
            ],
            has_usage: !block.forms.is_empty(),
            offers_trailing_help: shown.iter().any(|form| form.contains("| help }"))
                || has_any(text, &["command> help'", "command> help\""]),
            offers_help_command: command.subcommand("help").is_some()
                || text.contains(&format!("{} help ", context.program)),
            is_manual: layout::is_manual(text),
            is_manual_of_group: layout::is_manual_of_group(text, context),
            command,
            dialect,
            has_lists,
            expects_commands,
            is_foreign,
        }
    }

    /// Whether it repeats a page that has these `fingerprints`, whatever errors precede it.
    pub fn repeats(&self, fingerprints: &[u64]) -> bool {
        let [contents, _, text] = &self.fingerprints;
        fingerprints.contains(contents) || fingerprints.contains(text)
    }

    /// Whether the text was help at all.
    pub fn is_help(&self) -> bool {
        self.has_usage || self.has_lists
    }
}

/// Adds what the usage lines show of how a line is read.
fn read_syntax(syntax: &mut Syntax, block: &Block, forms: &[UsageLine]) {
    if forms.iter().any(|form| form.ends_options)
        && !forms.iter().any(UsageLine::is_divided)
        && syntax.double_dash == DoubleDash::Unknown
    {
        syntax.double_dash = DoubleDash::EndsOptions;
    }
    if block.forms.iter().any(|form| {
        has_any(&form.to_lowercase(), &["[@file", "[@<file", "[@listfile", "[@argfile"])
    }) && !syntax.hazards.contains(&Hazard::ArgumentFile('@'))
    {
        syntax.hazards.push(Hazard::ArgumentFile('@'));
    }
    // `shop COMMAND1 [ARGS]... [COMMAND2 [ARGS]...]...`
    syntax.chains_commands =
        block.forms.iter().any(|form| form.contains("[COMMAND2 [ARGS]...]..."));
}
/// Drops the free text before the usage, where a library prints its own lists after it.
fn skip_authors_text(sections: &mut Vec<Section<'_>>, block: &Block, dialect: &Dialect) {
    let is_after = |section: &Section<'_>| section.start >= block.lines.end;
    let has_lists_after = sections.iter().any(|section| {
        is_after(section) && matches!(section.topic, Topic::Options | Topic::Commands)
    });
    if dialect.lists_follow_usage && has_lists_after {
        sections.retain(is_after);
    }
}

/// Completes `command` with its options, its positionals and the commands that only usage shows.
fn read_forms(
    command: &mut Command,
    forms: &[UsageLine],
    sections: &[Section<'_>],
    options: &mut PageOptions,
    dialect: &Dialect,
) {
    if dialect.dots_apart == DotsApart::Remainder {
        for name in groups::named_in_braces(forms) {
            if command.subcommand(name).is_none() {
                command.subcommands.push(commands::stub(name));
            }
        }
    }
    let is_guessing = command.subcommands.is_empty() && dialect.is_handwritten;
    let own_forms = is_guessing.then(|| groups::from_usage(command, forms, options)).flatten();
    let forms = own_forms.as_deref().unwrap_or(forms);

    // Some pages list their options in usage notation, under a heading of their own: `[--site <value>]`.
    let option_lines = sections
        .iter()
        .filter(|section| section.topic == Topic::Options)
        .flat_map(|section| section.lines);
    let bracketed =
        option_lines.filter(|line| line.text.starts_with("[-") && !line.text.contains("  "));
    let listed: Vec<UsageLine> =
        bracketed.map(|line| UsageLine::read(&line.text, options, dialect)).collect();
    for flag in forms.iter().chain(&listed).flat_map(|form| &form.flags) {
        options.add_from_usage(flag, dialect);
    }
    if let ([form], true) = (forms, dialect.generates_usage) {
        form.flags
            .iter()
            .filter(|flag| flag.required)
            .for_each(|flag| options.require(&flag.head.flags[0]));
    }
    command.options = options.clone().finish();
    value_lists::add(&mut command.options, sections);

    let rows = positionals::rows(sections, dialect);
    if own_forms.is_some() || !command.is_group() {
        positionals::apply(command, forms, &rows, options, dialect);
    } else {
        groups::apply(command, forms, &rows, options, dialect);
    }
}

fn fingerprint(usage: &Block, options: &[Opt], commands: &[Command]) -> u64 {
    let options: BTreeSet<&str> = options.iter().map(Opt::key).collect();
    let commands: Vec<&str> = commands.iter().map(|command| command.name.as_str()).collect();
    hash_of((&usage.forms, options, commands))
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
