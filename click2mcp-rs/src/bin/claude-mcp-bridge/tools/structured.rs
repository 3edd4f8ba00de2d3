//! An answer in JSON that fits a schema.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cli2mcp::Reply;
use serde_json::{Map, Value};

use super::answer;
use super::parameters::{Common, required};
use crate::Call;
use crate::files::{self, Attachment};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_SCHEMA_KB: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// What to generate or extract
    prompt: String,
    /// The JSON Schema (draft-07) of the result, as JSON text of up to 20 KB
    #[arg(long, value_name = "JSON")]
    schema: String,
    /// Up to 20 text files in the working directory, of 1 MB each
    #[arg(long, visible_alias = "file", value_name = "PATH")]
    files: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub(super) async fn run(args: Args, call: &Call) -> Result<Reply> {
    let config = &call.state().config;
    required("prompt", &args.prompt)?;
    check_schema(&args.schema)?;
    let mut request = args.common.request(config, &config.structured, TIMEOUT)?;
    let files = files::attach(&request.directory, args.files).await?;
    ensure!(
        !files.iter().any(Attachment::is_image),
        "structured takes text files only. For an image, use query."
    );
    request.schema = Some(args.schema);
    request.prompt = files::with_prompt(&files, args.prompt);
    answer(request, call).await
}

fn check_schema(schema: &str) -> Result<()> {
    ensure!(
        schema.len() <= MAX_SCHEMA_KB << 10,
        "schema is too large: {} bytes, and the limit is {MAX_SCHEMA_KB} KB.",
        schema.len()
    );
    serde_json::from_str::<Map<String, Value>>(schema)
        .context("schema is not a valid JSON object")?;
    Ok(())
}
