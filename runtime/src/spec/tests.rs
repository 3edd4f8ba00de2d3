use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::command::Scope;
use super::*;
use crate::config::Options;
use crate::model::{Arity, Command, Opt, Origin, PathSet, Program};
use crate::server_config::ServerConfig;

/// The end-to-end tests check what it means; it is read at run time since it is not packaged.
fn sample() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/specs/version-1.toml");
    std::fs::read_to_string(path).unwrap()
}

fn parse(text: &str) -> Spec {
    Spec::parse("spec.toml", text).unwrap()
}

#[test]
fn writing_the_frozen_sample_loses_nothing() {
    let (before, after) = (parse(&sample()), parse(&rewrite(&sample()).unwrap()));
    assert_eq!(after.model().unwrap(), before.model().unwrap());
    assert_eq!(after.file.options, before.file.options);
    assert_eq!(after.file.instructions, before.file.instructions);
}

#[test]
fn flags_replace_single_values_and_add_to_lists() {
    let spec = Spec { folder: "/etc/kiln".into(), ..parse(&sample()) };
    let options =
        Options { timeout: Some(1.0), exclude: vec!["fire".into()], ..Options::default() };
    let fixed_args = vec!["--dry".to_owned()];
    let setup =
        spec.beneath(ServerConfig { options, fixed_args, ..ServerConfig::default() }).unwrap();
    assert_eq!(setup.options.timeout, Some(1.0));
    assert_eq!(setup.options.exclude, ["demolish", "fire"]);
    assert_eq!(setup.options.root, [Path::new("/etc/kiln/logs")]);
    assert!(setup.options.read_only);
    assert_eq!(setup.fixed_args, ["--site", "north", "oven", "--dry"]);
}

#[test]
fn a_global_option_can_be_changed_for_one_command() {
    let output = Opt { global: true, ..Opt::new(["--output", "-o"], Arity::One) };
    let subcommands = vec![Command::named("get"), Command::named("put")];
    let root = Command { options: vec![output], subcommands, ..Command::default() };
    let mut program = Program { root, ..Program::default() };
    let spec = parse(
        "version = 1\n[[command]]\npath = 'get'\nparameter = [{ flag = '-o', pin = 'json' }]",
    );
    spec.apply(
        &mut program,
        &Scope { complete: false, is_profile: false, prefix: &[], excluded: &PathSet::default() },
    )
    .unwrap();
    assert_eq!(program.root.subcommands[0].options[0].pinned, Some(json!("json")));
    assert_eq!(program.root.options[0].pinned, None);
}

#[test]
fn a_mistake_does_not_repeat_a_secret() {
    for line in ["env = 'KEY=hunter2'", "envs = ['KEY=hunter2']", "env = ['KEY=hunter2'"] {
        let error = rewrite(&format!("version = 1\n[options]\n{line}")).unwrap_err().to_string();
        assert!(error.starts_with("spec.toml:3: ") && !error.contains("hunter2"), "{error}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_words_survive_the_file(name in "[^\0]{1,12}", text in "(?s).*", number in any::<u64>()) {
        prop_assume!(name != ".");
        let default = Some(json!([text, number]));
        let option = Opt { help: text.clone(), default, ..Opt::new(["--x"], Arity::One) };
        let origins = vec![Origin::Spec];
        let sub = Command { options: vec![option], origins: origins.clone(), ..Command::named(name) };
        let root = Command { summary: text, subcommands: vec![sub], origins, ..Command::default() };
        let program = Program { root, ..Program::default() };
        let written = write(&ServerConfig::default(), &program).unwrap();
        prop_assert_eq!(parse(&written).model().unwrap(), program);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_line(
        line in any::<prop::sample::Index>(),
        value in prop::sample::select(&["", "0", "-1", "nan", "''", "[]", "[[]]", "{}", "true", "07:32:00"][..]),
    ) {
        let mut lines: Vec<_> = sample().lines().map(str::to_owned).collect();
        let line = line.get_mut(&mut lines);
        *line = line.split_once('=').map(|(key, _)| format!("{key}= {value}")).unwrap_or_default();
        match rewrite(&lines.join("\n")) {
            Ok(written) => prop_assert_eq!(rewrite(&written), Ok(written)),
            Err(error) => prop_assert!(error.to_string().starts_with("spec.toml:"), "{}", error),
        }
    }
}
