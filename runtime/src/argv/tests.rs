//! Calls against small models, each with the line that it must become or why it is refused.

use serde_json::{Value, json};

use super::arguments::read_arguments;
use super::line::build_line;
use super::signature::{Layout, Signature};
use super::word::Word;
use crate::model::Command;
use crate::refusal::RefusalKind;
use crate::toolbox::KeyOrder;

/// What a call must come to.
enum Expect {
    Line(&'static str),
    /// A part of the reason.
    Refused(&'static str),
}

use Expect::{Line, Refused};

/// `model` is a root in the cache's form, read by the `framework`'s parser. Calls go to its deepest first command.
fn check(framework: &str, model: Value, cases: &[(&str, Expect)]) {
    let mut root: Command = serde_json::from_value(model).unwrap();
    root.visit_mut(&mut |_, command| {
        command.syntax = crate::frameworks::preset(framework).unwrap_or_default()
    });
    let below =
        std::iter::successors(root.subcommands.first(), |command| command.subcommands.first());
    let path: Vec<_> = below.map(|command| command.name.clone()).collect();
    let layout = Layout {
        camel_case: false,
        inherit: true,
        lists_all: false,
        process_parameters: true,
        extra_args: true,
        pipe: true,
    };
    let signature = Signature::new(root.chain(&path), layout, &|_, _, _| false);
    for (sent, expected) in cases {
        let call = read_arguments(
            &signature,
            &serde_json::from_str(sent).unwrap(),
            &KeyOrder::of(sent.as_bytes()),
        );
        let line = call.and_then(|call| build_line(&signature, &call, None));
        match (line.map(|line| Word::texts(&line.words).join(" ")), expected) {
            (Ok(line), Line(wanted)) => assert_eq!(line, *wanted, "{sent}"),
            (Err(refusal), Refused(reason)) => {
                assert!(refusal.to_string().contains(reason), "{sent}: {refusal}");
                assert_eq!(refusal.kind, RefusalKind::Invalid);
            }
            (outcome, _) => panic!("{sent}: {outcome:?}"),
        }
    }
}

fn list() -> Value {
    json!({"many": {"min": 1}})
}

#[test]
fn a_value_has_the_one_reading_that_its_schema_leaves() {
    let options = json!([
        {"flags": ["--text"], "arity": "one", "repeat": "no"},
        {"flags": ["--tag"], "arity": "one", "repeat": "yes"},
        {"flags": ["--count"], "arity": "one", "value": {"kind": "integer", "maximum": 9}},
        {"flags": ["--mode"], "arity": "one", "value": {"choices": [{"value": "fast"}, {"value": "slow"}]}},
        {"flags": ["--backup"], "arity": "optional"},
        {"flags": ["--size"], "arity": {"fixed": 2}},
        {"flags": ["--cache"], "negations": ["--no-cache"]},
        {"flags": ["--color"], "default": true},
        {"flags": ["-v"], "repeat": "yes"},
    ]);
    check(
        "getopt",
        json!({"options": options}),
        &[
            (r#"{"text": "-a b"}"#, Line("--text=-a b")),
            (r#"{"text": 3, "count": "4.0"}"#, Line("--text=3 --count=4")),
            (r#"{"text": null, "count": ""}"#, Line("")),
            (r#"{"text": 3.10}"#, Refused("Send it as a string")),
            (r#"{"text": ["a", "b"]}"#, Refused("one value")),
            (r#"{"text": "a\u0000"}"#, Refused("NUL")),
            (r#"{"tag": "[\"a\", \"b\"]"}"#, Line("--tag=a --tag=b")),
            (r#"{"tag": "[12]"}"#, Line("--tag=[12]")),
            (r#"{"tag": "[]"}"#, Refused("may mean no items")),
            (r#"{"count": 10}"#, Refused("at most 9")),
            (r#"{"count": 1.5}"#, Refused("a whole number")),
            (r#"{"mode": "fest"}"#, Refused("Did you mean `fast`?")),
            (r#"{"backup": "true"}"#, Line("--backup")),
            (r#"{"backup": "false"}"#, Line("")),
            (r#"{"backup": ".old"}"#, Line("--backup=.old")),
            (r#"{"size": [1, 2]}"#, Line("--size 1 2")),
            (r#"{"size": [1]}"#, Refused("exactly 2")),
            (r#"{"cache": false, "v": 2}"#, Line("--no-cache -v -v")),
            (r#"{"color": false}"#, Refused("no way to turn it off")),
            (r#"{"txet": "a", "count": "x"}"#, Refused("`text`?\nAn option that has no parameter")),
        ],
    );
}

#[test]
fn a_value_that_the_parser_would_change_is_quoted_or_refused() {
    let model = json!({
        "options": [
            {"flags": ["--label"], "arity": "one", "repeat": "yes", "value": {"delimiter": "csv"}},
            {"flags": ["--field"], "arity": "one", "value": {"delimiter": {"char": ","}}},
            {"flags": ["-n"], "arity": "one"},
        ],
        "positionals": [{"label": "WORD"}],
    });
    check(
        "cobra",
        model.clone(),
        &[
            (r#"{"label": ["a,b", "c"]}"#, Line(r#"--label="a,b" --label=c"#)),
            (r#"{"field": ["a", "b"]}"#, Line("--field=a,b")),
            (r#"{"field": ["a,b"]}"#, Refused("split it")),
            (r#"{"n": "-1", "word": "-x"}"#, Line("-n=-1 -- -x")),
        ],
    );
    check(
        "argparse",
        model.clone(),
        &[(r#"{"word": "--"}"#, Refused("drop it")), (r#"{"word": "-1"}"#, Line("-1"))],
    );
    check(
        "yargs",
        model.clone(),
        &[
            (r#"{"word": "'a'"}"#, Refused("remove its quotes")),
            (r#"{"word": "help"}"#, Refused("of its own")),
        ],
    );
    check(
        "none",
        model,
        &[
            (r#"{"word": "-x"}"#, Refused("start it with `./`")),
            (r#"{"n": "-x"}"#, Refused("as an option")),
        ],
    );
}

#[test]
fn options_keep_their_order_unless_they_have_a_place() {
    let model = json!({
        "options": [
            {"flags": ["-a"]}, {"flags": ["-b"]},
            {"flags": ["-E"], "position": "first"},
            {"flags": ["-z"], "position": "trailing"},
            {"flags": ["--keep"], "arity": "one"}, {"flags": ["--drop"], "arity": "one"},
            {"flags": ["--json"], "pinned": true},
        ],
        "positionals": [{"label": "FILE"}],
        "sequences": [{"name": "filters", "sets": [["--keep"], ["--drop"]]}],
    });
    check(
        "getopt",
        model,
        &[
            (r#"{"b": true, "a": true}"#, Line("--json -b -a")),
            (r#"{"z": true, "file": "f", "a": true, "E": true}"#, Line("-E --json -a f -z")),
            (r#"{"keep": "a"}"#, Line("--json --keep=a")),
            (r#"{"keep": "a", "drop": "b"}"#, Refused("Use `filters`")),
            (r#"{"filters": ["--drop", "b", "--keep", "a"]}"#, Line("--json --drop b --keep a")),
            (r#"{"filters": ["--drop"], "file": "f"}"#, Refused("ends before")),
            (r#"{"filters": ["f"]}"#, Refused("neither an option")),
            (r#"{"json": false}"#, Refused("no parameter")),
        ],
    );
}

#[test]
fn a_list_swallows_no_word_that_is_not_its_own() {
    let model = json!({
        "options": [
            {"flags": ["--exec"], "arity": list(), "runs_on": true},
            {"flags": ["--then"], "arity": list(), "runs_on": true},
            {"flags": ["--each"], "arity": list(), "takes_dashed_values": true, "terminator": ";"},
            {"flags": ["--kinds"], "arity": list()},
        ],
        "positionals": [{"label": "PATTERN"}],
    });
    check(
        "clap",
        model,
        &[
            (r#"{"exec": ["rm", "{}"], "pattern": "tmp"}"#, Line("tmp --exec rm {}")),
            (r#"{"exec": ["rm", "{}"], "pattern": "-x"}"#, Refused("must end the line")),
            (r#"{"exec": ["a", "b"], "then": ["c", "d"]}"#, Refused("cannot be sent together")),
            (r#"{"each": ["rm", "-f"], "pattern": "tmp"}"#, Line("--each rm -f ; tmp")),
            (r#"{"each": ["a", ";", "b"]}"#, Refused("end the list there")),
            (r#"{"kinds": ["a", "b"], "pattern": "tmp"}"#, Line("--kinds a b -- tmp")),
            (
                r#"{"extra_args": ["--exec", "rm", "{}"], "pattern": "tmp"}"#,
                Line("tmp --exec rm {}"),
            ),
            (r#"{"extra_args": ["other"], "pattern": "tmp"}"#, Refused("place of a positional")),
        ],
    );
}

#[test]
fn a_positional_lands_in_no_place_but_its_own() {
    let moving = json!({"positionals": [{"label": "SOURCE", "arity": list()}, {"label": "DEST"}], "forms": [
        {"places": [{"label": "SOURCE", "repeats": true}, {"label": "DEST"}]},
    ]});
    check(
        "getopt",
        moving,
        &[
            (r#"{"source": ["a", "b"], "dest": "c"}"#, Line("a b c")),
            (r#"{"source": ["a", "b"]}"#, Refused("read one of them as `dest`")),
            (r#"{"dest": "c"}"#, Refused("without `source`")),
        ],
    );
    let divided = json!({"positionals": [{"label": "branch"}, {"label": "path", "arity": list(), "after_separator": true}]});
    check(
        "parse-options",
        divided,
        &[(r#"{"branch": "docs"}"#, Line("docs --")), (r#"{"path": "docs"}"#, Line("-- docs"))],
    );
    let editing = json!({
        "options": [{"flags": ["-e"], "arity": "one"}],
        "positionals": [{"label": "SCRIPT", "replaced_by": ["-e"]}, {"label": "FILE"}],
    });
    check(
        "getopt",
        editing,
        &[
            (r#"{"e": "p", "file": "f"}"#, Line("-e p f")),
            (r#"{"e": "p", "script": "d"}"#, Refused("takes its place")),
        ],
    );
}

#[test]
fn each_option_stands_with_its_own_command_and_rules_hold() {
    let model = json!({
        "options": [{"flags": ["--site"], "arity": "one"}],
        "subcommands": [{
            "name": "run",
            "options": [{"flags": ["--fast"]}, {"flags": ["--slow"]}],
            "positionals": [{"label": "COMMAND", "arity": list(), "runs_command": true, "required": true}],
            "rules": [{"at_most_one": ["--fast", "--slow"]}],
        }],
    });
    check(
        "click",
        model,
        &[
            (
                r#"{"command": ["ls", "-l"], "fast": true, "site": "a"}"#,
                Line("--site=a run --fast -- ls -l"),
            ),
            (
                r#"{"command": "ls", "fast": true, "slow": true}"#,
                Refused("cannot be used together"),
            ),
            (r#"{"fast": true}"#, Refused("`command` is required")),
        ],
    );
}
