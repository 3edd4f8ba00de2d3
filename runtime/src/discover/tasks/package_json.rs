//! Reads the scripts of a `package.json`.

use std::collections::HashSet;

use serde_json::Value;

use super::task::{Tasks, started_by, task};
use crate::model::{Arity, CommandPath, Positional};
use crate::secrets::mask_text;

/// JSON has no comments, so people describe scripts in tables of these names.
const COMMENTS: [&str; 3] = ["scripts-info", "scriptsComments", "scriptsInfo"];

pub(super) fn read(text: &str, runner: &str) -> Result<Tasks, String> {
    let package: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let scripts = package["scripts"].as_object().into_iter().flatten();
    let scripts: Vec<_> = scripts
        .filter_map(|(name, script)| Some((name.as_str(), script.as_str()?)))
        .filter(|(name, _)| !name.is_empty() && !name.starts_with(['/', '-', '#']))
        .collect();
    let names: HashSet<_> = scripts.iter().map(|(name, _)| *name).collect();
    let command = |(name, script): &(&str, &str)| {
        let remark = format!("//{name}");
        let mut comments = COMMENTS
            .iter()
            .map(|table| &package[table][name])
            .chain([&package["scripts"][&remark]]);
        let mut command = task(
            name,
            &comments.find_map(Value::as_str).map_or_else(|| mask_text(script), str::to_owned),
        );
        let hooks = ["pre", "post"].map(|when| format!("{when}{name}"));
        command.hidden = ["pre", "post"]
            .iter()
            .any(|when| name.strip_prefix(when).is_some_and(|it| names.contains(it)));
        command.runs = started_by(script, runner, &names);
        command.runs.extend(
            hooks
                .iter()
                .filter(|it| names.contains(it.as_str()))
                .map(|it| CommandPath::default().child(it)),
        );
        command.positionals.push(Positional {
            help: "Further arguments for the script.".into(),
            arity: Arity::Many { min: 1, max: None },
            after_separator: true,
            ..Positional::labelled("args")
        });
        command
    };
    Ok(Tasks {
        commands: scripts.iter().map(command).collect(),
        take_options: true,
        ..Tasks::default()
    })
}
