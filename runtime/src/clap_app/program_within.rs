//! A subcommand that people know as a program of its own: a cargo plugin, or a multicall app's applet.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};

use super::definition::Definition;
use super::metadata::Metadata;
use crate::Error;
use crate::model::Settings;

/// The app around such a subcommand.
#[derive(Clone)]
pub(super) struct Outer {
    pub command: Command,
    /// The subcommand's.
    pub name: String,
}

/// How a copy of this executable is made to run the app.
#[derive(Default)]
pub(super) struct Selection {
    /// Its first arguments.
    pub words: Vec<String>,
    /// The name to call it by.
    pub applet: Option<String>,
    /// `words` is the one word that cargo puts in front.
    pub is_plugin: bool,
}

impl Definition {
    /// The name of the plugin or applet that `argv` starts, and `argv` from that name on.
    pub fn program_started_by<'a>(&self, argv: &'a [OsString]) -> Option<(String, &'a [OsString])> {
        let (root, stem) = (&self.command, Path::new(argv.first()?).file_stem()?);
        if root.is_multicall_set() {
            return Some((root.find_subcommand(stem)?.get_name().to_owned(), argv));
        }
        // Cargo runs `cargo-thing thing ...`. A person may leave that word out before `mcp`.
        let named = argv.get(1).and_then(|word| root.find_subcommand(word));
        let only = root.get_subcommands().next().filter(|_| root.get_subcommands().count() == 1);
        let plugin = named.or(only)?.get_name();
        let is_called_cargo = [root.get_bin_name(), Some(root.get_name())].contains(&Some("cargo"));
        let is_plugin = root.get_arguments().all(Arg::is_global_set)
            && (self.is_plugin_called(plugin, argv) || (is_called_cargo && only.is_some()));
        is_plugin.then(|| (plugin.to_owned(), &argv[usize::from(named.is_some())..]))
    }

    /// The word that cargo put in front, for a plugin that takes it as its first positional.
    pub fn plugin_word_in(&self, argv: &[OsString]) -> Option<String> {
        let word = argv.get(1)?.to_str()?;
        (self.is_plugin_called(word, argv) && self.command.find_subcommand(word).is_none())
            .then(|| word.to_owned())
    }

    /// What the process was given in front of `argv`, as the `thing` of `cargo-thing thing`.
    pub fn words_removed_from(&self, argv: &[OsString]) -> Vec<OsString> {
        let given = Vec::from_iter(std::env::args_os());
        let (own, kept) = (given.get(1..).unwrap_or_default(), argv.get(1..).unwrap_or_default());
        let removed = own.strip_suffix(kept).unwrap_or_default();
        // An `argv` that the app made up has no words in common with the process's.
        let is_cut_from_given = !kept.is_empty()
            || removed.last() == argv.first()
            || matches!(removed, [word] if self.is_plugin_called(&word.to_string_lossy(), &given));
        if is_cut_from_given { removed.to_vec() } else { Vec::new() }
    }

    /// `removed` is what [`Self::words_removed_from`] found.
    pub fn selection(&self, removed: Vec<String>) -> Selection {
        let mut selection = Selection { words: removed, ..Selection::default() };
        match &self.outer {
            Some(outer) if outer.command.is_multicall_set() => {
                selection.applet = Some(outer.name.clone())
            }
            Some(outer) => selection.words.push(outer.name.clone()),
            None => {}
        }
        let program = Vec::from_iter(std::env::args_os().take(1));
        selection.is_plugin = matches!(&selection.words[..], [word]
            if self.outer.as_ref().is_some_and(|outer| outer.name == *word) || self.is_plugin_called(word, &program));
        selection
    }

    fn is_plugin_called(&self, word: &str, argv: &[OsString]) -> bool {
        let file = argv.first().and_then(|path| Path::new(path).file_stem()?.to_str());
        let names = [self.command.get_bin_name(), Some(self.command.get_name()), file];
        names.into_iter().flatten().any(|name| name.strip_prefix("cargo-") == Some(word))
    }

    /// The subcommand as a whole app. It is built, so it has all that the root hands down.
    pub fn narrowed_to(&self, name: &str) -> Self {
        let mut built = self.command.clone();
        built.build();
        let command = built.find_subcommand(name).expect("the name is a subcommand's").clone();
        let outer = Outer { command: self.command.clone(), name: name.to_owned() };
        Self { command, outer: Some(outer), ..self.clone() }
    }
}

impl Outer {
    /// The subcommand's part of `whole`, the app's metadata.
    pub fn own_metadata(&self, mut whole: Metadata) -> Metadata {
        let found = whole.subcommands.into_iter().find(|(name, _)| *name == self.name);
        let mut own = found.map(|(_, own)| own).unwrap_or_default();
        whole.fields.retain(|(id, _)| own.find_field(id).is_none());
        own.fields.append(&mut whole.fields);
        own.derived_types.append(&mut whole.derived_types);
        own.foreign_types.append(&mut whole.foreign_types);
        own
    }

    /// Refuses settings on the root, which is not served.
    pub fn check(&self, whole: &Metadata) -> Result<(), Error> {
        let Metadata { settings, pins, output, handler, .. } = whole;
        if *settings == Settings::default()
            && pins.is_empty()
            && output.is_none()
            && handler.is_none()
        {
            return Ok(());
        }
        Err(Error::new(format!(
            "only `{}` is served, so #[mcp] on the root cannot apply",
            self.name
        ))
        .hint("move the settings to that variant"))
    }
}
