//! What the derive records about a type: its settings, and the facts that clap forgets.

use clap::builder::Str;
use clap::{ArgMatches, Id};
use serde_json::Value;

use super::handler::Handler;
use crate::model::Settings;

/// Schemas are made only when serving.
pub(super) type MakeSchema = fn() -> Value;

/// One command, gathered from every type that contributes to it.
#[derive(Default)]
pub struct Metadata {
    pub settings: Settings,
    pub output: Option<MakeSchema>,
    pub pins: Vec<&'static str>,
    pub handler: Option<Handler>,
    pub skip_external: bool,
    /// The enum of this command's subcommands, if it has settings of its own.
    pub enum_with_settings: Option<&'static str>,
    /// Likewise for an enum that supplies only some of them.
    pub(super) flattened_with_settings: Option<&'static str>,
    pub(super) fields: Vec<(Id, Field)>,
    pub(super) subcommands: Vec<(Str, Metadata)>,
    /// The paths of the contributing types that have the derive.
    pub(super) derived_types: Vec<&'static str>,
    /// The names of those that lack it, and so hide whatever they contain.
    pub(super) foreign_types: Vec<&'static str>,
}

/// One argument.
#[derive(Default)]
pub struct Field {
    pub skip: bool,
    pub config: bool,
    pub secret: bool,
    pub more_than_read: bool,
    pub name: Option<&'static str>,
    pub description: Option<String>,
    pub pin: Option<Pin>,
    pub schema: Option<MakeSchema>,
    pub grammar: Grammar,
}

#[derive(Clone, Copy)]
pub enum Pin {
    Flag,
    Value(&'static str),
}

/// Which words an argument's value parser accepts.
#[derive(Default)]
pub enum Grammar {
    #[default]
    Unknown,
    /// Those of the parser that clap picks for the field's type.
    Standard { least: Option<i128>, greatest: Option<i128>, type_schema: Option<MakeSchema> },
    /// Whatever the author's own parser does.
    Custom,
}

impl Metadata {
    pub(super) fn of(fill: fn(&mut Self)) -> Self {
        let mut metadata = Self::default();
        fill(&mut metadata);
        metadata
    }

    pub fn note_type(&mut self, path: &'static str) {
        self.derived_types.push(path);
    }

    /// Says that the enum which has just been outlined is flattened into another.
    pub fn note_flattened(&mut self) {
        self.flattened_with_settings =
            self.flattened_with_settings.or(self.enum_with_settings.take());
    }

    /// `read_only` and `destructive` answer one question, so a variant's answer replaces both.
    pub fn forget_effect(&mut self) {
        let annotations = &mut self.settings.annotations;
        (annotations.read_only, annotations.destructive) = (None, None);
    }

    pub fn field(&mut self, id: impl Into<Id>) -> &mut Field {
        entry(&mut self.fields, id.into())
    }

    pub fn subcommand(&mut self, name: impl Into<Str>) -> &mut Self {
        entry(&mut self.subcommands, name.into())
    }

    /// Changes each argument that `T` adds, whether or not `T` has the derive.
    pub fn each_field_of<T: clap::Args>(&mut self, change: fn(&mut Field)) {
        for arg in T::augment_args(clap::Command::new("")).get_arguments() {
            change(self.field(arg.get_id().clone()));
        }
    }

    pub(super) fn find_field(&self, id: &Id) -> Option<&Field> {
        self.fields.iter().find(|(known, _)| known == id).map(|(_, field)| field)
    }

    pub(super) fn find_subcommand(&self, name: &str) -> Option<&Self> {
        self.subcommands.iter().find(|(known, _)| known == name).map(|(_, metadata)| metadata)
    }

    pub(super) fn has_handler(&self) -> bool {
        self.handler.is_some() || self.subcommands.iter().any(|(_, inner)| inner.has_handler())
    }

    /// The all_metadata from this one down `path`, as far as the derive saw.
    pub(super) fn along<'a>(&'a self, path: &[String]) -> impl Iterator<Item = &'a Self> {
        let mut names = path.iter();
        std::iter::successors(Some(self), move |metadata| metadata.find_subcommand(names.next()?))
    }

    /// The innermost handler of a parsed line, and the matches of the command that it is on.
    pub(super) fn handler_of<'a>(
        &'a self,
        matches: &'a ArgMatches,
    ) -> Option<(&'a Handler, &'a ArgMatches)> {
        let inner = matches
            .subcommand()
            .and_then(|(name, matches)| self.find_subcommand(name)?.handler_of(matches));
        inner.or_else(|| Some((self.handler.as_ref()?, matches)))
    }
}

impl Field {
    pub(super) fn has_settings(&self) -> bool {
        let Self {
            skip,
            config,
            secret,
            more_than_read,
            name,
            description,
            pin,
            schema,
            grammar: _,
        } = self;
        [*skip, *config, *secret, *more_than_read].contains(&true)
            || name.is_some()
            || description.is_some()
            || pin.is_some()
            || schema.is_some()
    }
}

fn entry<K: PartialEq, V: Default>(entries: &mut Vec<(K, V)>, key: K) -> &mut V {
    let index = entries.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        entries.push((key, V::default()));
        entries.len() - 1
    });
    &mut entries[index].1
}
