//! Lines under an owner's rules, each with what becomes of it.

use std::sync::Arc;

use serde_json::json;

use super::admit::{Policy, Route};
use crate::Error;
use crate::argv::{Author, Word};
use crate::config::OwnerRules;
use crate::model::{Program, Syntax};
use crate::refusal::RefusalKind;

#[derive(Debug, PartialEq)]
enum Verdict {
    Runs,
    /// It runs as this other line.
    RunsAs(String),
    Asks,
    Forbidden,
}

use Verdict::{Asks, Forbidden, Runs, RunsAs};

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn shop(rules: &OwnerRules, fixed: &str) -> Result<(Policy, Arc<Program>), Error> {
    let force = json!({"flags": ["--force", "-f"]});
    let root = json!({
        "options": [{"flags": ["--site", "-s"], "arity": "one", "global": true}, {"flags": ["-q"], "global": true}],
        "subcommands": [
            {"name": "item", "aliases": ["i"], "subcommands": [
                {"name": "list", "settings": {"annotations": {"read_only": true}}},
                {"name": "remove", "aliases": ["rm"], "options": [force, {"flags": ["-m"], "arity": "one"}]},
            ]},
            {"name": "stash", "default_subcommand": "push", "options": [{"flags": ["-p"]}], "subcommands": [
                {"name": "push", "options": [force, {"flags": ["-p"]}]}, {"name": "list"},
            ]},
            {"name": "report", "options": [{"flags": ["--format"], "arity": "one", "pinned": "json"}]},
        ],
    });
    let mut program: Program = serde_json::from_value(json!({"root": root})).unwrap();
    program.root.visit_mut(&mut |_, command| command.syntax = Syntax::standard());
    let mut program = Arc::new(program);
    let (policy, _) = Policy::establish(&mut program, &words("shop"), &words(fixed), rules, false)?;
    Ok((policy, program))
}

/// Each line is a caller's own, as the run tool takes it.
fn check(rules: OwnerRules, fixed: &str, cases: &[(&str, Verdict)]) {
    let (policy, program) = shop(&rules, fixed).unwrap();
    for (line, expected) in cases {
        let verdict =
            match policy.admit(&program.root, Word::all(words(line), Author::Caller), Route::Hatch)
            {
                Ok(admitted) if admitted.needs_approval() => Asks,
                Ok(admitted) if admitted.all_args() == words(line) => Runs,
                Ok(admitted) => RunsAs(admitted.all_args().join(" ")),
                Err(refusal) if refusal.kind == RefusalKind::Forbidden => Forbidden,
                Err(refusal) => panic!("{line}: {refusal:?}"),
            };
        assert_eq!(verdict, *expected, "{line}");
    }
}

#[test]
fn an_excluded_command_is_reached_by_no_spelling() {
    check(
        OwnerRules { exclude: words("item.remove stash.push"), ..OwnerRules::default() },
        "",
        &[
            ("item list", Runs),
            ("item list remove", Runs),
            ("--site item item list", Runs),
            ("stash list", Runs),
            ("item remove", Forbidden),
            ("i rm", Forbidden),
            ("item rem", Forbidden),
            ("-q -s a item remove", Forbidden),
            ("--unknown item list", Forbidden),
            ("item -- remove", Forbidden),
            ("stash", Forbidden),
            ("stash -- list", Forbidden),
            ("stash -p list", Forbidden),
        ],
    );
}

#[test]
fn a_denied_option_is_set_by_no_spelling() {
    check(
        OwnerRules { deny_option: vec!["item remove --force".into()], ..OwnerRules::default() },
        "",
        &[
            ("item remove -q", Runs),
            ("item remove -mf", Runs),
            ("stash push --force", Runs),
            ("item remove --force", Forbidden),
            ("item remove --force=1", Forbidden),
            ("item remove --forc", Forbidden),
            ("item remove --no-force", Forbidden),
            ("i rm -qf", Forbidden),
            ("item remove -m -f", Forbidden),
            ("item my-alias", Forbidden),
        ],
    );
}

#[test]
fn the_person_is_asked_whenever_a_line_may_select_such_a_command() {
    check(
        OwnerRules { confirm: words("item.remove"), ..OwnerRules::default() },
        "",
        &[("item list", Runs), ("i rm", Asks), ("item rem", Asks)],
    );
}

#[test]
fn pins_and_fixed_arguments_are_always_sent_and_never_overridden() {
    check(
        OwnerRules::default(),
        "--site north",
        &[
            ("item list", RunsAs("--site north item list".into())),
            ("report", RunsAs("--site north report --format=json".into())),
            ("item list -s south", Forbidden),
            ("report --format text", Forbidden),
            ("rep", Forbidden),
        ],
    );
}

#[test]
fn with_a_network_only_what_is_declared_read_only_runs() {
    check(
        OwnerRules { declared_read_only: true, ..OwnerRules::default() },
        "",
        &[("item list", Runs), ("item remove", Forbidden), ("item other", Forbidden)],
    );
}

#[test]
fn help_is_asked_only_of_what_could_run_unasked() {
    let rules = OwnerRules {
        exclude: words("item.remove"),
        confirm: words("stash"),
        ..OwnerRules::default()
    };
    let none = OwnerRules::default();
    for (rules, written, is_confined, expected) in [
        (&rules, "shop i list", false, Some("item list")),
        (&rules, "stash list", false, Some("stash list")),
        (&rules, "stash list more", true, None),
        (&rules, "i rm", true, None),
        (&rules, "item list --force", true, None),
        // It may be an alias of what a rule names.
        (&rules, "topic", true, None),
        (&none, "topic", true, Some("topic")),
        (&none, "topic", false, None),
        (&none, "topic more", true, None),
        (&none, "script", true, None),
        (&none, "It", true, None),
        (&none, "item list topic", true, None),
    ] {
        let (_, mut program) = shop(&none, "").unwrap();
        // A pin is a rule too.
        Arc::make_mut(&mut program).root.subcommands.retain(|it| it.name != "report");
        let (policy, _) =
            Policy::establish(&mut program, &words("shop"), &[], rules, false).unwrap();
        let page_of =
            |_: &_| is_confined.then(|| "It runs any script.\n  topic:  More on that".to_owned());
        let path = policy.admit_help(&program.root, &words("shop"), written, page_of);
        assert_eq!(path.ok().map(|path| path.join(" ")).as_deref(), expected, "{written}");
    }
}

#[test]
fn a_rule_that_matches_nothing_names_what_was_meant() {
    for (rules, hint) in [
        (OwnerRules { exclude: words("remove"), ..OwnerRules::default() }, "`item remove`"),
        (OwnerRules { groups: words("stesh"), ..OwnerRules::default() }, "`stash`"),
        (
            OwnerRules { deny_option: words("--forse"), ..OwnerRules::default() },
            "`--deny-option=--force`",
        ),
    ] {
        let error = shop(&rules, "").err().unwrap().to_string();
        assert!(error.ends_with(&format!("did you mean {hint}?")), "{error}");
    }
}
