//! `call`: one call from the shell, through the same checks as a client's.

use std::process::ExitCode;

use clap::Args;

use super::print::{print, print_reply};
use super::served::{Prepared, Ready};
use crate::Error;
use crate::model::CommandPath;
use crate::refusal::RefusalKind;
use crate::text::{nearest, shorten};
use crate::toolbox::{Arguments, AsSent};
use crate::tools::{Catalog, ToolRequest};

#[derive(Args, Debug)]
pub(super) struct CallArgs {
    /// The tool's name, or the command, as `group name`
    #[arg(required = true)]
    pub tool: Option<String>,
    /// The arguments as a JSON object, or `-` to read them from standard input
    #[arg(value_name = "JSON")]
    pub arguments: Option<String>,
    #[command(flatten)]
    pub mode: Mode,
}

#[derive(Args, Debug)]
pub(super) struct Mode {
    /// Print the command line and run nothing
    #[arg(long)]
    dry_run: bool,
}

impl CallArgs {
    pub fn run(self, prepared: Prepared) -> Result<ExitCode, Error> {
        let tool = self
            .tool
            .as_ref()
            .ok_or_else(|| Error::new("no tool is named").hint("`inspect` lists the tools"))?;
        let (arguments, as_sent) = self.read_arguments()?;
        prepared.use_once(Some(ToolRequest { name: tool, arguments: &arguments }), async |ready| {
            let entry = ready.catalog().and_then(|catalog| catalog.entry(tool));
            let name = entry.map_or(tool, |entry| &entry.name);
            ready.context.record().as_sent = as_sent;
            if self.mode.dry_run {
                return dry_run(ready, name, &arguments).await;
            }
            match ready.dispatcher.call(name, arguments.clone(), ready.context.clone()).await {
                Ok(reply) => Ok(print_reply(&reply)),
                Err(refusal) if refusal.kind == RefusalKind::UnknownTool => {
                    Err(unknown_tool(ready, name).await)
                }
                Err(refusal) => Err(Error::new(refusal.to_string())),
            }
        })
    }

    fn read_arguments(&self) -> Result<(Arguments, AsSent), Error> {
        let text = match self.arguments.as_deref() {
            None => return Ok(Default::default()),
            Some("-") => std::io::read_to_string(std::io::stdin()).map_err(|error| {
                Error::new(format!("cannot read the arguments from standard input: {error}"))
            })?,
            Some(text) => text.to_owned(),
        };
        let text = text.trim_start_matches('\u{feff}');
        let arguments = serde_json::from_str(text).map_err(|error| {
            Error::new(format!("the arguments are not a JSON object: {error}"))
                .hint(r#"write them as '{"name": "value"}', and quote a command of several words"#)
        })?;
        let as_sent = AsSent::of(text, &arguments);
        Ok((arguments, as_sent))
    }
}

async fn dry_run(ready: &Ready, name: &str, arguments: &Arguments) -> Result<ExitCode, Error> {
    if let Some(toolset) = &ready.toolset {
        let routed =
            ready.set.as_ref().and_then(|set| set.route(ToolRequest { name, arguments }).ok());
        match toolset.plan(name, routed.as_ref().map_or(arguments, |(_, own)| own), &ready.context)
        {
            Ok(plan) => {
                print(&format!("{}\n", plan.command_line(&toolset.catalog)));
                return Ok(ExitCode::SUCCESS);
            }
            Err(refusal) if refusal.kind == RefusalKind::UnknownTool => {}
            Err(refusal) => return Err(Error::new(refusal.to_string())),
        }
    }
    let tools = ready.listing().await?;
    if tools.iter().any(|tool| tool.name == name) {
        return Err(
            Error::new(format!("`{name}` has no command line to show")).hint("leave --dry-run out")
        );
    }
    Err(unknown_tool(ready, name).await)
}

pub(super) async fn unknown_tool(ready: &Ready, name: &str) -> Error {
    if let Some(commands) = ready.catalog().and_then(|catalog| commands_in_group(catalog, name)) {
        return Error::new(format!("`{name}` is a group"))
            .hint(format!("name one of its commands: {commands}"));
    }
    let listed = ready.listing().await.unwrap_or_default();
    let entries = ready.catalog().into_iter().flat_map(|catalog| &catalog.entries);
    let mut known: Vec<_> =
        entries.flat_map(|entry| [entry.name.clone(), entry.path.join(" ")]).collect();
    known.extend(listed.iter().map(|tool| tool.name.clone()));
    Error::new(format!("there is no tool `{name}`")).hint(
        match nearest(name, known.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`inspect` lists the tools".to_owned(),
        },
    )
}

fn commands_in_group(catalog: &Catalog, written: &str) -> Option<String> {
    const MAX_BYTES: usize = 600;
    let group = CommandPath::resolve(&catalog.program.root, &[], written)?;
    let below = catalog.entries.iter().filter(|entry| entry.path.starts_with(&group));
    let names: Vec<_> = below.map(|entry| format!("'{}'", entry.path)).collect();
    (!names.is_empty()).then(|| shorten(&names.join(", "), MAX_BYTES))
}
