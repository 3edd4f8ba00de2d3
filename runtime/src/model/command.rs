use serde::{Deserialize, Serialize};

use super::form::Form;
use super::is_default;
use super::option::Opt;
use super::order::{Position, Sequence};
use super::path::CommandPath;
use super::positional::Positional;
use super::settings::Settings;
use super::syntax::Syntax;
use super::tasks::TaskList;

/// Past this many, inherited options would bury a command's own, so they are not usually listed.
pub(crate) const MAX_INHERITED: usize = 40;

/// All that a source learned about a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Program {
    /// The command that the launcher and the fixed arguments lead to.
    #[serde(skip_serializing_if = "is_default")]
    pub root: Command,
    /// How many of the fixed arguments it takes to reach `root`: 1 for `gh -- pr --repo x`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) fixed_path_len: usize,
    /// The names of the commands among those.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) fixed_path: Vec<String>,
    /// The built-in profile that corrected it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) profile: Option<String>,
    /// The commands to list when all cannot be, as a profile or a spec file names them.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) everyday: Option<Vec<CommandPath>>,
    /// The commands that its profile declares to be reads, whether or not they are learned yet.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) profile_reads: Vec<CommandPath>,
    /// The same for those that it declares destructive.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) profile_destructive: Vec<CommandPath>,
    /// Where a project keeps the tasks that it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) tasks: Option<TaskList>,
    /// Why it was learned without a sandbox, and so with fewer questions.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) unconfined: Option<String>,
    /// What it said in place of help. That may quote the user's files, so only `inspect` shows it.
    #[serde(skip)]
    pub(crate) own_error: Option<String>,
    /// What the source could not understand.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Note>,
}

impl Program {
    /// A copy with another root, made without copying its own.
    pub(crate) fn with_root(&self, root: Command) -> Self {
        Self {
            root,
            fixed_path_len: self.fixed_path_len,
            fixed_path: self.fixed_path.clone(),
            profile: self.profile.clone(),
            everyday: self.everyday.clone(),
            profile_reads: self.profile_reads.clone(),
            profile_destructive: self.profile_destructive.clone(),
            tasks: self.tasks.clone(),
            unconfined: self.unconfined.clone(),
            own_error: self.own_error.clone(),
            notes: self.notes.clone(),
        }
    }
    /// The words that lead to the root of the program called `name`, without any options.
    pub(crate) fn prefix(&self, name: &str) -> Vec<String> {
        [&[name.to_owned()], &self.fixed_path[..]].concat()
    }
}

/// Something that a source could not understand, or chose to leave out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// The command it concerns; empty for the root.
    pub path: Vec<String>,
    /// What happened, for the program's owner to read.
    pub message: String,
}

/// Where a command's facts came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// The parser objects of the named framework.
    Parser(String),
    /// Help text.
    Help,
    /// A completion script or protocol.
    Completions,
    /// A manual page.
    Manual,
    /// The parser's complaints about sample values.
    Errors,
    /// A built-in profile.
    Profile,
    /// A spec file.
    Spec,
}

/// A constraint that a flat schema cannot express. Members are [`Opt::key`]s or positional labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// No two of these may be given together.
    AtMostOne(Vec<String>),
    /// One of these, or more, must be given.
    AtLeastOne(Vec<String>),
}

/// A command, or a group of commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Command {
    /// The word that selects it.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Other words that select it.
    #[serde(skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// One line on what it does.
    #[serde(skip_serializing_if = "is_default")]
    pub summary: String,
    /// Further prose, without the summary.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Command lines from its help or manual, each starting with the program.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) examples: Vec<String>,
    /// The options declared here; those of its ancestors are not repeated.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<Opt>,
    /// Flags of which help does not show whether they exist, or take a value, until the parser is asked.
    #[serde(skip)]
    pub(crate) doubtful_options: Vec<Opt>,
    /// Its positional arguments, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub positionals: Vec<Positional>,
    /// Its usage lines, where they say more than the positionals do. The first that fits decides.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) forms: Vec<Form>,
    /// Sets of positionals, by label, that its owner declared to be accepted without earlier ones.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) accepted_sets: Vec<Vec<String>>,
    /// The options whose order carries meaning.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) sequences: Vec<Sequence>,
    /// Constraints between its parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    /// The commands below it.
    #[serde(skip_serializing_if = "is_default")]
    pub subcommands: Vec<Command>,
    /// The subcommand that runs when none is named.
    #[serde(skip_serializing_if = "is_default")]
    pub default_subcommand: Option<String>,
    /// The commands that it runs too, whose exclusion or confirmation therefore covers it.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) runs: Vec<CommandPath>,
    /// A group that also does work of its own when no subcommand is named.
    #[serde(skip_serializing_if = "is_default")]
    pub runs_alone: bool,
    /// Accepted by the program but not advertised, so it gets no tool.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Known only by its name so far: not probed yet, excluded, or not understood.
    #[serde(skip_serializing_if = "is_default")]
    pub unexplored: bool,
    /// The arguments that print its help, with the command's own path; empty for `PATH --help`.
    #[serde(skip_serializing_if = "is_default")]
    pub help_args: Vec<String>,
    /// How its parser reads a command line.
    #[serde(skip_serializing_if = "is_default")]
    pub syntax: Syntax,
    /// What its author or owner declared about its tool.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// The framework that printed its help, if that was read and could be told.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) framework: Option<String>,
    /// Where these facts came from.
    #[serde(skip_serializing_if = "is_default")]
    pub origins: Vec<Origin>,
}

impl Command {
    /// A command with nothing but a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A copy with other subcommands, made without copying its own.
    pub(crate) fn with_subcommands(&self, subcommands: Vec<Self>) -> Self {
        Self {
            name: self.name.clone(),
            aliases: self.aliases.clone(),
            summary: self.summary.clone(),
            description: self.description.clone(),
            examples: self.examples.clone(),
            options: self.options.clone(),
            doubtful_options: self.doubtful_options.clone(),
            positionals: self.positionals.clone(),
            forms: self.forms.clone(),
            accepted_sets: self.accepted_sets.clone(),
            sequences: self.sequences.clone(),
            rules: self.rules.clone(),
            subcommands,
            default_subcommand: self.default_subcommand.clone(),
            runs: self.runs.clone(),
            runs_alone: self.runs_alone,
            hidden: self.hidden,
            unexplored: self.unexplored,
            help_args: self.help_args.clone(),
            syntax: self.syntax.clone(),
            settings: self.settings.clone(),
            framework: self.framework.clone(),
            origins: self.origins.clone(),
        }
    }
    /// Whether `word` is its name or one of its aliases.
    pub fn answers_to(&self, word: &str) -> bool {
        self.name == word || self.aliases.iter().any(|alias| alias == word)
    }

    /// The subcommand that `word` selects. A name wins over another command's alias.
    pub fn subcommand(&self, word: &str) -> Option<&Self> {
        self.subcommand_index(word).map(|index| &self.subcommands[index])
    }

    pub(crate) fn subcommand_index(&self, word: &str) -> Option<usize> {
        let by_name = self.subcommands.iter().position(|sub| sub.name == word);
        by_name.or_else(|| self.subcommands.iter().position(|sub| sub.answers_to(word)))
    }

    /// The subcommand that runs when none is named.
    pub(crate) fn default_command(&self) -> Option<&Self> {
        self.subcommand(self.default_subcommand.as_ref()?)
    }

    /// The descendant that the words of `path` select.
    pub fn find(&self, path: &[impl AsRef<str>]) -> Option<&Self> {
        path.iter().try_fold(self, |command, word| command.subcommand(word.as_ref()))
    }

    /// This command, and each below it that the words of `path` select, as far as they select any.
    pub(crate) fn chain(&self, path: &[String]) -> Vec<&Self> {
        let mut words = path.iter();
        std::iter::successors(Some(self), |command| command.subcommand(words.next()?)).collect()
    }

    /// Like [`find`](Self::find), for changing it.
    pub fn find_mut(&mut self, path: &[impl AsRef<str>]) -> Option<&mut Self> {
        path.iter().try_fold(self, |command, word| {
            let index = command.subcommand_index(word.as_ref())?;
            Some(&mut command.subcommands[index])
        })
    }

    /// This command, and each below it down to the one at `place`: an index among siblings for each level.
    pub(crate) fn chain_to(&self, place: &[usize]) -> Vec<&Self> {
        let mut indices = place.iter();
        std::iter::successors(Some(self), |command| command.subcommands.get(*indices.next()?))
            .collect()
    }

    /// The option declared here that `flag` spells, turns off or is an alias of.
    pub fn option(&self, flag: &str) -> Option<&Opt> {
        self.options.iter().find(|option| option.spellings().any(|known| known == flag))
    }

    /// Whether one of its own options or positionals has this flag or label.
    pub(crate) fn has_parameter(&self, name: &str) -> bool {
        self.option(name).is_some() || self.positionals.iter().any(|it| it.label == name)
    }
    /// This command, and each below it that is neither hidden nor skipped.
    pub(crate) fn offered(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let command = pending.pop()?;
            pending
                .extend(command.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip));
            Some(command)
        })
    }

    /// Whether it has a subcommand that is not hidden.
    pub(crate) fn is_group(&self) -> bool {
        self.subcommands.iter().any(|sub| !sub.hidden)
    }

    /// Whether a project's tasks are among its subcommands.
    pub(crate) fn has_tasks(&self) -> bool {
        self.subcommands.iter().any(|sub| sub.settings.is_task)
    }
    /// Whether calling it does work, rather than only ask for a subcommand.
    pub fn is_callable(&self) -> bool {
        self.runs_alone || !self.is_group()
    }

    /// Whether its facts were read from its parser's own objects, and so are no guesses.
    pub(crate) fn is_exact(&self) -> bool {
        self.origins.iter().any(|origin| matches!(origin, Origin::Parser(_)))
    }

    /// Whether its arguments are known well enough to have parameters of their own.
    pub(crate) fn is_understood(&self) -> bool {
        !self.unexplored && !self.positionals.iter().any(Positional::is_word_list)
    }

    /// Whether its parser may take `flag` for one of its options, cut short or with other hyphens. As an
    /// option of its own, such a flag would escape the rules for the other.
    pub(crate) fn may_respell(&self, flag: &str) -> bool {
        let letters = flag.replace('-', "");
        let mut known =
            self.options.iter().flat_map(Opt::spellings).filter(|it| it.starts_with("--"));
        flag.starts_with("--")
            && known.any(|it| it.starts_with(flag) || it.replace('-', "") == letters)
    }
    /// Replaces what is known of its positionals by a list of words.
    pub(crate) fn take_word_list(&mut self) {
        self.positionals = vec![Positional::word_list()];
        self.forms.clear();
        self.accepted_sets.clear();
    }
    /// Whether its `option` takes effect when written before any other option.
    pub(crate) fn accepts_ahead_of_options(&self, option: &Opt) -> bool {
        option.position <= Position::AsSent
            && self.sequences.iter().all(|sequence| sequence.position >= option.position)
    }

    /// Calls `visit` with this command and each descendant, parents first, with the path to each.
    pub(crate) fn visit<'a>(&'a self, visit: &mut impl FnMut(&[String], &'a Self)) {
        let mut pending = vec![(Vec::new(), self)];
        while let Some((path, command)) = pending.pop() {
            visit(&path, command);
            let below =
                |sub: &'a Self| ([&path[..], std::slice::from_ref(&sub.name)].concat(), sub);
            pending.extend(command.subcommands.iter().rev().map(below));
        }
    }

    /// Calls `visit` with this command and each descendant, parents first, for changing them.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&[String], &mut Self)) {
        fn descend(
            command: &mut Command,
            path: &mut Vec<String>,
            visit: &mut impl FnMut(&[String], &mut Command),
        ) {
            visit(path, command);
            for sub in &mut command.subcommands {
                path.push(sub.name.clone());
                descend(sub, path, visit);
                path.pop();
            }
        }
        descend(self, &mut Vec::new(), visit);
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Parser(framework) => write!(out, "{framework} parser"),
            Self::Help => out.write_str("help"),
            Self::Completions => out.write_str("completions"),
            Self::Manual => out.write_str("manual"),
            Self::Errors => out.write_str("parser errors"),
            Self::Profile => out.write_str("profile"),
            Self::Spec => out.write_str("spec file"),
        }
    }
}
