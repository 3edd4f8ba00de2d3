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

const PARAMETERS: [&str; 7] = ["handle", "stream", "offset", "limit", "search", "wait", "stop"];
const MAX_SEARCH_BYTES: usize = 1000;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let mut description = "Read or search output that was cut from a result.".to_owned();
    let mut properties = json!({
        "handle": {"type": "string", "description": "From the result."},
        "stream": {"type": "string", "enum": ["stdout", "stderr"], "description": "Default: stdout."},
        "offset": {"type": "integer", "description": "The byte to start from."},
        "limit": {"type": "integer", "description": "The most characters to return."},
        "search": {"type": "string", "description": "Return only the lines that hold this plain text, each after its offset."},
    });
    let detaches = catalog.serving.settings.jobs.detach_after.is_some();
    if detaches {
        description +=
            " For a call that is still running, return its new output, wait for it, or stop it.";
        properties["wait"] = json!({"type": "number", "description": "First wait up to this many seconds for the call to end."});
        properties["stop"] = json!({"type": "boolean", "description": "End the call."});
    }
    let effects = Annotations {
        read_only: Some(!detaches),
        open_world: Some(false),
        ..Annotations::default()
    };
    let tool = describe(catalog, BuiltIn::ReadOutput, description, properties, &["handle"]);
    Tool { annotations: annotations(&effects), ..tool }
}

pub(crate) async fn answer(
    catalog: &Catalog,
    arguments: &Arguments,
    context: &Context,
) -> Result<Reply, Refusal> {
    let name = catalog.built_in.of(BuiltIn::ReadOutput);
    Ok(catalog.serving.runner.outputs().read(request(arguments)?, name, context).await)
}

fn request(arguments: &Arguments) -> Result<ReadRequest, Refusal> {
    only(arguments, &PARAMETERS)?;
    let word = |name, value| word_argument(arguments, name, &value);
    let missing = || Refusal::invalid("`handle` is required; a result that was cut gives one.");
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
        handle: word("handle", ValueType::default())?.ok_or_else(missing)?.trim().to_owned(),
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
