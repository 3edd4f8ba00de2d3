//! An Agent Skills `SKILL.md` for a server.
//!
//! A skill is written once and read for months, so it says how to find things out, and never what
//! was found: no list of commands, and no count.

use std::sync::Arc;

use serde_json::Value;

use super::served::Ready;
use crate::Error;

use crate::text::shorten;
use crate::toolbox::Tool;
use crate::tools::{BuiltIn, BuiltInNames, Catalog};

/// The format's limit on a name.
const MAX_NAME_BYTES: usize = 64;
/// Well within the format's 1,024 for a description, which is in every prompt.
const MAX_SUMMARY_BYTES: usize = 300;

/// The skill for a server.
pub(super) async fn write(ready: &Ready) -> Result<String, Error> {
    let (about, catalog) = (ready.dispatcher.toolbox.about(), ready.catalog());
    let summary = catalog.map_or("", |catalog| &catalog.program.root.summary);
    let program = match (&ready.set, catalog) {
        (Some(set), _) => set.names().join(", "),
        (_, Some(catalog)) => catalog.spelling(&[]),
        _ => about.name.clone(),
    };
    let description = format!(
        "Use {program} through its MCP tools, whenever a task calls for {program}. {}",
        shorten(summary, MAX_SUMMARY_BYTES)
    );
    // Some clients refuse what looks like a tag. A JSON string is a YAML string too.
    let description = description.replace(|c: char| c.is_control() || "<>".contains(c), " ");
    let front = [("name", skill_name(&about.name)), ("description", description.trim().to_owned())]
        .map(|(key, text)| format!("{key}: {}\n", Value::from(text)))
        .concat();

    let mut text = format!("---\n{front}---\n\n# {program}\n");
    // Ours name this machine's folder.
    let instructions = catalog.map_or(about.instructions.as_deref(), Catalog::instructions);
    if let Some(instructions) = instructions.filter(|_| ready.set.is_none()) {
        text.push_str(&format!("\n{}\n", instructions.trim()));
    }
    let built_in = ready.set.as_ref().map(|set| &set.built_in).or(catalog.map(|it| &it.built_in));
    let listing = if built_in.is_some() { ready.listing().await? } else { Arc::default() };
    let advice = Advice { built_in, listing: &listing, is_set: ready.set.is_some() };
    for (heading, points) in [
        ("First call", advice.first_call()),
        ("Calling", advice.calling()),
        ("Reading results", advice.results()),
    ] {
        let points: String = points.iter().map(|point| format!("- {point}\n")).collect();
        text.push_str(&format!("\n## {heading}\n\n{points}"));
    }
    Ok(text)
}

/// Lower-case letters and digits, with single hyphens between them.
fn skill_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    match name[..name.len().min(MAX_NAME_BYTES)].trim_end_matches('-') {
        "" => "tools".to_owned(),
        name => name.to_owned(),
    }
}

struct Advice<'a> {
    /// Present where the tools are programs' commands.
    built_in: Option<&'a BuiltInNames>,
    listing: &'a [Tool],
    is_set: bool,
}

impl Advice<'_> {
    fn own(&self, tool: BuiltIn) -> Option<&str> {
        Some(self.built_in?.of(tool)).filter(|name| self.listing.iter().any(|it| it.name == *name))
    }

    fn has_parameter(&self, name: &str) -> bool {
        self.listing
            .iter()
            .filter_map(|tool| tool.input_schema.get("properties"))
            .any(|properties| properties.get(name).is_some())
    }

    fn starts_processes(&self) -> bool {
        self.own(BuiltIn::ReadOutput).is_some()
    }

    fn first_call(&self) -> Vec<String> {
        let mut points = vec![match self
            .own(BuiltIn::FindCommand)
            .zip(self.own(BuiltIn::CallCommand))
        {
            Some((find, call)) => format!(
                "Call `{find}` with the task in a few words. It returns the commands that exist \
                 now, with their schemas. Run one with `{call}`, unless it has a tool of its own."
            ),
            None => "Pick the tool for the task from the server's current list, and call it. That \
                     list and its schemas say what exists now; do not rely on memory."
                .to_owned(),
        }];
        points
            .extend(self.is_set.then(|| {
                "Name a command with its program, as in `program group name`.".to_owned()
            }));
        points.extend(self.own(BuiltIn::ReadCommand).map(|read| format!("Prefer `{read}`, and any tool marked read-only, for looking: they need no approval.")));
        points.extend(self.own(BuiltIn::Help).map(|help| {
            format!("When unsure, call `{help}` with the program or a command as `path`.")
        }));
        points
    }

    fn calling(&self) -> Vec<String> {
        let mut points = vec!["Send only the parameters that you need.".to_owned()];
        if self.starts_processes() {
            points.push(
                "Values arrive exactly as sent. There is no shell, so add no quotes, and use no \
                 redirection, globs, `~` or variables."
                    .to_owned(),
            );
        }
        for (name, use_of_it) in [
            ("working_dir", "is the folder to run in; give it wherever a path is relative"),
            ("stdin_text", "is the program's standard input; nothing can answer a prompt"),
            ("pipe", "filters the output, as in `grep -i error | head`"),
            ("extra_args", "takes flags that have no parameter, one word to an item"),
        ] {
            points.extend(self.has_parameter(name).then(|| format!("`{name}` {use_of_it}.")));
        }
        let run = self.own(BuiltIn::Run);
        points.extend(run.map(|run| format!("Use `{run}` only for what no typed tool covers.")));
        points
    }

    fn results(&self) -> Vec<String> {
        let mut points = vec![
            "An error about a parameter names it. Correct the call, rather than repeat it.".to_owned(),
            "If the server's owner has ruled something out, or the person declines, say so. Do not \
             look for another way."
                .to_owned(),
        ];
        if let Some(read) = self.own(BuiltIn::ReadOutput) {
            points.push(
                "A result is the program's output, then its stderr and any failing exit status, \
                 each labelled. Text on stderr alone is no failure, and a failed call may have done \
                 part of its work."
                    .to_owned(),
            );
            points.push(format!(
                "If output was cut, or the call is still running, the result holds a handle. Give \
                 that to `{read}` to read on, search or wait; do not run the command again."
            ));
        }
        points
    }
}
