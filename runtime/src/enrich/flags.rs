//! Asks the parser whether it has a flag, and whether that takes a value.

use serde::{Deserialize, Serialize};

use super::questions::{Printed, Questions, credit, is_known};
use crate::help::has_any;
use crate::model::{Arity, Command, Opt, Origin};
use crate::pool;
use crate::text::CharBoundary;

/// For one program.
const MAX_DOUBTS: usize = 200;
/// A name that no parser has, nor a prefix of one.
const NONSENSE: &str = "zqxj";
/// A complaint comes first, and help may follow it.
const COMPLAINT_LINES: usize = 4;
const LACKS_VALUE: &[&str] = &[
    "expects an argument",
    "expected one argument",
    "needs an argument",
    "requires an argument",
    "requires a value",
    "needs a value",
    "requires a parameter",
    "requires parameter",
    "missing argument",
    "missing value",
    "missing an argument",
    "missing required argument",
    "argument missing",
    "a value is required",
    "must be given as",
    "value expected",
    "argument expected",
];
const LACKS_FLAG: &[&str] = &[
    "unknown",
    "unrecogni",
    "invalid",
    "illegal",
    "not defined",
    "no such",
    "unexpected",
    "unsupported",
    "bad option",
    "not recogni",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Verdict {
    Unknown,
    TakesValue,
    /// The parser said nothing of it.
    Silence,
}

/// Adds or corrects each doubtful option that the parser confirms.
pub(crate) fn settle_doubts(root: &mut Command, questions: &Questions<'_>) {
    let mut doubts = Vec::new();
    root.visit_mut(&mut |path, command| {
        let own = std::mem::take(&mut command.doubtful_options);
        // A default command may be an excluded one.
        let may_ask = is_known(command) && command.default_subcommand.is_none();
        doubts.extend(own.into_iter().filter(|_| may_ask).map(|it| (path.to_vec(), it)));
    });
    doubts.truncate(MAX_DOUBTS);
    let arities = pool::map(&doubts, |(path, option)| arity_of(questions, path, option.key()));
    for ((path, option), arity) in doubts.into_iter().zip(arities) {
        let (Some(command), Some(arity)) = (root.find_mut(&path), arity) else { continue };
        let may_respell = command.may_respell(option.key());
        match command.options.iter_mut().find(|known| known.key() == option.key()) {
            Some(known) if known.arity == Arity::Switch && arity == Arity::One => {
                (known.arity, known.default) = (arity, None)
            }
            Some(_) => continue,
            // The word after it in an example may be a value that the parser asked for in unknown words.
            None if may_respell || (option.arity, arity) == (Arity::Optional, Arity::Switch) => {
                continue;
            }
            // Its value may be optional, in which case the example has shown one.
            None if option.arity != Arity::Switch && arity == Arity::Switch => {
                command.options.push(Opt { arity: Arity::Optional, attached_only: true, ..option });
            }
            None => command.options.push(Opt { arity, ..option }),
        }
        credit(command, &Origin::Errors);
    }
}

/// `None` if the parser lacks `flag`, or does not tell.
fn arity_of(questions: &Questions<'_>, path: &[String], flag: &str) -> Option<Arity> {
    let nonsense = format!("{}{NONSENSE}", if flag.starts_with("--") { "--" } else { "-" });
    // After `--help` the command does not run, but many a parser stops there.
    let reads_past_help = ask(questions, path, true, &nonsense)? == Verdict::Unknown;
    match ask(questions, path, reads_past_help, flag)? {
        Verdict::TakesValue => Some(Arity::One),
        Verdict::Unknown => None,
        Verdict::Silence => (ask(questions, path, reads_past_help, &nonsense)? == Verdict::Unknown)
            .then_some(Arity::Switch),
    }
}

fn ask(
    questions: &Questions<'_>,
    path: &[String],
    after_help: bool,
    flag: &str,
) -> Option<Verdict> {
    questions.once(&("flag", path, after_help, flag), || {
        let mut line = questions.line(path);
        line.extend(after_help.then(|| "--help".to_owned()).into_iter().chain([flag.to_owned()]));
        Some(judge(&questions.probes.risk(line)?, flag))
    })
}

fn judge(printed: &Printed, flag: &str) -> Verdict {
    let name = flag.trim_start_matches('-').to_lowercase();
    let lines = [&printed.stderr, &printed.stdout]
        .into_iter()
        .flat_map(|it| it.lines().filter(|line| !line.is_empty()).take(COMPLAINT_LINES));
    // Some parsers put their usage first.
    let lines: Vec<_> =
        lines.chain(printed.stderr.lines().next_back()).map(str::to_lowercase).collect();
    // A parser that reads `-abc` as letters complains of the first.
    let names =
        [&*name, if flag.starts_with("--") { &name } else { &name[..name.boundary_after(1)] }];
    let says = |signs| {
        lines.iter().any(|line| {
            has_any(line, signs)
                && line
                    .split(|it: char| !it.is_alphanumeric() && !"-_".contains(it))
                    .any(|word| names.contains(&word.trim_start_matches('-')))
        })
    };
    match () {
        () if printed.succeeded => Verdict::Silence,
        () if says(LACKS_VALUE) => Verdict::TakesValue,
        () if says(LACKS_FLAG) => Verdict::Unknown,
        () => Verdict::Silence,
    }
}
