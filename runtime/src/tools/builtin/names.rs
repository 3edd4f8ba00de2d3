//! Our own tools, which stand beside the program's.

use serde_json::{Map, Value, json};

use crate::argv::ProcessParameter;
use crate::model::{Annotations, Command};
use crate::text::shorten;
use crate::toolbox::Tool;
use crate::tools::names::{built_in_name, tool_name};
use crate::tools::schema::{annotations, object_schema, process_properties};

/// Some clients cut descriptions at 4,096 characters.
const MAX_OVERVIEW_BYTES: usize = 3400;
const MAX_GROUP_SUMMARY_BYTES: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Help,
    Run,
    FindCommand,
    CallCommand,
    ReadOutput,
}

const SUFFIXES: [(BuiltIn, &str); 5] = [
    (BuiltIn::Help, "help"),
    (BuiltIn::Run, "run"),
    (BuiltIn::FindCommand, "find_command"),
    (BuiltIn::CallCommand, "call_command"),
    (BuiltIn::ReadOutput, "read_output"),
];

/// The names of our own tools, for one program.
#[derive(Clone, Debug)]
pub(crate) struct BuiltInNames([String; 5]);

impl BuiltInNames {
    /// Where the program has a command of the same name, ours takes the suffix `_cli`.
    pub fn new(app: &str, root: &Command) -> Self {
        let mut theirs = Vec::new();
        for command in root.subcommands.iter().filter(|command| !command.hidden) {
            theirs.push(tool_name([command.name.as_str()]));
            theirs.extend(
                command.subcommands.iter().map(|sub| tool_name([&*command.name, &*sub.name])),
            );
        }
        Self(SUFFIXES.map(|(_, suffix)| {
            let is_theirs = theirs.iter().any(|name| name == suffix);
            built_in_name(app, &if is_theirs { format!("{suffix}_cli") } else { suffix.to_owned() })
        }))
    }

    pub fn of(&self, tool: BuiltIn) -> &str {
        &self.0[tool as usize]
    }

    pub fn all(&self) -> [&str; 5] {
        self.0.each_ref().map(String::as_str)
    }

    pub fn find(&self, name: &str) -> Option<BuiltIn> {
        SUFFIXES.iter().map(|(tool, _)| *tool).find(|tool| self.of(*tool) == name)
    }

    pub fn help_tool(&self, program: &str, enforced: &Annotations) -> Tool {
        let description = format!("Show the full help of `{program}`, or of one of its commands.");
        let path = json!({"type": "string", "description": "The command, as `group name`; empty for the program"});
        self.tool(BuiltIn::Help, description, [("path".into(), path)], &[], enforced)
    }

    pub fn run_tool(
        &self,
        program: &str,
        own: &[(String, ProcessParameter)],
        enforced: &Annotations,
    ) -> Tool {
        let description = format!(
            "Run `{program}` with any arguments, for what no typed tool covers. \
             There is no shell: no pipes, globs or quoting."
        );
        let args = json!({
            "type": "array",
            "items": {"type": "string"},
            "description": format!("The words after `{program}`, one per item"),
        });
        let properties = [("args".to_owned(), args)].into_iter().chain(process_properties(own));
        self.tool(BuiltIn::Run, description, properties, &["args"], enforced)
    }

    pub fn find_tool(&self, program: &str, groups: &[&Command]) -> Tool {
        let description = format!(
            "Find the `{program}` command for a task. Returns the best matches with their input schemas; \
             run one with {}.{}",
            self.of(BuiltIn::CallCommand),
            overview(groups)
        );
        let query = json!({"type": "string", "description": "The task in a few words, or a command's name"});
        // Searching reads our own index, and starts no process.
        let enforced = Annotations {
            read_only: Some(true),
            open_world: Some(false),
            ..Annotations::default()
        };
        self.tool(
            BuiltIn::FindCommand,
            description,
            [("query".into(), query)],
            &["query"],
            &enforced,
        )
    }

    pub fn call_tool(&self, program: &str, enforced: &Annotations) -> Tool {
        let find = self.of(BuiltIn::FindCommand);
        let description =
            format!("Run a `{program}` command that {find} returned, with typed arguments.");
        let command = json!({"type": "string", "description": "The command, as `group name`"});
        let arguments = json!({
            "type": "object",
            "additionalProperties": true,
            "description": "Its parameters by name, as in its input schema",
        });
        let properties = [("command".into(), command), ("arguments".into(), arguments)];
        self.tool(BuiltIn::CallCommand, description, properties, &["command"], enforced)
    }

    fn tool(
        &self,
        tool: BuiltIn,
        description: String,
        properties: impl IntoIterator<Item = (String, Value)>,
        required: &[&str],
        hints: &Annotations,
    ) -> Tool {
        Tool {
            name: self.of(tool).to_owned(),
            description: Some(description),
            input_schema: object_schema(Map::from_iter(properties), required.iter().copied()),
            annotations: annotations(hints),
            ..Tool::default()
        }
    }
}

/// The top-level commands, with their summaries where those fit.
fn overview(groups: &[&Command]) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let line = |group: &&Command| match shorten(&group.summary, MAX_GROUP_SUMMARY_BYTES) {
        summary if summary.is_empty() => format!("\n{}", group.name),
        summary => format!("\n{}: {summary}", group.name),
    };
    let described: String = groups.iter().map(line).collect();
    if described.len() <= MAX_OVERVIEW_BYTES {
        return format!("\n\nCommands and groups:{described}");
    }
    let names: Vec<_> = groups.iter().map(|group| group.name.as_str()).collect();
    format!("\n\nCommands and groups: {}", shorten(&names.join(", "), MAX_OVERVIEW_BYTES))
}
