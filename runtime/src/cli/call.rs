//! `call`: one call from the shell, through the same checks as a client's.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::Args;

use super::served::{Ready, Served};
use crate::Error;
use crate::config::Options;
use crate::text::nearest;
use crate::toolbox::{Arguments, Content, KeyOrder, Reply};

#[derive(Args, Debug)]
pub(super) struct CallArgs {
    /// The tool's name, or the command, as `group name`
    #[arg(required_unless_present = "spec")]
    pub tool: Option<String>,
    /// The arguments as a JSON object, or `-` to read them from standard input
    #[arg(value_name = "JSON")]
    pub arguments: Option<String>,
    /// Print the command line and run nothing
    #[arg(long)]
    dry_run: bool,
}

impl CallArgs {
    pub fn run(self, served: Served, options: &Options) -> Result<ExitCode, Error> {
        let tool = self
            .tool
            .as_ref()
            .ok_or_else(|| Error::new("no tool is named").hint("`inspect` lists the tools"))?;
        let (arguments, key_order) = self.read_arguments()?;
        served.use_once(options, async |ready| {
            let entry = ready.catalog.as_ref().and_then(|catalog| catalog.entry(tool));
            let name = entry.map_or(tool, |entry| &entry.name);
            ready.context.record().key_order = key_order;
            if self.dry_run {
                return dry_run(ready, name, &arguments).await;
            }
            let Some(reply) = ready.dispatcher.call(name, arguments, ready.context.clone()).await
            else {
                return Err(unknown_tool(ready, name).await);
            };
            if ready.context.record().refused {
                return Err(Error::new(reply.texts().collect::<String>()));
            }
            Ok(print_reply(&reply))
        })
    }

    fn read_arguments(&self) -> Result<(Arguments, KeyOrder), Error> {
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
        Ok((arguments, KeyOrder::of(text.as_bytes())))
    }
}

async fn dry_run(ready: &Ready, name: &str, arguments: &Arguments) -> Result<ExitCode, Error> {
    let planned =
        ready.catalog.as_ref().and_then(|c| Some((c, c.plan(name, arguments, &ready.context)?)));
    let Some((catalog, plan)) = planned else {
        let tools = ready.dispatcher.toolbox.list().await.map_err(Error::new)?;
        if tools.iter().any(|tool| tool.name == name) {
            return Err(Error::new(format!("`{name}` has no command line to show"))
                .hint("leave --dry-run out"));
        }
        return Err(unknown_tool(ready, name).await);
    };
    super::print(&format!("{}\n", catalog.command_line(&plan.map_err(Error::new)?)));
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn unknown_tool(ready: &Ready, name: &str) -> Error {
    let listed = ready.dispatcher.toolbox.list().await.unwrap_or_default();
    let entries = ready.catalog.iter().flat_map(|catalog| &catalog.entries);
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

/// Prints a reply for a person or a script, and gives the status to exit with.
pub fn print_reply(reply: &Reply) -> ExitCode {
    let mut out: Box<dyn Write> = if reply.is_error {
        Box::new(std::io::stderr().lock())
    } else {
        Box::new(std::io::stdout().lock())
    };
    let wants_bytes = reply.content.len() == 1 && !std::io::stdout().is_terminal();
    for block in &reply.content {
        let _ = match block {
            Content::Text(text) if text.is_empty() || text.ends_with('\n') => write!(out, "{text}"),
            Content::Text(text) => writeln!(out, "{text}"),
            Content::Image { bytes, .. } if wants_bytes => out.write_all(bytes),
            Content::Image { bytes, mime_type } => {
                writeln!(out, "[{mime_type}, {} bytes]", bytes.len())
            }
        };
    }
    let _ = out.flush();
    if reply.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
