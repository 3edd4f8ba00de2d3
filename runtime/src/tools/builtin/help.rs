//! The tool that shows a command's own help.

use serde_json::json;

use super::names::BuiltIn;
use super::shared::{describe, only, text_argument};
use crate::model::Annotations;
use crate::policy::HelpPath;
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Tool};
use crate::tools::catalog::Catalog;
use crate::tools::schema::annotations;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let description =
        format!("Show the full help of `{}`, or of one of its commands.", catalog.spelling(&[]));
    let path = json!({"type": "string", "description": "The command, as `group name`; empty for the program"});
    let tool = describe(catalog, BuiltIn::Help, description, json!({"path": path}), &[]);
    let served = &catalog.serving.served;
    if served.in_process.is_none() && !served.source.confines_help() {
        return tool;
    }
    let effects =
        Annotations { read_only: Some(true), open_world: Some(false), ..Annotations::default() };
    Tool { annotations: annotations(&effects), ..tool }
}

/// Blocks while the program is asked.
pub(crate) fn answer(catalog: &Catalog, arguments: &Arguments) -> Result<String, Refusal> {
    only(arguments, &["path"])?;
    let (serving, written) =
        (&catalog.serving, text_argument(arguments, "path")?.unwrap_or_default());
    let source = &serving.served.source;
    let page_of = |group: &HelpPath| {
        source.confines_help().then(|| source.help(&catalog.program, group).ok())?
    };
    let path =
        catalog.policy.admit_help(&catalog.program.root, &catalog.prefix, &written, page_of)?;
    let help = source
        .help(&catalog.program, &path)
        .map_err(|error| Refusal::unavailable(error.to_string()))?;
    // Before the cut, which could split a secret.
    let mut help = serving.runner.redact(&help);
    if let Some((cut, _)) = help.char_indices().nth(serving.settings.jobs.max_output) {
        let lost = help[cut..].chars().count();
        help.replace_range(cut.., &format!("\n[{lost} more characters of help were cut]"));
    }
    Ok(help)
}
