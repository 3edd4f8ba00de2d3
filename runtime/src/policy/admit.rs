//! Admits a command line, or refuses it.

use super::denials::Denials;
use super::fixed;
use super::reads::Read;
use crate::argv::{Author, LateArgs, Sent, Word, pinned_words};
use crate::model::{Command, CommandPath, ParsedLine, Position, ReadNeeds};
use crate::refusal::Refusal;
use crate::text::quoted;

/// What the owner and the author have ruled out, beyond the model's own settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    pub denials: Denials,
    /// The fixed arguments that go in front of every line.
    pub fixed_args: Vec<String>,
    pub late_args: Option<LateArgs>,
    /// Only commands that are declared read-only may run.
    pub declared_read_only: bool,
    /// The kernel can hold a call to being a read.
    pub confines_reads: bool,
}

/// Who wrote a line's words.
#[derive(Clone, Copy)]
pub(crate) enum Route<'a> {
    /// We did, for the command at `path`, but for any extra arguments.
    Typed { path: &'a [String] },
    /// The caller did.
    Hatch,
}

/// A line that may run. Only [`Policy::admit`] makes one, and no job starts without it.
#[derive(Debug)]
pub(crate) struct Admitted {
    fixed_args: Vec<String>,
    words: Vec<Word>,
    path: CommandPath,
    needs_approval: bool,
    may_destroy: bool,
    read: Option<ReadNeeds>,
}

impl Admitted {
    /// The owner's words in front of the call's.
    pub fn fixed_args(&self) -> &[String] {
        &self.fixed_args
    }

    /// The call's words, with any pinned options added.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// All the words after the launcher.
    pub fn all_args(&self) -> Vec<String> {
        [self.fixed_args.clone(), Word::texts(&self.words)].concat()
    }

    pub fn path(&self) -> &CommandPath {
        &self.path
    }

    /// What it needs, if it was admitted as a read.
    pub fn read(&self) -> Option<&ReadNeeds> {
        self.read.as_ref()
    }

    /// Whether it may run a command that is declared destructive.
    pub fn may_destroy(&self) -> bool {
        self.may_destroy
    }

    /// Whether the person must agree first.
    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }
}

impl Policy {
    pub fn admit(
        &self,
        root: &Command,
        words: Vec<Word>,
        route: Route<'_>,
    ) -> Result<Admitted, Refusal> {
        let args = Word::texts(&words);
        let line = ParsedLine::of(root, &args);
        let free_from =
            words.iter().position(|word| word.author == Author::Caller).unwrap_or(words.len());
        let needs_approval = self.check_commands(&line, &args, route, free_from)?;
        let (command, is_destructive) =
            (line.command(), |it: &Command| it.settings.is_destructive());
        let may_destroy = is_destructive(command)
            || match line.doubt {
                Some(doubt) => doubt >= free_from && any_below(command, &is_destructive),
                None => command.default_command().is_some_and(is_destructive),
            };
        let is_suspect = |index: usize| index >= free_from && words[index].author != Author::Owner;
        if free_from < args.len()
            && let Some((word, flag)) = self.denials.first_breach(&line, &args, is_suspect)
        {
            return Err(Refusal::forbidden(format!(
                "{} could set `{flag}`, which this server does not allow.",
                quoted(word)
            ))
            .hint("If it is a value, send it through a typed parameter."));
        }
        let (words, path) = match route {
            Route::Typed { path } => (words, path.into()),
            Route::Hatch => {
                (self.with_late_args(root, with_pins(&line, &args, words)?), line.path())
            }
        };
        Ok(Admitted {
            fixed_args: self.fixed_args.clone(),
            words,
            path,
            needs_approval,
            may_destroy,
            read: None,
        })
    }

    /// The last command of `chain` as a read, if it is one on this server.
    pub fn read<'a>(&self, chain: &[&'a Command]) -> Option<Read<'a>> {
        let settings = &chain[chain.len() - 1].settings;
        if !settings.may_read() || (settings.read.needs_sandbox && !self.confines_reads) {
            return None;
        }
        let late = self.late_args.iter().flat_map(|late| &late.words);
        let fixed: Vec<_> = self.fixed_args.iter().chain(late).cloned().collect();
        Some(Read::new(chain)).filter(|read| !read.is_exceeded_by(&fixed))
    }

    /// Makes a read of `line`, unless it may be more. `sent` is what a typed call set.
    pub fn admit_read(
        &self,
        root: &Command,
        line: &mut Admitted,
        sent: &[Sent],
    ) -> Result<(), Refusal> {
        let parsed = ParsedLine::of(root, &Word::texts(&line.words));
        let read = self.read(&parsed.chain).filter(|_| parsed.path() == line.path);
        let read =
            read.ok_or_else(|| Refusal::forbidden("That command is not declared to be a read."))?;
        read.check(&parsed, &line.words, sent)?;
        line.read = Some(read.needs());
        Ok(())
    }

    /// Adds the fixed arguments that do not go in front to a line that a caller wrote.
    fn with_late_args(&self, root: &Command, mut words: Vec<Word>) -> Vec<Word> {
        if let Some(late) = &self.late_args {
            let start = fixed::words_before_options(root, &Word::texts(&words));
            let at = if late.position == Position::Last { words.len() } else { start };
            words.splice(at..at, Word::all(&late.words, Author::Owner));
        }
        words
    }

    /// Whether anything below `root` is ruled out, pinned or to be confirmed.
    pub fn restricts(&self, root: &Command) -> bool {
        let is_guarded = |it: &Command| self.bars(it) || it.settings.confirm || has_pins(it);
        !self.denials.0.is_empty() || is_guarded(root) || any_below(root, &is_guarded)
    }

    /// Whether `command` itself is out of reach, whatever its ancestors are.
    pub fn bars(&self, command: &Command) -> bool {
        let is_undeclared = self.declared_read_only && !command.settings.may_read();
        command.settings.skip || (is_undeclared && command.is_callable())
    }

    /// Checks each command that the line selects or might select, and says whether to ask first.
    fn check_commands(
        &self,
        line: &ParsedLine<'_>,
        args: &[String],
        route: Route<'_>,
        free_from: usize,
    ) -> Result<bool, Refusal> {
        let command = line.command();
        let default = command.default_command();
        let selected = || line.chain.iter().copied().chain(default);
        if selected().any(|command| command.settings.skip) || self.bars(default.unwrap_or(command))
        {
            let name = selected()
                .skip(1)
                .map(|command| command.name.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            let name = if name.is_empty() { "itself".to_owned() } else { quoted(&name) };
            return Err(Refusal::forbidden(format!(
                "The command {name} is not available through this server."
            )));
        }
        if let Route::Typed { path, .. } = route
            && line.chain.len() - 1 > path.len()
            && (!command.settings.is_task || has_pins(command))
        {
            return Err(Refusal::forbidden(format!(
                "The arguments would run the subcommand `{}`.",
                command.name
            ))
            .hint("Call that instead."));
        }
        if let Some(pinned) = default.filter(|default| has_pins(default)) {
            return Err(Refusal::forbidden(format!(
                "This runs `{}`, which has a pinned argument, so use that command's own tool.",
                pinned.name
            )));
        }
        let mut needs_approval = selected().any(|command| command.settings.confirm);
        if let Some(doubt) = line.doubt {
            // A command that the caller's own words select would run without its pins.
            let is_free = doubt >= free_from;
            let is_guarded = |below: &Command| self.bars(below) || (is_free && has_pins(below));
            // An alias can stand for any command with any options.
            let may_hide_option = is_free
                && !command.syntax.commands_are_exact
                && self.denials.has_rule_within(&line.chain);
            if self.declared_read_only || may_hide_option || any_below(command, &is_guarded) {
                return Err(Refusal::forbidden(format!("Some commands or options are restricted, and {} makes it unclear which one this line runs.",
                    quoted(&args[doubt])
                )).hint("Name one command, in full, and put no unknown option before it."));
            }
            needs_approval |= any_below(command, &|below| below.settings.confirm);
        }
        Ok(needs_approval)
    }
}

pub(super) fn any_below(command: &Command, holds: &dyn Fn(&Command) -> bool) -> bool {
    command.subcommands.iter().any(|sub| holds(sub) || any_below(sub, holds))
}

fn has_pins(command: &Command) -> bool {
    command.options.iter().any(|option| option.pinned.is_some()) || has_pinned_positional(command)
}

fn has_pinned_positional(command: &Command) -> bool {
    command.positionals.iter().any(|positional| positional.pinned.is_some())
}

/// Adds each command's pinned options after its name, since leaving one out would override it.
fn with_pins(
    line: &ParsedLine<'_>,
    args: &[String],
    mut words: Vec<Word>,
) -> Result<Vec<Word>, Refusal> {
    let last = line.command();

    if line.chain.iter().any(|command| has_pinned_positional(command))
        || last.options.iter().any(|option| option.written_at.is_some())
    {
        return Err(Refusal::forbidden(
            "An argument of this command is pinned, so use the command's own tool.",
        ));
    }
    for (command, &start) in line.chain.iter().zip(&line.starts).rev() {
        let mut pinned: Vec<_> = command
            .options
            .iter()
            .filter(|option| {
                option.pinned.is_some() && (std::ptr::eq(*command, last) || !option.local)
            })
            .collect();
        pinned.sort_by_key(|option| option.position);
        for option in pinned.into_iter().rev() {
            let is_leading = option.position == Position::Leading;
            let skipped =
                if is_leading { 0 } else { fixed::words_before_options(command, &args[start..]) };
            words.splice(start + skipped..start + skipped, pinned_words(command, option)?);
        }
    }
    Ok(words)
}
