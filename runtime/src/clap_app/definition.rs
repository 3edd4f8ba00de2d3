//! The app as its author wrote it, and which command lines are ours rather than the app's.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use super::dry_parser::inert;
use super::metadata::Metadata;
use super::program_within::Outer;
use crate::cli::app_verbs;

const USUAL_WORD: &str = "mcp";
/// For an app that has an `mcp` command of its own.
const SPARE_WORD: &str = "mcp-cli";

#[derive(Clone)]
pub(super) struct Definition {
    pub command: Command,
    pub metadata: fn(&mut Metadata),
    pub chosen_word: Option<String>,
    pub serves_by_default: bool,
    /// Present if `command` is a plugin or an applet.
    pub outer: Option<Outer>,
    /// A plugin's own name, which may then stand before the verbs although it is a positional.
    pub plugin_word: Option<String>,
}

/// A command line that asks for one of our verbs.
pub(super) struct VerbRequest<'a> {
    /// The root's options, which every call then starts with.
    pub fixed_args: &'a [OsString],
    /// The verb and its arguments.
    pub verb_args: Vec<OsString>,
}

impl Definition {
    pub fn new(command: Command, metadata: fn(&mut Metadata)) -> Self {
        Self {
            command,
            metadata,
            chosen_word: None,
            serves_by_default: false,
            outer: None,
            plugin_word: None,
        }
    }

    /// What people call the app.
    pub fn name(&self) -> &str {
        let outer = self.outer.as_ref().map(|outer| outer.name.as_str());
        outer
            .or(self.plugin_word.as_deref())
            .or(self.command.get_bin_name())
            .unwrap_or(self.command.get_name())
    }

    /// What the derive recorded about `command`.
    pub fn own_metadata(&self) -> Metadata {
        let whole = Metadata::of(self.metadata);
        match &self.outer {
            Some(outer) => outer.own_metadata(whole),
            None => whole,
        }
    }

    /// Reads `args`, the words after the program's name, as the whole app would.
    pub fn parse(&self, args: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
        let whole = self.outer.as_ref().map_or(&self.command, |outer| &outer.command);
        let name = self.outer.iter().map(|outer| OsString::from(&outer.name));
        whole.clone().multicall(false).no_binary_name(true).try_get_matches_from(name.chain(args))
    }

    /// The matches of `command` among those of the whole app.
    pub fn own_part<'a>(&self, whole: &'a ArgMatches) -> &'a ArgMatches {
        whole.subcommand().filter(|_| self.outer.is_some()).map_or(whole, |(_, own)| own)
    }

    /// Whether `args` could ask for a verb. It is cheap, and may say yes wrongly.
    pub fn may_be_request(&self, args: &[OsString]) -> bool {
        let words = [USUAL_WORD, SPARE_WORD, self.verbs_word()];
        self.serves_by_default || args.iter().any(|arg| words.iter().any(|word| arg == word))
    }

    /// The word that leads to our verbs.
    pub fn verbs_word(&self) -> &str {
        match &self.chosen_word {
            Some(word) => word,
            None if self.command.find_subcommand(USUAL_WORD).is_some() => SPARE_WORD,
            None => USUAL_WORD,
        }
    }

    /// What `args`, the words after the program's name, ask of us. For a line of the app's own this
    /// is one pass over the words.
    pub fn request<'a>(&self, args: &'a [OsString]) -> Option<VerbRequest<'a>> {
        let word = self.verbs_word();
        let mentions = (0..args.len()).filter(|&at| args[at] == word || args[at] == USUAL_WORD);
        for at in mentions {
            if self.leads_to_verbs(args, at) {
                return Some(VerbRequest {
                    fixed_args: &args[..at],
                    verb_args: args[at + 1..].to_vec(),
                });
            }
        }
        (self.serves_by_default && self.only_configures(args))
            .then(|| VerbRequest { fixed_args: args, verb_args: vec!["serve".into()] })
    }

    fn leads_to_verbs(&self, args: &[OsString], at: usize) -> bool {
        let next = args.get(at + 1);
        let names_a_verb = || next.is_some_and(|next| app_verbs().find_subcommand(next).is_some());
        let is_meant = if args[at] != self.verbs_word() {
            // The app's own `mcp` command keeps every line that it accepts.
            self.chosen_word.is_none()
                && names_a_verb()
                && self.reader().try_get_matches_from(args).is_err_and(|error| error.use_stderr())
        } else if self.command.get_positionals().next().is_some() {
            // On its own, the word is as good a value as any other.
            names_a_verb() || next.is_some_and(|next| next == "--help" || next == "-h")
        } else {
            true
        };
        is_meant && (at == 0 || self.read_options(self.reader(), &args[..at]).is_ok())
    }

    fn only_configures(&self, args: &[OsString]) -> bool {
        let Some(first) = args.first() else { return true };
        first.as_encoded_bytes().starts_with(b"-")
            && self.read_options(self.reader(), args).is_ok_and(|matches| {
                let metadata = self.own_metadata();
                given(&self.command, &matches)
                    .all(|arg| metadata.find_field(arg.get_id()).is_some_and(|field| field.config))
            })
    }

    fn reader(&self) -> Command {
        inert(self.command.clone()).multicall(false).no_binary_name(true)
    }

    /// Reads `args` as options of the root and nothing else, with `parser`, a copy of the app's
    /// command. Nothing is required.
    pub fn read_options(
        &self,
        parser: Command,
        args: &[OsString],
    ) -> Result<ArgMatches, clap::Error> {
        // Clap drops the requirements only if a subcommand follows, and no real word holds NUL.
        const END: &str = "\0";
        let mut parser = parser
            .no_binary_name(true)
            .disable_help_subcommand(true)
            .args_conflicts_with_subcommands(false)
            .subcommand_negates_reqs(true)
            .subcommand(Command::new(END).hide(true));
        let matches = parser.try_get_matches_from_mut(args.iter().chain([&END.into()]))?;
        let positionals = given(&parser, &matches).filter(|arg| arg.is_positional());
        let words = positionals.flat_map(|arg| matches.get_raw(arg.get_id().as_str())).flatten();
        if matches.subcommand_name() != Some(END)
            || words.count() > usize::from(self.plugin_word.is_some())
        {
            let message = "only options may stand before the `mcp` command";
            return Err(clap::Error::raw(ErrorKind::UnknownArgument, message));
        }
        Ok(matches)
    }

    /// The help that `error` is about, with our verbs in it; or else `error` itself.
    ///
    /// They are added only now, since a subcommand would change how the app's lines are read.
    pub fn with_verbs_in_help(&self, error: clap::Error, argv: &[OsString]) -> clap::Error {
        let is_help = |error: &clap::Error| {
            use ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};
            matches!(error.kind(), DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand)
        };
        let word = self.verbs_word();
        let may_ask_about_us =
            error.kind() == ErrorKind::InvalidSubcommand && argv.iter().any(|arg| arg == word);
        if !(is_help(&error) || may_ask_about_us)
            || self.command.is_multicall_set()
            || self.command.find_subcommand(word).is_some()
        {
            return error;
        }
        let mut helper = inert(self.command.clone());
        if !helper.has_subcommands() {
            helper = helper.args_conflicts_with_subcommands(true);
        }
        let helper = helper.subcommand(app_verbs().name(word.to_owned()));
        helper.try_get_matches_from(argv).err().filter(is_help).unwrap_or(error)
    }
}

/// The arguments of `command` that were on the command line.
pub(super) fn given<'a>(
    command: &'a Command,
    matches: &ArgMatches,
) -> impl Iterator<Item = &'a Arg> {
    command
        .get_arguments()
        .filter(|arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine))
}
