//! The libraries and notations in which programs are written. Shared code asks a [`Framework`]
//! about its traits, and names none.

#[macro_use]
mod framework;

use crate::help::{Dialect, Page, PageContext, PageText};
use crate::model::{Command, Syntax};
pub(crate) use framework::{Framework, Marks};

macro_rules! frameworks {
    ($($module:ident,)*) => {
        $(mod $module;)*

        /// In the order in which they are tried.
        pub(crate) const ALL: &[&Framework] = &[$(&$module::FRAMEWORK),*];
        /// Apart from the table, so that an app that only derives links no more than these.
        const PRESETS: &[(&str, fn() -> Syntax)] = &[$(($module::FRAMEWORK.name, $module::FRAMEWORK.syntax)),*];
        pub(crate) const NAMES: &[&str] = &[$($module::FRAMEWORK.name),*];
    };
}

// A page goes to the first whose marks it has, so looser marks come later.
frameworks![
    click,
    oclif,
    urfave,
    fire,
    kingpin,
    cleo,
    commander,
    cac,
    yargs,
    thor,
    argparse,
    optparse,
    picocli,
    fang,
    cobra,
    bpaf,
    clap,
    go_flag,
    getopt,
    parse_options,
    absl,
    awscli,
    cyclopts,
    django,
    knack,
    symfony,
];

/// How the parser of the framework with this name reads a command line.
pub(crate) fn preset(name: &str) -> Option<Syntax> {
    PRESETS.iter().find(|(known, _)| *known == name).map(|(_, syntax)| syntax())
}

/// The framework whose help `command` was read from.
pub(crate) fn of(command: &Command) -> Option<&'static Framework> {
    ALL.iter().copied().find(|framework| command.framework.as_deref() == Some(framework.name))
}

/// Reads a page in the dialect of the library that printed it, which is its `parent`'s unless it shows another.
pub(crate) fn read_page(
    printed: &str,
    context: &PageContext<'_>,
    parent: Option<&'static Framework>,
) -> Page {
    let page = PageText::new(printed, context);
    let by_words =
        ALL.iter().copied().find(|it| matches!(it.marks, Marks::Words(marks) if marks(&page.text)));
    let mut found = by_words.or(parent.filter(|parent| !parent.dialect.is_handwritten));
    let dialect = found.map_or(&Dialect::HANDWRITTEN, |library| &library.dialect);
    let mut page = Page::read(page, context, dialect, |notation, text| {
        let has_habits =
            |it: &&Framework| matches!(it.marks, Marks::Notation(marks) if marks(notation, text));
        found = found.or_else(|| ALL.iter().copied().find(has_habits));
        let Some(framework) = found else { return notation.implied_syntax(text) };
        let mut syntax = (framework.syntax)();
        syntax.hazards.extend_from_slice(framework.unseen_hazards);
        syntax
    });
    page.command.framework = found.map(|framework| framework.name.to_owned());
    page
}
