//! Tells which library printed a page, and what follows from that about its parser.

use super::brackets::has_any;
use crate::model::{DoubleDash, Hazard, LongValue, Syntax};

/// A library that generates help, or a family of them that print and parse alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framework {
    /// Written by hand, or by a library that we cannot tell.
    #[default]
    Unknown,
    Argparse,
    Cac,
    Clap,
    /// Also Symfony Console, which it copies.
    Cleo,
    /// Also Typer and rich-click.
    Click,
    Cobra,
    Commander,
    Fire,
    GoFlag,
    /// Also Kong.
    Kingpin,
    Oclif,
    Optparse,
    Picocli,
    Thor,
    Urfave,
    Yargs,
}

impl Framework {
    /// Recognises the fixed words and the notation that each library prints.
    pub(super) fn of(page: &str) -> Self {
        let has = |needle| page.contains(needle);
        let any = |needles| has_any(page, needles);
        let starts = |prefix| page.lines().any(|line| line.starts_with(prefix));
        let ends = |suffix| page.lines().any(|line| line.ends_with(suffix));
        if has("Show this message and exit") && has("[OPTIONS]") {
            Self::Click
        } else if has("USAGE\n  $ ") {
            Self::Oclif
        } else if starts("NAME:") && starts("USAGE:") {
            Self::Urfave
        } else if starts("SYNOPSIS") && any(&["is one of the following:", "INFO: Showing help"]) {
            Self::Fire
        } else if any(&["Show context-sensitive help", "[<flags>]"]) {
            Self::Kingpin
        } else if any(&[
            "Display help for the given command",
            "Do not ask any interactive question",
        ]) {
            Self::Cleo
        } else if any(&["display help for command", "output usage information"]) {
            Self::Commander
        } else if has("Usage:\n  $ ") && has("Display this message") {
            Self::Cac
        } else if ends("[boolean]") && has("--help") {
            Self::Yargs
        } else if has("# Describe available commands or one specific command") {
            Self::Thor
        } else if is_argparse(page) {
            Self::Argparse
        } else if has("show this help message and exit") && starts("Usage:") {
            Self::Optparse
        } else if has("Show this help message and exit.") && starts("Usage:") && has("[-h") {
            Self::Picocli
        } else if is_cobra(page) {
            Self::Cobra
        } else if is_clap(page) {
            Self::Clap
        } else if starts("Usage of ") && starts("  -") {
            Self::GoFlag
        } else {
            Self::Unknown
        }
    }

    /// Whether its usage lines come from the parser, so that they show what is required.
    pub(super) fn generates_usage(self) -> bool {
        use Framework::*;
        matches!(
            self,
            Argparse
                | Cac
                | Clap
                | Cleo
                | Click
                | Commander
                | Kingpin
                | Oclif
                | Picocli
                | Thor
                | Yargs
        )
    }

    /// Whether a command's help repeats, without saying so, options that its ancestors declare.
    pub(crate) fn repeats_global_options(self) -> bool {
        matches!(self, Self::Clap | Self::Cleo | Self::Kingpin | Self::Yargs | Self::Cac)
    }

    /// Whether a group's options are refused, or ignored, when a subcommand runs, unless that
    /// subcommand's help lists them.
    pub(super) fn keeps_options_local(self) -> bool {
        matches!(self, Self::Cobra | Self::Oclif | Self::Cac)
    }

    /// How its parser reads a command line, if that follows from the library.
    pub(super) fn syntax(self) -> Option<Syntax> {
        let go_flag = Syntax {
            short_attaches: false,
            short_equals: true,
            switch_takes_false: true,
            ..Syntax::getopt()
        };
        let equals = Syntax { long_value: LongValue::Equals, ..Syntax::default() };
        let reads_argument_files = Syntax {
            double_dash: DoubleDash::EndsOptions,
            hazards: vec![Hazard::ArgumentFile('@')],
            ..equals.clone()
        };
        Some(match self {
            Self::Unknown => return None,
            Self::Argparse => {
                // Help does not show whether `@file` is read as further arguments.
                let mut syntax = Syntax::argparse();
                syntax.hazards.push(Hazard::ArgumentFile('@'));
                syntax
            }
            Self::Clap => Syntax::clap(),
            Self::Click => Syntax::click(),
            Self::Cobra => Syntax::cobra(),
            Self::Commander => Syntax::commander(),
            Self::Optparse => Syntax::getopt(),
            Self::Yargs => Syntax::yargs(),
            Self::GoFlag | Self::Urfave => go_flag,
            Self::Kingpin | Self::Picocli => reads_argument_files,
            Self::Cleo | Self::Oclif => {
                Syntax { double_dash: DoubleDash::EndsOptions, optional_takes_next: true, ..equals }
            }
            Self::Cac | Self::Fire | Self::Thor => Syntax { optional_takes_next: true, ..equals },
        })
    }
}

fn is_argparse(page: &str) -> bool {
    let headings = ["\npositional arguments:\n", "\noptional arguments:\n"];
    let helps = ["how this help message and exit", "\noptions:\n  -h, --help"];
    page.lines().any(|line| line.starts_with("usage:"))
        && (has_any(page, &headings) || has_any(page, &helps) || page.contains(": error: "))
}

fn is_cobra(page: &str) -> bool {
    let footers = [
        "--help\" for more information about a",
        "--help` for more information about a command",
        "--help' for more information on a command",
        "options\" for a list of global command-line options",
    ];
    let shows = |words: &[&str]| {
        page.lines().any(|line| line.trim_start().starts_with('-') && has_any(line, words))
    };
    let has_flags = has_any(page, &["[flags]", "Flags:", "FLAGS\n", "[OPTIONS]", "[options]"]);
    has_flags
        && (has_any(page, &footers)
            || has_any(page, &["\nGlobal Flags:\n", "\nINHERITED FLAGS\n"])
            || shows(&["  help for ", "  Help for "])
            || (page.contains("\nFlags:\n") && shows(&[" string  "])))
}

fn is_clap(page: &str) -> bool {
    let words = [
        "  Print help\n",
        "  Print help (see ",
        "  Print help information\n",
        "  Prints help information\n",
        "Print this message or the help of the given subcommand",
        "[possible values: ",
        "  Possible values:\n",
    ];
    let notation = page.contains("[OPTIONS]") && has_any(page, &["<COMMAND>\n", " [env: "]);
    has_any(page, &["Usage:", "USAGE:\n"])
        && page.contains("--help")
        && (has_any(page, &words) || (notation && page.contains("\nUsage: ")))
}
