//! Generates clap apps and calls to them: each call reaches the app as it was sent, or is refused.

use std::cell::Cell;
use std::sync::Arc;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::definition::Definition;
use super::launch::AppConfig;
use crate::cli::Served;
use crate::config::Options;
use crate::toolbox::{Arguments, BoxFuture, Context, Reply, Toolbox};
use crate::tools::{Commands, InProcess, Invocation};

const PLAIN: &[&str] = &["a", "two words", "é\n\"q\"", "x=y", "7", "./file"];
const AWKWARD: &[&str] = &[
    "a",
    "",
    "-",
    "--",
    "-x",
    "-1",
    "--o0x0",
    "--o0x0=v",
    "-h",
    "--help",
    "=",
    "=a",
    "a,b",
    ",",
    "help",
    "mcp",
    "serve",
    "sub0",
    "su",
    "secret",
    "two words",
    "@file",
    ";",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Switch,
    Counter,
    Single,
    Repeated,
    Delimited,
    Pair,
    Pairs,
    Several,
    Terminated,
    Optional,
    OptionalAfterEquals,
    One,
    Rest,
    Trailing,
    Last,
}

/// An argument, and the words of which a call makes its value, if it sends one.
#[derive(Clone, Debug)]
struct Parameter {
    form: Form,
    is_short: bool,
    is_global: bool,
    allows_hyphens: bool,
    words: Option<Vec<&'static str>>,
}

/// One of the commands that a call passes through.
#[derive(Clone, Debug)]
struct Level {
    parameters: Vec<Parameter>,
    infers: bool,
    allows_external: bool,
    has_hidden_command: bool,
}

fn parameter(
    form: impl Strategy<Value = Form>,
    words: &'static [&str],
) -> impl Strategy<Value = Parameter> {
    let rarely = || proptest::bool::weighted(0.25);
    let words = proptest::option::weighted(0.6, vec(select(words), 4));
    (form, rarely(), rarely(), rarely(), words).prop_map(
        |(form, is_short, is_global, allows_hyphens, words)| Parameter {
            form,
            is_short,
            is_global,
            allows_hyphens,
            words,
        },
    )
}

fn level(words: &'static [&str], layouts: &'static [&[Form]]) -> impl Strategy<Value = Level> {
    use Form::*;
    const OPTIONS: &[Form] = &[
        Switch,
        Counter,
        Single,
        Repeated,
        Delimited,
        Pair,
        Pairs,
        Several,
        Terminated,
        Optional,
        OptionalAfterEquals,
    ];
    let positionals = select(layouts).prop_flat_map(move |forms| {
        forms.iter().map(|form| parameter(Just(*form), words)).collect::<Vec<_>>()
    });
    (vec(parameter(select(OPTIONS), words), 0..4), positionals, any::<[bool; 3]>()).prop_map(
        |(options, positionals, [infers, allows_external, has_hidden_command])| Level {
            parameters: [options, positionals].concat(),
            infers,
            allows_external,
            has_hidden_command,
        },
    )
}

fn levels(words: &'static [&str]) -> impl Strategy<Value = Vec<Level>> {
    use Form::*;
    let groups = vec(level(words, &[&[], &[], &[], &[One]]), 0..3);
    let leaf = level(
        words,
        &[
            &[],
            &[One],
            &[One, One],
            &[Rest],
            &[One, Rest],
            &[Trailing],
            &[One, Trailing],
            &[One, Last],
        ],
    );
    (groups, leaf).prop_map(|(groups, leaf)| [groups, vec![leaf]].concat())
}

impl Parameter {
    fn is_positional(&self) -> bool {
        matches!(self.form, Form::One | Form::Rest | Form::Trailing | Form::Last)
    }

    /// The argument's id, which is also its parameter's name.
    fn name(&self, depth: usize, index: usize) -> String {
        match self.is_short && !self.is_positional() {
            true => char::from(b'A' + u8::try_from(depth * 4 + index).unwrap()).to_string(),
            false => format!("o{depth}x{index}"),
        }
    }

    fn arg(&self, name: String) -> Arg {
        let arg = Arg::new(name.clone());
        let arg = match (self.is_positional(), self.is_short) {
            (true, _) => arg,
            (false, true) => arg.short(name.chars().next()).global(self.is_global),
            (false, false) => arg.long(name).global(self.is_global),
        };
        let valued = arg.clone().allow_hyphen_values(self.allows_hyphens);
        match self.form {
            Form::Switch => arg.action(ArgAction::SetTrue),
            Form::Counter => arg.action(ArgAction::Count),
            Form::Single | Form::One => valued,
            Form::Repeated => valued.action(ArgAction::Append),
            Form::Delimited => valued.value_delimiter(','),
            Form::Pair => valued.num_args(2),
            Form::Pairs => valued.num_args(2).action(ArgAction::Append),
            Form::Several | Form::Rest => valued.num_args(1..),
            Form::Terminated => valued.num_args(1..).value_terminator(";"),
            Form::Optional => valued.num_args(0..=1),
            Form::OptionalAfterEquals => valued.num_args(0..=1).require_equals(true),
            Form::Trailing => valued.num_args(1..).trailing_var_arg(true),
            Form::Last => valued.num_args(1..).last(true),
        }
    }

    /// What a call sends, and the raw values that the app must then see.
    fn value(&self) -> Option<(Value, Vec<&'static str>)> {
        let words = self.words.as_ref()?;
        let count = 1 + words[3].len() % 3;
        Some(match self.form {
            Form::Switch => (json!(true), vec!["true"]),
            Form::Counter => (json!(count), vec![["1", "2", "3"][count - 1]]),
            Form::Optional | Form::OptionalAfterEquals if count == 1 => (json!(true), Vec::new()),
            Form::Single | Form::One | Form::Optional | Form::OptionalAfterEquals => {
                (json!(words[0]), vec![words[0]])
            }
            Form::Pair => (json!(words[..2]), words[..2].to_vec()),
            Form::Pairs => (json!([words[..2], words[2..]]), words.clone()),
            _ => (json!(words[..count]), words[..count].to_vec()),
        })
    }
}

fn command(levels: &[Level], depth: usize) -> Command {
    let level = &levels[depth];
    let name = if depth == 0 { "app".to_owned() } else { format!("sub{}", depth - 1) };
    let args = level.parameters.iter().enumerate().map(|(index, it)| it.arg(it.name(depth, index)));
    let mut command =
        Command::new(name).args(args).infer_subcommands(level.infers).infer_long_args(level.infers);
    if level.has_hidden_command {
        command = command.subcommand(Command::new("secret").hide(true));
    }
    if depth + 1 < levels.len() {
        command = command
            .subcommand(self::command(levels, depth + 1))
            .allow_external_subcommands(level.allows_external);
    }
    command
}

/// The app's own host, except that a call which passes its check returns the command line.
struct Recorder(Arc<dyn InProcess>);

impl InProcess for Recorder {
    fn verify(&self, invocation: &Invocation) -> Result<(), crate::refusal::Refusal> {
        self.0.verify(invocation)
    }

    fn handles(&self, _: &[String]) -> bool {
        true
    }

    fn run(
        &self,
        invocation: Invocation,
        _: Option<std::time::Duration>,
        _: Context,
    ) -> BoxFuture<'_, Reply> {
        Box::pin(async move { Reply::default().with_meta("args", invocation.args) })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        self.0.close()
    }
}

/// The command line of the call, or why it was refused.
async fn call(levels: &[Level], definition: Definition) -> Result<Vec<String>, String> {
    let settings = Options::default().resolve().unwrap().commands;
    let Ok(Served::Commands(mut subject)) =
        AppConfig::new(definition).served(Default::default(), Vec::new(), &settings)
    else {
        panic!("the app cannot be served");
    };
    subject.in_process = subject.in_process.map(|in_process| Arc::new(Recorder(in_process)) as _);
    let mut arguments = Arguments::new();
    for (depth, level) in levels.iter().enumerate() {
        for (index, parameter) in level.parameters.iter().enumerate() {
            arguments
                .extend(parameter.value().map(|(value, _)| (parameter.name(depth, index), value)));
        }
    }
    let tool = ["app", "app_sub0", "app_sub0_sub1"][levels.len() - 1];
    let commands = Commands::start(subject, settings, false).unwrap();
    let context = Context::terminal(CancellationToken::new());
    let mut reply = commands.call(tool, arguments, context).await.expect("the tool exists");
    match reply.meta.remove("args") {
        Some(args) => Ok(serde_json::from_value(args).unwrap()),
        None => Err(reply.texts().collect()),
    }
}

fn assert_arrived(levels: &[Level], mut matches: &ArgMatches) {
    for (depth, level) in levels.iter().enumerate() {
        for (index, parameter) in level.parameters.iter().enumerate() {
            let id = parameter.name(depth, index);
            let arrived =
                (matches.value_source(&id) == Some(ValueSource::CommandLine)).then(|| {
                    matches
                        .get_raw(&id)
                        .unwrap()
                        .map(|word| word.to_str().unwrap())
                        .collect::<Vec<_>>()
                });
            assert_eq!(arrived, parameter.value().map(|(_, words)| words), "{id}");
        }
        let next = (depth + 1 < levels.len()).then(|| format!("sub{depth}"));
        assert_eq!(matches.subcommand_name(), next.as_deref());
        matches = matches.subcommand().map_or(matches, |(_, inner)| inner);
    }
}

/// The share of calls that were refused. All others arrived as they were sent.
fn refused_share(calls: impl Strategy<Value = Vec<Level>>) -> f64 {
    const CASES: u32 = 1000;
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let refused = Cell::new(0);
    let outcome = TestRunner::new(config).run(&calls, |levels| {
        let command = command(&levels, 0);
        let definition = Definition::new(command, |_| {});
        match runtime.block_on(call(&levels, definition.clone())) {
            Ok(args) => {
                let args: Vec<_> = args.into_iter().map(Into::into).collect();
                assert!(definition.request(&args).is_none(), "{args:?} would start a server");
                assert_arrived(
                    &levels,
                    &definition.command.no_binary_name(true).try_get_matches_from(args).unwrap(),
                );
            }
            Err(reason) => {
                println!("refused: {reason}");
                refused.set(refused.get() + 1);
            }
        }
        Ok(())
    });
    outcome.unwrap();
    println!("{} of {CASES} calls were refused", refused.get());
    f64::from(refused.get()) / f64::from(CASES)
}

/// A call that sends a later positional without an earlier one has no command line.
fn leaves_a_gap(levels: &[Level]) -> bool {
    levels.iter().flat_map(|level| level.parameters.windows(2)).any(|pair| {
        pair[0].is_positional()
            && pair[0].words.is_none()
            && pair[1].form != Form::Last
            && pair[1].words.is_some()
    })
}

/// Some still have no spelling, such as an open-ended list just before a subcommand.
#[test]
fn plain_values_arrive_and_few_are_refused() {
    let calls = levels(PLAIN).prop_filter("a gap", |levels| !leaves_a_gap(levels));
    assert!(refused_share(calls) < 0.1);
}

#[test]
fn awkward_values_arrive_or_are_refused() {
    assert!(refused_share(levels(AWKWARD)) < 0.5);
}
