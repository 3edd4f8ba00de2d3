//! The commands for a person at a shell.

use clap::Args;
use cli2mcp::{Call, Reply};
use serde_json::value::RawValue;

use crate::bridge::Bridge;
use crate::listing::Listing;

#[derive(Args)]
pub struct CallArgs {
    /// The tool's name
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON", default_value = "{}", value_parser = json_object)]
    arguments: Box<RawValue>,
}

fn json_object(text: &str) -> anyhow::Result<Box<RawValue>> {
    let json: Box<RawValue> = serde_json::from_str(text)?;
    anyhow::ensure!(json.get().starts_with('{'), r#"expected an object, like {{"query": "text"}}"#);
    Ok(json)
}

pub async fn call(args: CallArgs, call: Call<Bridge>) -> Reply {
    call.state().forward(&args.tool, &args.arguments, &call).await
}

pub async fn tools(call: Call<Bridge>) -> Result<String, String> {
    let listing = Listing::fetch(&call.state().backend).await?;
    listing.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    serde_json::to_string_pretty(&listing.ready).map_err(|error| error.to_string())
}

/// Reads the catalogue and runs no tool, so it costs nothing under any profile.
pub async fn probe(call: Call<Bridge>) -> Reply {
    let backend = &call.state().backend;
    let listing = match Listing::fetch(backend).await {
        Ok(listing) => listing,
        Err(problem) => return Reply::error(format!("degraded: {problem}")),
    };
    let is_error = listing.ready.is_empty();
    let mut report = format!(
        "{}: backend {}; profile {}; tools ready: {}",
        if is_error { "degraded" } else { "healthy" },
        backend.address(),
        backend.profile,
        listing.ready.len(),
    );
    for (name, reasons) in &listing.waiting {
        let why = if reasons.is_empty() { "no reason given".into() } else { reasons.join("; ") };
        report += &format!("\nnot ready: {name} ({why})");
    }
    for warning in &listing.warnings {
        report += &format!("\nwarning: {warning}");
    }
    Reply { is_error, ..Reply::text(report) }
}
