//! The tool that reads kept output, and waits for or stops a call that runs on.

use std::time::Duration;

use serde_json::json;

use super::names::BuiltIn;
use super::shared::{describe, number_argument, only, word_argument};
use crate::model::{Annotations, Kind, ValueType};
use crate::output::ReadRequest;
use crate::process::Stream;
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Context, Reply, Tool};
use crate::tools::catalog::Catalog;
use crate::tools::schema::annotations;
use crate::tools::serving::Serving;

const PARAMETERS: [&str; 7] = ["handle", "stream", "offset", "limit", "search", "wait", "stop"];
const MAX_SEARCH_BYTES: usize = 1000;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let description = "Read or search output that was cut, or a written file that a result names. For a job that is still running, get its new output, wait for it, or stop it. With no handle, list your jobs.";
    let properties = json!({
        "handle": {"type": "string", "description": "From the result"},
        "stream": {"type": "string", "enum": ["stdout", "stderr"]},
        "offset": {"type": "integer", "description": "The byte to start from"},
        "limit": {"type": "integer", "description": "The most characters"},
        "search": {"type": "string", "description": "Only lines that hold this plain text"},
        "wait": {"type": "number", "description": "Seconds to wait for the end, or for a line with `search`"},
        "stop": {"type": "boolean"},
    });
    // Stopping ends only what the caller began, as cancelling does.
    let effects =
        Annotations { read_only: Some(true), open_world: Some(false), ..Annotations::default() };
    let tool = describe(catalog, BuiltIn::ReadOutput, description.into(), properties, &[]);
    Tool { annotations: annotations(&effects), ..tool }
}

/// `name` is this tool's.
pub(crate) async fn answer(
    serving: &Serving,
    name: &str,
    arguments: &Arguments,
    context: &Context,
) -> Result<Reply, Refusal> {
    let (request, outputs) = (request(arguments)?, serving.runner.outputs());
    match &*request.handle {
        "" if request.stop || request.search.is_some() || request.offset.is_some() => {
            Err(Refusal::invalid("`handle` is required.")
                .hint("A result gives one, and a call with no arguments lists your jobs."))
        }
        "" => Ok(outputs.jobs(context)),
        _ => Ok(outputs.read(request, name, context).await),
    }
}

fn request(arguments: &Arguments) -> Result<ReadRequest, Refusal> {
    only(arguments, &PARAMETERS)?;
    let word = |name, value| word_argument(arguments, name, &value);

    let streams = ValueType {
        choices: Stream::BOTH.map(|stream| stream.name().into()).into(),
        ..ValueType::default()
    };
    let stream = word("stream", streams)?;
    let search = word("search", ValueType::default())?;
    if search.as_ref().is_some_and(|search| search.len() > MAX_SEARCH_BYTES) {
        return Err(Refusal::invalid(format!(
            "`search` must be at most {MAX_SEARCH_BYTES} bytes long."
        )));
    }
    let wait = number_argument(arguments, "wait")?.unwrap_or_default();
    Ok(ReadRequest {
        handle: word("handle", ValueType::default())?.unwrap_or_default().trim().to_owned(),
        stream: Stream::BOTH.into_iter().find(|it| Some(it.name()) == stream.as_deref()),
        offset: number_argument(arguments, "offset")?.map(|offset| offset as u64),
        limit: number_argument(arguments, "limit")?
            .map(|limit| limit as usize)
            .filter(|limit| *limit > 0),
        search,
        wait: Duration::try_from_secs_f64(wait).unwrap_or(Duration::MAX),
        stop: word("stop", ValueType::of(Kind::Boolean))?.is_some_and(|truth| truth == "true"),
    })
}
