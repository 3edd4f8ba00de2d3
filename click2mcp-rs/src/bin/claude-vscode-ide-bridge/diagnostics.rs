//! Diagnostics in the form that compilers print.

use cli2mcp::Reply;
use serde_json::Value;

use crate::answer::Answer;
use crate::location::Location;
use crate::privacy::HOW_TO_ALLOW;
use crate::workspace::Workspace;

/// One line for each diagnostic, leaving out the files that are outside `limit`.
pub fn compact(Answer { reply, data }: Answer, limit: Option<&Workspace>) -> Reply {
    // What is in an unknown form is passed on, so that it cannot be mistaken for a clean workspace.
    let Some(files) = data.as_array().filter(|_| !reply.is_error) else { return reply };
    let (mut lines, mut withheld) = (Vec::new(), 0);
    for file in files {
        match (file["uri"].as_str(), file["diagnostics"].as_array()) {
            (_, Some(found)) if found.is_empty() => {}
            (Some(uri), _) if limit.is_some_and(|workspace| !workspace.holds(uri)) => withheld += 1,
            (Some(uri), Some(found)) => {
                // Lines count from the start of a cell, so a cell keeps its own URI.
                let file = Location::parse(uri).ok().filter(|it| it.cell.is_none());
                let path = file.map_or_else(|| uri.into(), |it| it.path);
                lines.extend(found.iter().map(|it| format!("{}{}", path.display(), describe(it))));
            }
            _ => lines.push(file.to_string()),
        }
    }
    if lines.is_empty() {
        lines.push("No diagnostics.".to_owned());
    }
    if withheld > 0 {
        lines.push(format!(
            "Diagnostics outside the workspace are withheld (files: {withheld}). {HOW_TO_ALLOW}"
        ));
    }
    Reply::text(lines.join("\n"))
}

/// For example `:3:5: Error: x is undefined [ts 2304]`.
fn describe(diagnostic: &Value) -> String {
    let start = &diagnostic["range"]["start"];
    let position: String = ["line", "character"]
        .into_iter()
        .map_while(|name| Some(format!(":{}", start[name].as_u64()?.saturating_add(1))))
        .collect();
    let severity = word(&diagnostic["severity"]).map(|word| word + ": ").unwrap_or_default();
    let message = diagnostic["message"].as_str().unwrap_or_default();
    let message = message.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    // A code that links to its documentation is an object.
    let code = diagnostic["code"].get("value").unwrap_or(&diagnostic["code"]);
    let origin: Vec<_> = [&diagnostic["source"], code].into_iter().filter_map(word).collect();
    let origin = if origin.is_empty() { String::new() } else { format!(" [{}]", origin.join(" ")) };
    format!("{position}: {severity}{message}{origin}")
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
