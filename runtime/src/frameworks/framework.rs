//! All that we know about one framework, as one value.

use crate::enrich::Questions;
use crate::help::{Dialect, Notation};
use crate::model::{Command, Hazard, Program, Syntax};

/// A library that parses command lines, or a family of parsers that print and parse alike.
#[derive(Debug)]
pub(crate) struct Framework {
    /// What the model, the log, the readers and a spec file's `like` call it.
    pub name: &'static str,
    pub marks: Marks,
    /// How its parser reads a command line.
    pub syntax: fn() -> Syntax,
    /// What a program may have turned on without its help showing that.
    pub unseen_hazards: &'static [Hazard],
    pub dialect: Dialect,
    /// Fills the gaps in its help. Without this, the manual and sample values are tried.
    pub enrich: Option<fn(&mut Program, &Questions<'_>)>,
    /// The files that read its parser objects from inside a program, by their paths in `readers/`.
    pub reader: &'static [(&'static str, &'static str)],
    pub dump: Option<Dump>,
}

/// How a framework describes a whole program when it is asked to.
#[derive(Debug)]
pub(crate) struct Dump {
    /// Only the programs that this runs are asked.
    pub interpreter: &'static str,
    /// Whether the root's help shows that `args` print it.
    pub is_offered: fn(&str) -> bool,
    pub args: &'static [&'static str],
    /// The root, from what they printed.
    pub read: fn(&str) -> Option<Command>,
}

/// How a framework is told from its help.
#[derive(Debug)]
pub(crate) enum Marks {
    /// It is not: only its reader or dump tells it.
    None,
    /// By the fixed words that it prints.
    Words(fn(&str) -> bool),
    /// By the habits of pages that people write.
    Notation(fn(&Notation, &str) -> bool),
}

impl Framework {
    /// What a framework starts from: it is never recognised, and nothing is assumed of its parser.
    pub const BASE: Self = Self {
        name: "",
        marks: Marks::None,
        syntax: Syntax::default,
        unseen_hazards: &[],
        dialect: Dialect::LIBRARY,
        enrich: None,
        reader: &[],
        dump: None,
    };
}

/// Whether some line of `page` starts with `prefix`.
pub(super) fn has_line(page: &str, prefix: &str) -> bool {
    page.lines().any(|line| line.starts_with(prefix))
}

/// Embeds files of `readers/`, each with its path.
macro_rules! reader_files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/readers/", $path)))),*]
    };
}
