//! What jq's words ask for.

use super::super::arguments::{Arguments, Known};
use super::read::single;
use super::value::Value;
use super::write::Layout;
use crate::refusal::Refusal;

const KNOWN: &[Known] = &[
    ("-r --raw-output", 0),
    ("-j --join-output", 0),
    ("-c --compact-output", 0),
    ("-S --sort-keys", 0),
    ("-s --slurp", 0),
    ("-n --null-input", 0),
    ("-R --raw-input", 0),
    ("-e --exit-status", 0),
    ("--arg", 2),
    ("--argjson", 2),
    ("--tab", 0),
    ("--indent", 1),
    // Neither changes what comes back.
    ("-M --monochrome-output --unbuffered", 0),
];

pub(super) struct Request {
    pub filter: String,
    /// Each name has its `$`.
    pub variables: Vec<(String, Value)>,
    pub layout: Layout,
    pub writes_raw: bool,
    pub ends_lines: bool,
    pub slurps: bool,
    pub starts_with_null: bool,
    pub reads_raw: bool,
    pub needs_truth: bool,
}

impl Request {
    pub fn parse(words: &[String]) -> Result<Self, Refusal> {
        let mut arguments = Arguments::read("jq", KNOWN, None, words)?;
        let filter =
            if arguments.operands.is_empty() { ".".into() } else { arguments.operands.remove(0) };
        arguments.no_files()?;
        let mut layout = Layout { indent: Some("  ".into()), sorts_keys: arguments.has("-S") };
        let mut variables = Vec::new();
        for (name, values) in &arguments.options {
            match (*name, &values[..]) {
                ("-c", _) => layout.indent = None,
                ("--tab", _) => layout.indent = Some("\t".into()),
                ("--indent", [width]) => match width.parse() {
                    Ok(width @ 1..=7) => layout.indent = Some(" ".repeat(width)),
                    _ => return Err(arguments.bad_value(name, width, "1 to 7")),
                },
                ("--arg", [name, text]) => {
                    variables.push((format!("${name}"), Value::from(&**text)))
                }
                ("--argjson", [variable, text]) => {
                    let value =
                        single(text).map_err(|_| arguments.bad_value(name, text, "JSON"))?;
                    variables.push((format!("${variable}"), value));
                }
                _ => {}
            }
        }
        // Of two with one name the first counts, while jaq takes the last.
        variables.reverse();
        Ok(Self {
            filter,
            variables,
            layout,
            writes_raw: arguments.has("-r") || arguments.has("-j"),
            ends_lines: !arguments.has("-j"),
            slurps: arguments.has("-s"),
            starts_with_null: arguments.has("-n"),
            reads_raw: arguments.has("-R"),
            needs_truth: arguments.has("-e"),
        })
    }
}
